//! One aggregate of a window, and the way in which it is computed.

mod differences;
mod distinct;
mod folds;
mod general;
mod picks;
mod quantile;
mod sums;
mod text_picks;

use cepbench_sdk::queries::{self, Query, ValueType};
use cepbench_sdk::{Accumulator, AggregateFunction as Function, Column, Retention, Value};

use self::differences::{Differences, Oldest};
use self::distinct::Distinct;
use self::folds::{Settings, boxed};
use self::general::General;
use self::picks::{Best, BestBy, First, Heirs, Last};
use self::quantile::Quantile;
use self::sums::{FloatSum, Panes, Sum, Total};
use self::text_picks::TextPicks;
use super::script::Script;
use super::span::Leaving;
use crate::archive::Archive;
use crate::column::Vector;
use crate::expr::{Graph, Id, Op};
use crate::feeds::Feeds;

/// One aggregate over all the groups of a window.
pub trait Aggregator {
    /// Follows the script, and gives the value of each window that it reads.
    fn run(&mut self, script: &Script, arguments: Arguments<'_>, value_type: ValueType) -> Vector;

    fn archive(&mut self, archive: &mut Archive<'_, '_>);
}

/// The values of a form's `input` and `given`, by row. There are none in a call without rows.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub input: Option<Column<'a>>,
    pub given: Option<Column<'a>>,
}

/// Aggregates with equal forms are computed once.
#[derive(PartialEq)]
pub struct Form {
    pub function: Function,
    /// The value that is summed or compared. It is null for an event that is skipped.
    pub input: Id,
    pub input_type: ValueType,
    /// What `min_by` and `max_by` give.
    pub given: Option<Id>,
    /// The share of a percentile, or the weight of `ema`.
    literals: Vec<Id>,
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

    /// Its state over no events. `accumulator` makes the SDK's, for when there is no faster way.
    pub fn aggregator(
        &self,
        graph: &Graph,
        leaving: Leaving,
        accumulator: impl FnOnce(Retention) -> Accumulator,
    ) -> Box<dyn Aggregator> {
        use Function::{Avg, Count, CountDistinct, Max, MaxBy, Median, Min, MinBy, Percentile};
        let is_number = |value_type| matches!(value_type, ValueType::Int | ValueType::Float);
        let is_float = self.input_type == ValueType::Float;
        let slides = leaving.slides();
        let settings = Settings { function: self.function, is_float, share: self.share(graph) };
        let general = || -> Box<dyn Aggregator> {
            let retention = if slides { Retention::Sliding } else { Retention::Growing };
            Box::new(General::new(accumulator(retention), slides))
        };
        match self.function {
            Count => whole_sums::<()>(settings, leaving),
            CountDistinct => Box::new(Distinct::new(leaving)),
            Min | Max | Function::First | Function::Last
                if self.input_type == ValueType::Text && !slides =>
            {
                Box::new(TextPicks::new(self.function))
            }
            _ if !is_number(self.input_type) => general(),
            Function::Sum | Avg if is_float && slides => boxed::<Panes<FloatSum>>(settings),
            Function::Sum | Avg if is_float => boxed::<Total<FloatSum>>(settings),
            Function::Sum => whole_sums::<i64>(settings, leaving),
            Avg => whole_sums::<i128>(settings, leaving),
            Function::First if leaving == Leaving::OneByOne && graph.is_stamp(self.input) => {
                Box::new(Oldest::default())
            }
            Min | Max | Function::First | Function::Last if slides => boxed::<Heirs>(settings),
            Min | Max => boxed::<Best>(settings),
            Function::First => boxed::<First>(settings),
            Function::Last => boxed::<Last>(settings),
            MinBy | MaxBy
                if !slides && self.given.is_some_and(|it| is_number(graph.value_type(it))) =>
            {
                boxed::<BestBy>(settings)
            }
            Median | Percentile if leaving == Leaving::Together => boxed::<Quantile>(settings),
            _ => general(),
        }
    }

    /// The numerator and the denominator of a percentile.
    fn share(&self, graph: &Graph) -> [u64; 2] {
        let literal = |place: usize| graph.literal(*self.literals.get(place)?);
        match (literal(0), literal(1)) {
            (Some(&Value::Int(above)), Some(&Value::Int(below))) => [above as u64, below as u64],
            _ => [1, 2],
        }
    }
}

/// `count`, and the `sum` and `avg` of ints.
fn whole_sums<S: Sum + Copy>(settings: Settings, leaving: Leaving) -> Box<dyn Aggregator> {
    match leaving {
        Leaving::Never | Leaving::Together => boxed::<Total<S>>(settings),
        Leaving::ByPane => boxed::<Panes<S>>(settings),
        Leaving::OneByOne => Box::new(Differences::<S>::new(settings)),
    }
}
