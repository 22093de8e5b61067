use super::average::MovingAverage;
use super::contenders::Contenders;
use super::exact_sum::ExactSum;
use super::function::{AggregateFunction as Function, Retention};
use super::multiset::Multiset;
use super::percentile::Percentile;
use super::variance::Variance;
use crate::queries::{self, Aggregate, Node, Operation, ValueType};
use crate::{Scope, Value, evaluate, holds};

/// One aggregate over the events so far. Two that are equal will agree whatever is added to both.
///
/// Each method takes the nodes and the aggregate that it was made for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Accumulator {
    function: Function,
    retention: Retention,
    /// Of the events that were not skipped.
    count: i64,
    state: State,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
enum State {
    Count,
    Distinct(Multiset),
    IntSum(i128),
    FloatSum(ExactSum),
    /// For `min`, `max`, `first` and `last`, where no value leaves: the answer.
    Answer(Value<'static>),
    /// For the same, where values leave.
    Pick(Contenders<Value<'static>>),
    /// For `min_by` and `max_by`: the values that are compared, each with the one that it gives.
    PickBy(Contenders<(Value<'static>, Value<'static>)>),
    Variance(Box<Variance>),
    Percentile(Box<Percentile>),
    MovingAverage(MovingAverage),
}

impl State {
    #[inline]
    fn new(
        function: Function,
        retention: Retention,
        nodes: &[Node],
        aggregate: &Aggregate,
    ) -> State {
        let argument = |place: usize| &nodes[aggregate.arguments[place] as usize];
        let literal = |place: usize| match &argument(place).operation {
            Operation::Literal(literal) => literal,
            _ => unreachable!("the host checks that it is a literal"),
        };
        match function {
            Function::Count => State::Count,
            Function::CountDistinct => State::Distinct(Multiset::default()),
            Function::Sum | Function::Avg => match argument(0).value_type {
                ValueType::Int => State::IntSum(0),
                _ => State::FloatSum(ExactSum::default()),
            },
            Function::Min | Function::Max | Function::First | Function::Last => match retention {
                Retention::Growing => State::Answer(Value::Null),
                Retention::Sliding => State::Pick(Contenders::default()),
            },
            Function::MinBy | Function::MaxBy => State::PickBy(Contenders::default()),
            Function::VarSamp | Function::VarPop | Function::StddevSamp | Function::StddevPop => {
                State::Variance(Box::default())
            }
            Function::Median => State::Percentile(Box::new(Percentile::new(1, 2))),
            Function::Percentile => match (literal(1), literal(2)) {
                (&queries::Value::Int(above), &queries::Value::Int(below)) => {
                    State::Percentile(Box::new(Percentile::new(above as u64, below as u64)))
                }
                _ => unreachable!("a share is two ints"),
            },
            Function::Ema => match literal(1) {
                &queries::Value::Float(weight) => State::MovingAverage(MovingAverage::new(weight)),
                _ => unreachable!("a weight is a float"),
            },
        }
    }
}

impl Accumulator {
    /// # Panics
    /// If the aggregate is one that [`crate::check_names`] declines.
    #[inline]
    pub fn new(nodes: &[Node], aggregate: &Aggregate, retention: Retention) -> Accumulator {
        let function = Function::named(&aggregate.function).expect("its name was checked");
        Accumulator {
            function,
            retention,
            count: 0,
            state: State::new(function, retention, nodes, aggregate),
        }
    }

    /// The value that is summed or compared. It is null if the event is to be skipped.
    #[inline]
    fn input<'a>(
        &self,
        nodes: &'a [Node],
        aggregate: &Aggregate,
        event: &'a impl Scope,
    ) -> Value<'a> {
        if !holds(nodes, aggregate.filter, event) {
            return Value::Null;
        }
        let place = if matches!(self.function, Function::MinBy | Function::MaxBy) { 1 } else { 0 };
        match aggregate.arguments.get(place) {
            Some(&argument) => evaluate(nodes, argument, event),
            // `count(*)` has no argument, and counts every event.
            None => Value::Boolean(true),
        }
    }

    /// Adds an event, unless it fails the aggregate's filter or its value is null.
    #[inline]
    pub fn add(&mut self, nodes: &[Node], aggregate: &Aggregate, event: &impl Scope) {
        let value = self.input(nodes, aggregate, event);
        self.add_value(value, || evaluate(nodes, aggregate.arguments[0], event));
    }

