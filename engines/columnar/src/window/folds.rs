//! One aggregate over all the groups of a window.
//!
//! A *pane* holds the values of a group that leave the window together, as one partial result.

use std::collections::VecDeque;

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{AggregateFunction as Function, Column, ExactSum};

use crate::column::{mirror_negative, words};

/// What happens to a group. The window writes a script of these, and each aggregate follows it.
#[derive(Clone, Copy)]
pub enum Step {
    /// `row` is a place in the selection. A group's panes never fall.
    Add {
        group: u32,
        row: u32,
        pane: i64,
    },
    /// Drops the panes below `from`, and gives the aggregate of the others.
    Read {
        group: u32,
        from: i64,
    },
    Clear {
        group: u32,
    },
}

pub trait Aggregator {
    /// Follows the script, and adds the bits of each value read to `read`, and the places there of
    /// those that are null to `nulls`.
    fn run(&mut self, script: &Script<'_>, read: &mut Vec<u64>, nulls: &mut Vec<usize>);
}

pub struct Script<'a> {
    pub steps: &'a [Step],
    pub groups: usize,
    /// How many of the steps read.
    pub reads: usize,
    /// None if no step adds.
    pub argument: Option<Column<'a>>,
}

/// `min` and `max` of floats take their ordinals. Without `slides`, a group has a single pane.
pub fn aggregator(function: Function, argument: ValueType, slides: bool) -> Box<dyn Aggregator> {
    fn boxed<F: Fold + 'static>(form: Form) -> Box<dyn Aggregator> {
        Box::new(Groups::<F> { form, folds: Vec::new() })
    }
    let form = Form { function, is_float: argument == ValueType::Float, slides };
    match function {
        Function::Count => boxed::<Totals<()>>(form),
        Function::Sum | Function::Avg if form.is_float => boxed::<Totals<ExactSum>>(form),
        Function::Sum => boxed::<Totals<i64>>(form),
        Function::Avg => boxed::<Totals<i128>>(form),
        _ => boxed::<Heirs>(form),
    }
}

#[derive(Clone, Copy)]
struct Form {
    function: Function,
    is_float: bool,
    slides: bool,
}

trait Fold: Default {
    fn add(&mut self, form: Form, pane: i64, bits: u64);
    fn read(&mut self, form: Form, from: i64) -> Option<u64>;
    fn clear(&mut self);
}

struct Groups<F> {
    form: Form,
    folds: Vec<F>,
}

impl<F: Fold> Aggregator for Groups<F> {
    fn run(&mut self, script: &Script<'_>, read: &mut Vec<u64>, nulls: &mut Vec<usize>) {
        self.folds.resize_with(script.groups, F::default);
        let (form, folds) = (self.form, self.folds.as_mut_slice());
        let nullable = script.argument.filter(|column| column.validity.is_some());
        // A count may be of text, and needs no values.
        let numbers = script.argument.filter(|_| form.function != Function::Count);
        let numbers = numbers.as_ref().map_or(&[][..], words);
        for step in script.steps {
            match *step {
                Step::Add { group, row, pane } => {
                    if !nullable.is_some_and(|column| column.is_null(row as usize)) {
                        let bits = numbers.get(row as usize).copied().unwrap_or(0);
                        folds[group as usize].add(form, pane, bits);
                    }
                }
                Step::Read { group, from } => {
                    let bits = folds[group as usize].read(form, from);
                    if bits.is_none() {
                        nulls.push(read.len());
                    }
                    read.push(bits.unwrap_or(0));
                }
                Step::Clear { group } => folds[group as usize].clear(),
            }
        }
    }
}

/// A sum that can be taken out of a larger one.
trait Sum: Default {
    fn add(&mut self, bits: u64);
    fn subtract(&mut self, part: &Self);
    fn value(&self, form: Form, count: u64) -> Option<u64>;
}

/// The sum of a count.
impl Sum for () {
    fn add(&mut self, _: u64) {}

