//! One aggregate of a window, and the way in which it is computed.

use cepbench_sdk::queries::{self, Query, ValueType};
use cepbench_sdk::{Accumulator, AggregateFunction as Function, Column, Retention, Value};

use super::folds::{Aggregator, Script, aggregator};
use super::general::General;
use crate::column::Vector;
use crate::expr::{Id, Op};
use crate::feeds::Feeds;

/// Aggregates with equal forms are computed once.
#[derive(PartialEq)]
pub struct Form {
    function: Function,
    /// The value that is summed or compared. It is null for an event that is skipped.
    pub input: Id,
    input_type: ValueType,
    /// What `min_by` and `max_by` give.
    pub given: Option<Id>,
    /// The share of a percentile, or the weight of `ema`.
    literals: Vec<Id>,
}

pub enum State {
    Fold(Box<dyn Aggregator>),
    General(General),
}

impl Form {
    /// The first of the events' targets, which is a window's own.
    pub fn target(feeds: &mut Feeds, stream: usize) -> Form {
        let (function, input_type) = (Function::First, ValueType::Int);
        let input = feeds.graph(stream).intern(Op::Target, input_type);
        Form { function, input, input_type, given: None, literals: Vec::new() }
    }

    pub fn new(
        feeds: &mut Feeds,
        stream: usize,
        query: &Query,
        wanted: &queries::Aggregate,
    ) -> Form {
        let function = Function::named(&wanted.function).expect("its name was checked");
        let arguments = feeds.exprs(stream, query, &wanted.arguments);
        let filter = feeds.exprs(stream, query, wanted.filter.as_slice()).pop();
        let graph = feeds.graph(stream);
        let (mut input, given, literals) = match (function, arguments.as_slice()) {
            // `count(*)` counts the targets.
            (_, []) => (graph.intern(Op::Target, ValueType::Int), None, Vec::new()),
            (Function::MinBy | Function::MaxBy, &[given, input]) => {
                (input, Some(given), Vec::new())
            }
            (_, [input, literals @ ..]) => (*input, None, literals.to_vec()),
        };
        let input_type = graph.value_type(input);
        if let Some(filter) = filter {
            let null = graph.intern(Op::Literal(Value::Null), input_type);
            input = graph.intern(Op::If(filter, input, null), input_type);
        }
        if matches!(function, Function::Min | Function::Max) {
            input = graph.sortable(input);
        }
        Form { function, input, input_type, given, literals }
    }

    fn has_fold(&self) -> bool {
        use Function::{Avg, Count, First, Last, Max, Min, Sum};
        match self.function {
            Count => true,
            Sum | Avg | Min | Max | First | Last => {
                matches!(self.input_type, ValueType::Int | ValueType::Float)
            }
            _ => false,
        }
    }

    /// Its state over no events. `accumulator` makes the SDK's, for when it has no fold.
    pub fn state(&self, slides: bool, accumulator: impl FnOnce(Retention) -> Accumulator) -> State {
        if self.has_fold() {
            return State::Fold(aggregator(self.function, self.input_type, slides));
        }
        let retention = if slides { Retention::Sliding } else { Retention::Growing };
        State::General(General::new(accumulator(retention), slides))
    }
}

impl State {
    /// Follows the script, and gives the values that it reads.
    pub fn run(
        &mut self,
        script: &Script<'_>,
        given: Option<Column<'_>>,
        value_type: ValueType,
    ) -> Vector {
        match self {
            State::Fold(fold) => {
                let (mut read, mut nulls) = (Vec::with_capacity(script.reads), Vec::new());
                fold.run(script, &mut read, &mut nulls);
                let mut validity = Vec::new();
                if !nulls.is_empty() {
                    validity.resize(read.len().div_ceil(64), u64::MAX);
                }
                for row in nulls {
                    validity[row / 64] &= !(1 << (row % 64));
                }
                Vector::of_words(value_type, read, validity)
            }
            State::General(general) => {
                let mut read = Vector::new(value_type);
                general.run(script, given, &mut read);
                read
            }
        }
    }
}