    /// As [`Accumulator::add`], for an engine that evaluates the filter and the arguments itself.
    /// `value` is what is summed or compared, and `given` gives the `x` of `min_by(x, y)`.
    #[inline]
    pub fn add_value<'a>(&mut self, value: Value<'_>, given: impl FnOnce() -> Value<'a>) {
        if value.is_null() {
            return;
        }
        self.count += 1;
        let beats = |older: &Value<'_>| match self.function {
            Function::Min | Function::MinBy => value < *older,
            Function::Max | Function::MaxBy => value > *older,
            function => function == Function::Last,
        };
        match (&mut self.state, &value) {
            (State::Count, _) => {}
            (State::IntSum(sum), Value::Int(term)) => *sum += i128::from(*term),
            (State::FloatSum(sum), Value::Float(term)) => sum.add(*term),
            (State::Distinct(values), _) => values.add(value.into_owned()),
            (State::Answer(answer), _) => {
                if answer.is_null() || beats(answer) {
                    *answer = value.into_owned();
                }
            }
            (State::Pick(contenders), _) => {
                if contenders.make_way(self.retention, beats) {
                    contenders.push(value.into_owned());
                }
            }
            (State::PickBy(contenders), _) => {
                if contenders.make_way(self.retention, |(older, _)| beats(older)) {
                    contenders.push((value.into_owned(), given().into_owned()));
                }
            }
            (State::Variance(variance), Value::Float(number)) => variance.add(*number),
            (State::Percentile(percentile), _) => percentile.add(value.into_owned()),
            (State::MovingAverage(average), Value::Float(number)) => {
                average.add(*number, self.retention);
            }
            _ => unreachable!("the host checks types"),
        }
    }

    /// Takes out `event`, which is the oldest that was added. It needs [`Retention::Sliding`].
    #[inline]
    pub fn remove_oldest(&mut self, nodes: &[Node], aggregate: &Aggregate, event: &impl Scope) {
        self.remove_oldest_value(self.input(nodes, aggregate, event));
    }

    /// Takes out the oldest value that [`Accumulator::add_value`] was given.
    #[inline]
    pub fn remove_oldest_value(&mut self, value: Value<'_>) {
        debug_assert_eq!(self.retention, Retention::Sliding);
        if value.is_null() {
            return;
        }
        self.count -= 1;
        match (&mut self.state, &value) {
            (State::Count, _) => {}
            (State::IntSum(sum), Value::Int(term)) => *sum -= i128::from(*term),
            (State::FloatSum(sum), Value::Float(term)) => sum.add(-term),
            (State::Distinct(values), _) => values.remove(value.into_owned()),
            (State::Pick(contenders), _) => {
                contenders.drop_answer_if(|answer| match self.function {
                    Function::Last => self.count == 0,
                    _ => *answer == value,
                });
            }
            (State::PickBy(contenders), _) => contenders.drop_answer_if(|(by, _)| *by == value),
            (State::Variance(variance), Value::Float(number)) => variance.remove(*number),
            (State::Percentile(percentile), _) => percentile.remove(value.into_owned()),
            (State::MovingAverage(average), _) => average.remove_oldest(),
            _ => unreachable!("the host checks types"),
        }
    }

    pub fn value(&self) -> Value<'_> {
        let count = self.count as f64;
        match (&self.state, self.function) {
            (State::Count, _) => Value::Int(self.count),
            (State::Distinct(values), _) => Value::Int(values.distinct() as i64),
            _ if self.count == 0 => Value::Null,
            (State::IntSum(sum), Function::Avg) => Value::Float(*sum as f64 / count),
            (State::IntSum(sum), _) => Value::Int(*sum as i64),
            (State::FloatSum(sum), Function::Avg) => Value::finite(sum.divided_by(count)),
            (State::FloatSum(sum), _) => Value::finite(sum.divided_by(1.0)),
            (State::Answer(answer), _) => answer.borrowed(),
            (State::Pick(contenders), _) => contenders.answer().map(Value::borrowed).into(),
            (State::PickBy(contenders), _) => {
                contenders.answer().map(|(_, given)| given.borrowed()).into()
            }
            (State::Variance(variance), function) => {
                let is_sample = matches!(function, Function::VarSamp | Function::StddevSamp);
                // A sample of one value gives 0 / 0, which is null.
                let variance = variance.value(count, if is_sample { count - 1.0 } else { count });
                let is_root = matches!(function, Function::StddevSamp | Function::StddevPop);
                Value::finite(if is_root { variance.sqrt() } else { variance })
            }
            (State::Percentile(percentile), Function::Median) => percentile.median(),
            (State::Percentile(percentile), _) => percentile.value(),
            (State::MovingAverage(average), _) => average.value().into(),
        }
    }
}
