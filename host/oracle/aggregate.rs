//! Aggregates over a run of events that grows at one end and, in a sliding window, shrinks at the other.

use std::collections::{BTreeMap, VecDeque};

use super::Occurrence;
use super::evaluate::Scope;
use super::exact_sum::ExactSum;
use crate::model::{Type, Value};
use crate::query::{Aggregate, AggregateFunction as Function};

pub struct Accumulator {
    function: Function,
    /// Of the values that are not null.
    count: i64,
    state: State,
}

enum State {
    Count,
    IntSum(i128),
    FloatSum(ExactSum),
    /// The least, greatest, first or last value, where none is ever removed.
    Chosen(Value),
    /// How often each value occurs.
    Tally(BTreeMap<Value, u64>),
    Queue(VecDeque<Value>),
}

/// What an event gives an aggregate. A count of events counts a value that is never null.
pub fn argument(aggregate: &Aggregate, event: &Occurrence) -> Value {
    aggregate
        .argument
        .as_ref()
        .map_or(Value::Bool(true), |argument| event.value(argument).into_owned())
}

impl Accumulator {
    /// Only one that `slides` can have values removed.
    pub fn new(aggregate: &Aggregate, slides: bool) -> Accumulator {
        let is_float =
            aggregate.argument.as_ref().is_some_and(|argument| argument.ty == Type::Float);
        let state = match aggregate.function {
            Function::Count => State::Count,
            Function::Sum | Function::Avg if is_float => State::FloatSum(ExactSum::default()),
            Function::Sum | Function::Avg => State::IntSum(0),
            Function::CountDistinct => State::Tally(BTreeMap::new()),
            Function::Min | Function::Max if slides => State::Tally(BTreeMap::new()),
            Function::First | Function::Last if slides => State::Queue(VecDeque::new()),
            Function::Min | Function::Max | Function::First | Function::Last => {
                State::Chosen(Value::Null)
            }
        };
        Accumulator { function: aggregate.function, count: 0, state }
    }

    /// Adds a value, and says whether it now holds one more than before.
    pub fn add(&mut self, value: &Value) -> bool {
        if value.is_null() {
            return false;
        }
        self.count += 1;
        match (&mut self.state, value) {
            (State::IntSum(sum), Value::Int(int)) => *sum += i128::from(*int),
            (State::FloatSum(sum), Value::Float(float)) => sum.add(*float),
            (State::Chosen(chosen), _) => {
                let replaces = match self.function {
                    Function::Min => value < chosen,
                    Function::Max => value > chosen,
                    function => function == Function::Last,
                };
                if replaces || chosen.is_null() {
                    *chosen = value.clone();
                }
            }
            (State::Tally(tally), _) => {
                let times = tally.entry(value.clone()).or_default();
                *times += 1;
                return *times == 1;
            }
            (State::Queue(queue), _) => {
                queue.push_back(value.clone());
                return true;
            }
            _ => {}
        }
        false
    }

    /// Removes the oldest value, which is this one.
    pub fn remove(&mut self, value: &Value) {
        if value.is_null() {
            return;
        }
        self.count -= 1;
        match (&mut self.state, value) {
            (State::IntSum(sum), Value::Int(int)) => *sum -= i128::from(*int),
            (State::FloatSum(sum), Value::Float(float)) => sum.add(-float),
            (State::Tally(tally), _) => match tally.get_mut(value) {
                Some(times) if *times > 1 => *times -= 1,
                _ => drop(tally.remove(value)),
            },
            (State::Queue(queue), _) => drop(queue.pop_front()),
            _ => {}
        }
    }

    pub fn value(&self) -> Value {
        let held = |value: Option<&Value>| value.cloned().unwrap_or(Value::Null);
        match (&self.state, self.function) {
            (State::Count, _) => Value::Int(self.count),
            (State::Tally(tally), Function::CountDistinct) => Value::Int(tally.len() as i64),
            _ if self.count == 0 => Value::Null,
            (State::IntSum(sum), Function::Avg) => Value::float(*sum as f64 / self.count as f64),
            (State::IntSum(sum), _) => Value::Int(*sum as i64),
            (State::FloatSum(sum), Function::Avg) => Value::float(sum.mean(self.count)),
            (State::FloatSum(sum), _) => Value::float(sum.rounded()),
            (State::Chosen(chosen), _) => chosen.clone(),
            (State::Tally(tally), Function::Min) => held(tally.keys().next()),
            (State::Tally(tally), _) => held(tally.keys().next_back()),
            (State::Queue(queue), Function::First) => held(queue.front()),
            (State::Queue(queue), _) => held(queue.back()),
        }
    }
}
