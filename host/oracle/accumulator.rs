//! The state of one aggregate over a run of events. Two neighbouring runs can be merged.

use super::evaluate::Scope;
use super::exact::{Exact, ExactSum};
use super::memory::{ALLOCATION_BYTES, string_bytes};
use super::occurrence::Occurrence;
use super::rounding::{Estimate, addition_error, rounding_error, square_root};
use super::tally::Tally;
use crate::model::{Type, Value};
use crate::query::{Aggregate, AggregateFunction as Function, Operation};

/// Each `count` is of the values that were not skipped.
#[derive(Clone)]
pub enum Accumulator {
    Count(i64),
    /// `magnitude` is the sum of the absolute values.
    IntSum {
        count: i64,
        sum: i128,
        magnitude: f64,
    },
    /// `carried` is the sum of the values' own errors.
    FloatSum {
        count: i64,
        sum: ExactSum,
        magnitude: f64,
        carried: f64,
    },
    Variance(Box<Moments>),
    /// The least, greatest, first or last value.
    Chosen(Estimate),
    /// For `min_by` and `max_by`, the `y` that leads and its `x`.
    ChosenBy(Option<Box<(Value, Estimate)>>),
    Ema(Option<Ema>),
    Tally(Tally),
}

#[derive(Clone, Default)]
pub struct Moments {
    count: i64,
    sum: ExactSum,
    squares: Exact,
    largest_error: f64,
}

/// After earlier events whose average is `p`, the run would end at `average + decay * (p - first)`.
#[derive(Clone, Copy)]
pub struct Ema {
    first: f64,
    average: f64,
    decay: f64,
    count: i64,
    error: f64,
}

impl Accumulator {
    pub fn new(aggregate: &Aggregate) -> Accumulator {
        use Function::*;
        match aggregate.function {
            Count => Accumulator::Count(0),
            Sum | Avg if aggregate.arguments[0].ty == Type::Int => {
                Accumulator::IntSum { count: 0, sum: 0, magnitude: 0.0 }
            }
            Sum | Avg => Accumulator::FloatSum {
                count: 0,
                sum: ExactSum::default(),
                magnitude: 0.0,
                carried: 0.0,
            },
            VarSamp | VarPop | StddevSamp | StddevPop => Accumulator::Variance(Box::default()),
            Min | Max | First | Last => Accumulator::Chosen(Estimate::NULL),
            MinBy | MaxBy => Accumulator::ChosenBy(None),
            Ema => Accumulator::Ema(None),
            CountDistinct | Median | Percentile => Accumulator::Tally(Tally::Empty),
        }
    }

