//! Aggregates that take each value once, and can give back the oldest.

use std::collections::{BTreeMap, VecDeque};

use cepbench_sdk::queries::{Aggregate, AggregateFunction as Function, Query, ValueType};
use cepbench_sdk::{Value, evaluate};

use crate::keyed::pop_expired;
use crate::{Event, ExactSum};

/// Whether values will leave again. Where they do not, less has to be kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Growing,
    Sliding,
}

#[derive(Clone)]
pub struct Accumulator {
    function: Function,
    mode: Mode,
    /// Of the values that are not null.
    count: i64,
    state: State,
}

#[derive(Clone)]
enum State {
    Count,
    /// How often each value occurs.
    Distinct(BTreeMap<Value<'static>, u64>),
    IntSum(i128),
    FloatSum(ExactSum),
    /// The answer, followed by the values that will be it as older ones leave.
    Heirs(VecDeque<Value<'static>>),
}

/// What an aggregate takes from an event.
pub fn argument<'a>(query: &'a Query, aggregate: &Aggregate, event: &'a Event) -> Value<'a> {
    aggregate.argument.map_or(Value::Boolean(true), |expr| evaluate(&query.nodes, expr, event))
}

impl Accumulator {
    /// One for each of the query's aggregates.
    pub fn all_of(query: &Query, mode: Mode) -> Vec<Accumulator> {
        let new = |&Aggregate { function, argument, .. }: &Aggregate| {
            let argument_type = argument.map(|expr| query.nodes[expr as usize].value_type);
            let state = match (function, argument_type) {
                (Function::Count, _) => State::Count,
                (Function::CountDistinct, _) => State::Distinct(BTreeMap::new()),
                (Function::Sum | Function::Avg, Some(ValueType::Int)) => State::IntSum(0),
                (Function::Sum | Function::Avg, _) => State::FloatSum(ExactSum::default()),
                _ => State::Heirs(VecDeque::new()),
            };
            Accumulator { function, mode, count: 0, state }
        };
        query.aggregates.iter().map(new).collect()
    }

    pub fn add(&mut self, value: Value<'_>) {
        if value.is_null() {
            return;
        }
        self.count += 1;
        match (&mut self.state, value) {
            (State::IntSum(sum), Value::Int(term)) => *sum += i128::from(term),
            (State::FloatSum(sum), Value::Float(term)) => sum.add(term),
            (State::Distinct(counts), value) => *counts.entry(value.into_owned()).or_default() += 1,
            (State::Heirs(heirs), value) => {
                let displaces = |older: &mut Value<'_>| match self.function {
                    Function::Min => value < *older,
                    Function::Max => value > *older,
                    function => function == Function::Last,
                };
                while heirs.pop_back_if(|older| displaces(older)).is_some() {}
                if heirs.is_empty() || self.mode == Mode::Sliding {
                    heirs.push_back(value.into_owned());
                }
            }
            _ => {}
        }
    }

    /// Takes out `value`, which is the oldest that was added. The mode must be `Sliding`.
    pub fn remove_oldest(&mut self, value: Value<'_>) {
        if value.is_null() {
            return;
        }
        self.count -= 1;
        match (&mut self.state, value) {
            (State::IntSum(sum), Value::Int(term)) => *sum -= i128::from(term),
            (State::FloatSum(sum), Value::Float(term)) => sum.add(-term),
            (State::Distinct(counts), value) => {
                let value = value.into_owned();
                match counts.get_mut(&value) {
                    Some(count) if *count > 1 => *count -= 1,
                    _ => drop(counts.remove(&value)),
                }
            }
            (State::Heirs(heirs), value) => {
                pop_expired(heirs, |answer| match self.function {
                    Function::Last => self.count == 0,
                    _ => *answer == value,
                });
            }
            _ => {}
        }
    }

    pub fn value(&self) -> Value<'_> {
        let is_average = self.function == Function::Avg;
        match &self.state {
            State::Count => Value::Int(self.count),
            State::Distinct(counts) => Value::Int(counts.len() as i64),
            _ if self.count == 0 => Value::Null,
            State::IntSum(sum) if is_average => Value::Float(*sum as f64 / self.count as f64),
            State::IntSum(sum) => Value::Int(*sum as i64),
            State::FloatSum(sum) => {
                Value::finite(sum.divided_by(if is_average { self.count as f64 } else { 1.0 }))
            }
            State::Heirs(heirs) => heirs[0].borrowed(),
        }
    }
}
