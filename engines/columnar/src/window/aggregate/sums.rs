//! `count`, `sum` and `avg`.

use std::collections::VecDeque;

use cepbench_sdk::{AggregateFunction, ExactSum};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::folds::{Entry, Fold, Settings};
use crate::column::nearest_float;

/// A sum that can be taken out of a larger one.
pub trait Sum: Default + Serialize + DeserializeOwned + 'static {
    fn add(&mut self, bits: u64);
    fn subtract(&mut self, part: &Self);
    fn value(&self, settings: &Settings, count: u64) -> Option<u64>;
}

/// The sum of a count.
impl Sum for () {
    fn add(&mut self, _: u64) {}

    fn subtract(&mut self, (): &()) {}

    fn value(&self, _: &Settings, count: u64) -> Option<u64> {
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

    fn value(&self, _: &Settings, count: u64) -> Option<u64> {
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

    #[inline]
    fn value(&self, _: &Settings, count: u64) -> Option<u64> {
        (count > 0).then(|| (nearest_float(*self) / count as i64 as f64).to_bits())
    }
}

/// An exact sum of floats. Two floats hold nearly every one, and the SDK's sum takes what they cannot.
#[derive(Default, Serialize, Deserialize)]
pub struct FloatSum {
    high: f64,
    low: f64,
    rest: Option<Box<ExactSum>>,
}

/// The rounded sum, and what the rounding lost.
#[inline(always)]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

impl FloatSum {
    /// No number of terms below this can overflow.
    const HUGE: f64 = 1e270;

    #[inline(always)]
    fn add_term(&mut self, term: f64) {
        let mut lost = term;
        if term.abs() < FloatSum::HUGE {
            (self.high, lost) = two_sum(self.high, term);
            (self.low, lost) = two_sum(self.low, lost);
        }
        if lost != 0.0 {
            self.spill(lost);
        }
    }

    #[cold]
    #[inline(never)]
    fn spill(&mut self, term: f64) {
        self.rest.get_or_insert_default().add(term);
    }

    #[cold]
    #[inline(never)]
    fn divided_with(&self, rest: &ExactSum, divisor: f64) -> f64 {
        let mut all = rest.clone();
        all.add(self.high);
        all.add(self.low);
        all.divided_by(divisor)
    }
}

impl Sum for FloatSum {
    #[inline(always)]
    fn add(&mut self, bits: u64) {
        self.add_term(f64::from_bits(bits));
    }

    #[inline]
    fn subtract(&mut self, part: &FloatSum) {
        self.add_term(-part.high);
        if part.low != 0.0 {
            self.add_term(-part.low);
        }
        if let Some(rest) = &part.rest {
            self.rest.get_or_insert_default().subtract(rest);
        }
    }

    #[inline]
    fn value(&self, settings: &Settings, count: u64) -> Option<u64> {
        let is_mean = settings.function == AggregateFunction::Avg;
        let divisor = if is_mean { count as i64 as f64 } else { 1.0 };
        let value = match &self.rest {
            None => (self.high + self.low) / divisor,
            Some(rest) => self.divided_with(rest, divisor),
        };
        (count > 0 && value.is_finite()).then_some(value.to_bits())
    }
}

/// Of a group that no event leaves before the others.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Total<S> {
    pub count: u64,
    pub sum: S,
}

impl<S: Sum> Fold for Total<S> {
    #[inline(always)]
    fn add(&mut self, _: &Settings, entry: Entry<'_>) {
        self.count += 1;
        self.sum.add(entry.bits());
    }

    #[inline(always)]
    fn read(&mut self, settings: &Settings, _: i64) -> Option<u64> {
        self.sum.value(settings, self.count)
    }
}

/// Of a group whose panes leave in turn. The newest pane stands apart, where adding to it is cheap.
#[derive(Default, Serialize, Deserialize)]
pub struct Panes<S> {
    total: Total<S>,
    newest: (i64, Total<S>),
    older: VecDeque<(i64, Total<S>)>,
}

impl<S: Sum> Fold for Panes<S> {
    #[inline(always)]
    fn add(&mut self, settings: &Settings, entry: Entry<'_>) {
        if self.newest.0 != entry.pane {
            let before = std::mem::replace(&mut self.newest, (entry.pane, Total::default()));
            if before.1.count > 0 {
                self.older.push_back(before);
            }
        }
        self.total.add(settings, entry);
        self.newest.1.add(settings, entry);
    }

    #[inline(always)]
    fn read(&mut self, settings: &Settings, from: i64) -> Option<u64> {
        if self.newest.0 < from {
            self.clear();
        }
        while let Some((_, pane)) = self.older.pop_front_if(|oldest| oldest.0 < from) {
            self.total.count -= pane.count;
            self.total.sum.subtract(&pane.sum);
        }
        self.total.read(settings, from)
    }

    #[inline]
    fn clear(&mut self) {
        (self.total, self.newest) = Default::default();
        self.older.clear();
    }
}