    /// The aggregate of these events, in order.
    pub fn over<'a>(
        aggregate: &Aggregate,
        events: impl IntoIterator<Item = &'a Occurrence>,
    ) -> Estimate {
        let mut accumulator = Accumulator::new(aggregate);
        for event in events {
            accumulator.add(aggregate, event);
        }
        accumulator.result(aggregate)
    }

    /// Takes the next event, unless the aggregate skips it.
    pub fn add(&mut self, aggregate: &Aggregate, event: &Occurrence) {
        if !event.passes(&aggregate.filter) {
            return;
        }
        // A count of events counts a value that is never null.
        let x = match aggregate.arguments.first() {
            Some(argument) => event.estimate(argument),
            None => Estimate::exact(Value::Bool(true)),
        };
        match (&mut *self, &x.value) {
            (Accumulator::ChosenBy(_), _) => {
                let y = event.value(&aggregate.arguments[1]).into_owned();
                if !y.is_null() {
                    self.merge(aggregate, &Accumulator::ChosenBy(Some(Box::new((y, x)))));
                }
            }
            (_, Value::Null) => {}
            (Accumulator::Count(count), _) => *count += 1,
            (Accumulator::IntSum { count, sum, magnitude }, &Value::Int(int)) => {
                *count += 1;
                *sum += i128::from(int);
                *magnitude += int.unsigned_abs() as f64;
            }
            (Accumulator::FloatSum { count, sum, magnitude, carried }, &Value::Float(float)) => {
                *count += 1;
                sum.add(float);
                *magnitude += float.abs();
                *carried += x.error;
            }
            (Accumulator::Variance(moments), &Value::Float(float)) => {
                let exact = Exact::from(float);
                moments.count += 1;
                moments.sum.add(float);
                moments.squares.add(&exact.times(&exact));
                moments.largest_error = moments.largest_error.max(x.error);
            }
            (Accumulator::Ema(run), &Value::Float(float)) => {
                let Value::Float(weight) = *parameter(aggregate, 1) else { unreachable!() };
                *run = Some(match *run {
                    Some(run) => run.step(float, x.error, weight),
                    None => Ema {
                        first: float,
                        average: float,
                        decay: 1.0 - weight,
                        count: 1,
                        error: x.error,
                    },
                });
            }
            (Accumulator::Chosen(_), _) => self.merge(aggregate, &Accumulator::Chosen(x)),
            (Accumulator::Tally(tally), _) => tally.add(x),
            (_, value) => unreachable!("the checker allows no {aggregate:?} of {value:?}"),
        }
    }

    /// Takes the run of events that comes next.
    pub fn merge(&mut self, aggregate: &Aggregate, later: &Accumulator) {
        use Accumulator::*;
        match (self, later) {
            (Count(count), Count(more)) => *count += more,
            (IntSum { count, sum, magnitude }, IntSum { count: n, sum: s, magnitude: m }) => {
                *count += n;
                *sum += s;
                *magnitude += m;
            }
            (
                FloatSum { count, sum, magnitude, carried },
                FloatSum { count: n, sum: s, magnitude: m, carried: c },
            ) => {
                *count += n;
                sum.merge(s);
                *magnitude += m;
                *carried += c;
            }
            (Variance(moments), Variance(more)) => {
                moments.count += more.count;
                moments.sum.merge(&more.sum);
                moments.squares.add(&more.squares);
                moments.largest_error = moments.largest_error.max(more.largest_error);
            }
            (Chosen(chosen), Chosen(other)) => choose(aggregate.function, chosen, other),
            (ChosenBy(leader), ChosenBy(Some(other))) => {
                let takes_over = leader.as_ref().is_none_or(|leader| match aggregate.function {
                    Function::MinBy => other.0 < leader.0,
                    _ => other.0 > leader.0,
                });
                if takes_over {
                    *leader = Some(other.clone());
                }
            }
            (Ema(run), Ema(Some(next))) => *run = Some(run.map_or(*next, |run| run.then(*next))),
            (ChosenBy(_), ChosenBy(None)) | (Ema(_), Ema(None)) => {}
            (Tally(tally), Tally(more)) => tally.merge(more),
            _ => unreachable!("both belong to one aggregate"),
        }
    }

    pub fn result(&mut self, aggregate: &Aggregate) -> Estimate {
        let function = aggregate.function;
        match self {
            Accumulator::Count(count) => Estimate::exact(Value::Int(*count)),
            Accumulator::IntSum { count: 0, .. } | Accumulator::FloatSum { count: 0, .. } => {
                Estimate::NULL
            }
            Accumulator::IntSum { sum, .. } if function == Function::Sum => {
                Estimate::exact(Value::Int(*sum as i64))
            }
            Accumulator::IntSum { count, sum, magnitude } => {
                let divisor = *count as f64;
                Estimate::rounded(
                    *sum as f64 / divisor,
                    addition_error(*count, *magnitude) / divisor,
                )
            }
            Accumulator::FloatSum { count, sum, magnitude, carried } => {
                let divisor = if function == Function::Avg { *count as f64 } else { 1.0 };
                let error = *carried + addition_error(*count, *magnitude);
                Estimate::rounded(sum.over(divisor), error / divisor)
            }
            Accumulator::Variance(moments) => moments.result(function),
            Accumulator::Chosen(chosen) => chosen.clone(),
            Accumulator::ChosenBy(leader) => {
                leader.as_ref().map_or(Estimate::NULL, |leader| leader.1.clone())
            }
            Accumulator::Ema(run) => {
                run.map_or(Estimate::NULL, |run| Estimate::rounded(run.average, run.error))
            }
            Accumulator::Tally(tally) => match function {
                Function::CountDistinct => Estimate::exact(Value::Int(tally.distinct() as i64)),
                Function::Median => median(tally),
                _ => percentile(aggregate, tally),
            },
        }
    }

    /// The bytes that it points to.
    pub fn heap_bytes(&self) -> usize {
        match self {
            Accumulator::FloatSum { sum, .. } => sum.heap_bytes(),
            Accumulator::Variance(moments) => {
                let numbers = moments.sum.heap_bytes() + moments.squares.heap_bytes();
                ALLOCATION_BYTES + size_of::<Moments>() + numbers
            }
            Accumulator::Chosen(chosen) => string_bytes(&chosen.value),
            Accumulator::ChosenBy(Some(leader)) => {
                let strings = string_bytes(&leader.0) + string_bytes(&leader.1.value);
                ALLOCATION_BYTES + size_of_val(&**leader) + strings
            }
            Accumulator::Tally(tally) => tally.heap_bytes(),
            _ => 0,
        }
    }

    /// Adds values that are equal only for states which give equal results, whatever comes next.
    pub fn describe(&self, aggregate: &Aggregate, values: &mut Vec<Value>) {
        // A sum needs to know only whether it has any value.
        let divisor = |count: i64| {
            Value::Int(if aggregate.function == Function::Sum { count.min(1) } else { count })
        };
        match self {
            Accumulator::Count(count) => values.push(Value::Int(*count)),
            Accumulator::IntSum { count, sum, .. } => {
                values.push(divisor(*count));
                values.extend([Value::Int((sum >> 64) as i64), Value::Int(*sum as i64)]);
            }
            Accumulator::FloatSum { count, sum, .. } => {
                values.push(divisor(*count));
                sum.total().describe(values);
            }
            Accumulator::Variance(moments) => {
                values.push(Value::Int(moments.count));
                moments.sum.total().describe(values);
                moments.squares.describe(values);
            }
            Accumulator::Chosen(chosen) => values.push(chosen.value.clone()),
            Accumulator::ChosenBy(Some(leader)) => {
                values.extend([leader.0.clone(), leader.1.value.clone()]);
            }
            Accumulator::Ema(Some(run)) => values.push(Value::Float(run.average)),
            Accumulator::ChosenBy(None) | Accumulator::Ema(None) => values.push(Value::Null),
            Accumulator::Tally(tally) => {
                tally.describe(aggregate.function != Function::CountDistinct, values);
            }
        }
    }
}