    fn subtract(&mut self, (): &()) {}

    fn value(&self, _: Form, count: u64) -> Option<u64> {
        Some(count)
    }
}

/// An int `sum`, which wraps.
impl Sum for i64 {
    fn add(&mut self, bits: u64) {
        *self = self.wrapping_add(bits as i64);
    }

    fn subtract(&mut self, part: &i64) {
        *self = self.wrapping_sub(*part);
    }

    fn value(&self, _: Form, count: u64) -> Option<u64> {
        (count > 0).then_some(*self as u64)
    }
}

/// The sum of an int `avg`, which does not wrap.
impl Sum for i128 {
    fn add(&mut self, bits: u64) {
        *self += i128::from(bits as i64);
    }

    fn subtract(&mut self, part: &i128) {
        *self -= part;
    }

    fn value(&self, _: Form, count: u64) -> Option<u64> {
        // Converting all 128 bits is a slow call.
        #[cold]
        #[inline(never)]
        fn wide(sum: i128) -> f64 {
            sum as f64
        }
        let sum = i64::try_from(*self).map_or_else(|_| wide(*self), |sum| sum as f64);
        (count > 0).then(|| (sum / count as i64 as f64).to_bits())
    }
}

impl Sum for ExactSum {
    fn add(&mut self, bits: u64) {
        ExactSum::add(self, f64::from_bits(bits));
    }

    fn subtract(&mut self, part: &ExactSum) {
        ExactSum::subtract(self, part);
    }

    fn value(&self, form: Form, count: u64) -> Option<u64> {
        let divisor = if form.function == Function::Avg { count as i64 as f64 } else { 1.0 };
        let value = self.divided_by(divisor);
        (count > 0 && value.is_finite()).then_some(value.to_bits())
    }
}

/// `count`, `sum` and `avg`.
#[derive(Default)]
struct Totals<S> {
    count: u64,
    sum: S,
    panes: VecDeque<(i64, u64, S)>,
}

impl<S: Sum> Fold for Totals<S> {
    #[inline]
    fn add(&mut self, form: Form, pane: i64, bits: u64) {
        self.count += 1;
        self.sum.add(bits);
        if form.slides {
            let (_, count, sum) = match self.panes.back_mut() {
                Some(newest) if newest.0 == pane => newest,
                _ => self.panes.push_back_mut((pane, 0, S::default())),
            };
            *count += 1;
            sum.add(bits);
        }
    }

    #[inline]
    fn read(&mut self, form: Form, from: i64) -> Option<u64> {
        while let Some((_, count, sum)) = self.panes.pop_front_if(|oldest| oldest.0 < from) {
            self.count -= count;
            self.sum.subtract(&sum);
        }
        self.sum.value(form, self.count)
    }

    fn clear(&mut self) {
        (self.count, self.sum) = Default::default();
        self.panes.clear();
    }
}

/// `min`, `max`, `first` and `last`: the answer, then the panes that will be it as older ones leave.
#[derive(Default)]
struct Heirs(VecDeque<(i64, i64)>);

impl Fold for Heirs {
    #[inline]
    fn add(&mut self, form: Form, pane: i64, bits: u64) {
        let value = bits as i64;
        let displaces = |older: i64| match form.function {
            Function::Min => value <= older,
            Function::Max => value >= older,
            function => function == Function::Last,
        };
        while self.0.pop_back_if(|older| displaces(older.1)).is_some() {}
        if self.0.back().is_none_or(|newest| newest.0 != pane) {
            self.0.push_back((pane, value));
        }
    }

    #[inline]
    fn read(&mut self, form: Form, from: i64) -> Option<u64> {
        while self.0.pop_front_if(|oldest| oldest.0 < from).is_some() {}
        let is_ordinal = form.is_float && matches!(form.function, Function::Min | Function::Max);
        self.0
            .front()
            .map(|&(_, bits)| if is_ordinal { mirror_negative(bits) } else { bits } as u64)
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}