/// An argument that the checker has made a literal.
fn parameter(aggregate: &Aggregate, place: usize) -> &Value {
    match &aggregate.arguments[place].operation {
        Operation::Literal(value) => value,
        other => unreachable!("the checker allows no {other:?} as a parameter"),
    }
}

fn choose(function: Function, chosen: &mut Estimate, later: &Estimate) {
    if later.value.is_null() {
        return;
    }
    if chosen.value.is_null() || function == Function::Last {
        chosen.clone_from(later);
    } else if function != Function::First {
        let wins = if function == Function::Min {
            later.value < chosen.value
        } else {
            later.value > chosen.value
        };
        if wins {
            chosen.value = later.value.clone();
        }
        // A right engine may find that the other one wins.
        chosen.error = chosen.error.max(later.error);
    }
}

fn median(tally: &mut Tally) -> Estimate {
    let count = tally.total();
    let low = tally.at_rank(count.div_ceil(2).max(1));
    if count % 2 == 1 {
        return low;
    }
    match (low.float(), tally.at_rank(count / 2 + 1).float()) {
        (Some(a), Some(b)) => Estimate::rounded(a.midpoint(b), low.error + rounding_error(a)),
        _ => Estimate::NULL,
    }
}

fn percentile(aggregate: &Aggregate, tally: &mut Tally) -> Estimate {
    let (&Value::Int(numerator), &Value::Int(denominator)) =
        (parameter(aggregate, 1), parameter(aggregate, 2))
    else {
        unreachable!("the checker gives the share as two ints")
    };
    let rank = (u128::from(tally.total()) * numerator as u128).div_ceil(denominator as u128);
    tally.at_rank(rank.max(1) as u64)
}

impl Moments {
    fn result(&self, function: Function) -> Estimate {
        let is_sample = matches!(function, Function::VarSamp | Function::StddevSamp);
        let (count, divisor) = (self.count as f64, (self.count - i64::from(is_sample)) as f64);
        if divisor < 1.0 {
            return Estimate::NULL;
        }
        // The count times the squared distances from the mean. Being exact, it cannot cancel.
        let sum = self.sum.total();
        let mut spread = self.squares.times(&count.into());
        spread.add(&sum.times(&sum).times(&(-1.0).into()));
        let variance = spread.over(count * divisor);

        // This admits Welford's method and two passes, whose mean may be off by `drift`.
        let typical_size = libm::hypot(self.sum.over(count), variance.sqrt());
        let drift = self.largest_error + addition_error(self.count, typical_size);
        let error = 4.0 * drift * variance.sqrt()
            + 2.0 * drift * drift
            + addition_error(self.count, variance);
        let estimate = Estimate::rounded(variance, error);
        match function {
            Function::VarSamp | Function::VarPop => estimate,
            _ => square_root(variance, estimate.error),
        }
    }
}

impl Ema {
    /// The formula that defines the average, for one more value.
    fn step(self, x: f64, x_error: f64, weight: f64) -> Ema {
        let (new, kept) = (weight * x, (1.0 - weight) * self.average);
        let carried = weight * x_error + decayed(self.error, 1.0 - weight);
        Ema {
            first: self.first,
            average: new + kept,
            decay: self.decay * (1.0 - weight),
            count: self.count + 1,
            error: carried + rounding_error(new) + rounding_error(kept),
        }
    }

    fn then(self, later: Ema) -> Ema {
        let (kept, replaced) = (later.decay * self.average, later.decay * later.first);
        // Stepping through the later run would round these once for each of its values.
        let rounding = later.count as f64 * (rounding_error(kept) + rounding_error(replaced))
            + rounding_error(later.average);
        Ema {
            first: self.first,
            average: later.average - replaced + kept,
            decay: self.decay * later.decay,
            count: self.count + later.count,
            error: decayed(self.error, later.decay) + later.error + rounding,
        }
    }
}

/// With no decay left an error is forgotten, even an infinite one.
fn decayed(error: f64, decay: f64) -> f64 {
    if decay == 0.0 { 0.0 } else { error * decay }
}
