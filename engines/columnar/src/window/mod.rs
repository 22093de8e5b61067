//! Windows. Queries with the same filter, span and keys share one, and its equal aggregates.

mod folds;
mod spans;

use cepbench_sdk::queries::{self, Operation, Query, ValueType};
use cepbench_sdk::{AggregateFunction as Function, Value};
use reference::expression::{conjuncts, leaves};

use self::folds::{Aggregator, Script, aggregator};
use self::spans::{Planner, Span};
use crate::column::Vector;
use crate::dictionary::Dictionary;
use crate::expr::{Id, Op, Operand};
use crate::feeds::{Feed, Feeds, Inputs, raw_stream};
use crate::keys::Keys;
use crate::outlet::{CHUNK_ROWS, Outlet};
use crate::selects::Select;
use crate::sink::Sink;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plan {
    feed: Feed,
    span: Span,
}

impl Plan {
    /// None for a window that needs more than the folds here can give.
    pub fn new(feeds: &mut Feeds, query: &Query, body: &queries::Window) -> Option<Plan> {
        let stream = raw_stream(body.source)?;
        let span = Span::new(body.span)?;
        let outputs = [&body.items, body.having.as_slice()].concat();
        let reads_event =
            leaves(&query.nodes, &outputs).iter().any(|it| matches!(it, Operation::Current(_)));
        let all_fold = query.aggregates.iter().all(|aggregate| has_fold(query, aggregate));
        if body.top.is_some() || reads_event || !all_fold {
            return None;
        }
        let key = feeds.exprs(stream, query, &body.group_by);
        let feed = feeds.add(stream, query, &conjuncts(&query.nodes, body.filter), key);
        Some(Plan { feed, span })
    }
}

fn function_of(aggregate: &queries::Aggregate) -> Function {
    Function::named(&aggregate.function).expect("its name was checked")
}

fn has_fold(query: &Query, aggregate: &queries::Aggregate) -> bool {
    use Function::{Avg, Count, First, Last, Max, Min, Sum};
    match function_of(aggregate) {
        Count => true,
        Sum | Avg | Min | Max | First | Last => {
            let argument = &query.nodes[aggregate.arguments[0] as usize];
            matches!(argument.value_type, ValueType::Int | ValueType::Float)
        }
        _ => false,
    }
}

#[derive(PartialEq)]
enum Leaf {
    Aggregate(usize),
    Key(usize),
    Start,
    End,
}

struct Aggregate {
    function: Function,
    argument: Id,
    state: Box<dyn Aggregator>,
}

pub struct Window {
    plan: Plan,
    groups: Dictionary,
    planner: Planner,
    /// The first is of the events' ids, and gives the targets.
    aggregates: Vec<Aggregate>,
    outlet: Outlet<Leaf>,
    numbers: Vec<u32>,
}

impl Window {
    pub fn new(feeds: &mut Feeds, plan: &Plan) -> Window {
        let function = Function::First;
        let argument = feeds.graph(plan.feed.stream).intern(Op::Target, ValueType::Int);
        let state = aggregator(function, ValueType::Int, plan.span.slides());
        Window {
            plan: plan.clone(),
            groups: Dictionary::default(),
            planner: Planner::new(plan.span),
            aggregates: vec![Aggregate { function, argument, state }],
            outlet: Outlet::default(),
            numbers: Vec::new(),
        }
    }

    pub fn add(&mut self, feeds: &mut Feeds, query: &Query, body: &queries::Window) {
        let places: Vec<usize> = query
            .aggregates
            .iter()
            .map(|aggregate| self.require(feeds, query, aggregate))
            .collect();
        let parts = &conjuncts(&query.nodes, body.having);
        let select = Select { query, parts, period_ns: [None; 2], items: &body.items };
        self.outlet.add(&select, |leaf, _| match leaf {
            Operation::Aggregate(place) => Leaf::Aggregate(places[*place as usize]),
            Operation::GroupKey(part) => Leaf::Key(*part as usize),
            Operation::WindowStart => Leaf::Start,
            Operation::WindowEnd => Leaf::End,
            _ => unreachable!("a window that reads anything else has no plan"),
        });
    }

    fn require(&mut self, feeds: &mut Feeds, query: &Query, wanted: &queries::Aggregate) -> usize {
        let (stream, function) = (self.plan.feed.stream, function_of(wanted));
        // `count(*)` counts the ids.
        let argument = feeds.exprs(stream, query, &wanted.arguments).pop();
        let mut argument = argument.unwrap_or(self.aggregates[0].argument);
        let value_type = feeds.graph(stream).value_type(argument);
        if let Some(filter) = feeds.exprs(stream, query, wanted.filter.as_slice()).pop() {
            // An event that fails `FILTER` gives a null, which every fold skips.
            let graph = feeds.graph(stream);
            let null = graph.intern(Op::Literal(Value::Null), value_type);
            argument = graph.intern(Op::If(filter, argument, null), value_type);
        }
        if matches!(function, Function::Min | Function::Max) {
            argument = feeds.graph(stream).sortable(argument);
        }
        let is_same = |other: &Aggregate| (other.function, other.argument) == (function, argument);
        self.aggregates.iter().position(is_same).unwrap_or_else(|| {
            let state = aggregator(function, value_type, self.plan.span.slides());
            self.aggregates.push(Aggregate { function, argument, state });
            self.aggregates.len() - 1
        })
    }

    /// Gives whether that was its last query.
    pub fn remove(&mut self, query: u32) -> bool {
        self.outlet.selects.remove(query);
        self.outlet.selects.is_empty()
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        let mut arguments = Vec::new();
        if let Some((input, selection)) = inputs.of(&self.plan.feed) {
            let values = &input.values;
            arguments.extend(self.aggregates.iter().map(|it| values.at(it.argument, selection)));
            let mut numbers = std::mem::take(&mut self.numbers);
            self.groups.insert(&Keys::at(values, &self.plan.feed.key, selection), &mut numbers);
            self.planner.make_room(self.groups.bound());
            for (place, (&row, &group)) in (0..).zip(selection.iter().zip(&numbers)) {
                let time_ns = values.frame.times_ns[row as usize];
                self.advance(time_ns, &arguments, sink);
                self.planner.add(group, place, time_ns, values.frame.triggers[row as usize]);
            }
            self.numbers = numbers;
        }
        self.advance(inputs.watermark_ns, &arguments, sink);
        self.flush(&arguments, sink);
        self.groups.sweep(|group| self.planner.retire(group, inputs.watermark_ns));
    }

    #[inline(always)]
    fn advance(&mut self, now_ns: i64, arguments: &[Operand<'_>], sink: &mut Sink<'_>) {
        loop {
            if self.planner.steps.len() >= CHUNK_ROWS {
                self.flush(arguments, sink);
            }
            if !self.planner.close_next(now_ns) {
                return;
            }
        }
    }

    /// Has the aggregates follow the script so far, and hands over the windows that completed.
    #[inline(never)]
    fn flush(&mut self, arguments: &[Operand<'_>], sink: &mut Sink<'_>) {
        let Window { planner: Planner { steps, completed, .. }, outlet, groups, .. } = self;
        if steps.is_empty() {
            return;
        }
        for (place, aggregate) in self.aggregates.iter_mut().enumerate() {
            let argument = arguments.get(place).map(Operand::view);
            let script = Script { steps, groups: groups.bound(), argument };
            let (mut read, mut nulls) = (Vec::with_capacity(completed.len()), Vec::new());
            aggregate.state.run(&script, &mut read, &mut nulls);
            let column = outlet.columns.iter_mut().find(|it| it.0 == Leaf::Aggregate(place));
            if let Some((_, vector)) = column {
                let mut validity = vec![u64::MAX; read.len().div_ceil(64) * nulls.len().min(1)];
                nulls.iter().for_each(|row| validity[row / 64] &= !(1 << (row % 64)));
                *vector = Vector::of_words(vector.value_type(), read, validity);
            } else if place == 0 {
                outlet.targets = read;
            }
        }
        outlet.times_ns.extend(completed.iter().map(|window| window.time_ns));
        outlet.triggers.extend(completed.iter().map(|window| window.trigger));
        for (leaf, vector) in &mut outlet.columns {
            let windows = completed.iter();
            match *leaf {
                Leaf::Aggregate(_) => {}
                Leaf::Key(part) => windows.for_each(|it| groups.decode(it.group, part, vector)),
                Leaf::Start => windows.for_each(|it| vector.push_word(Some(it.start_ns as u64))),
                Leaf::End => windows.for_each(|it| vector.push_word(Some((it.time_ns + 1) as u64))),
            }
        }
        outlet.flush(sink);
        steps.clear();
        completed.clear();
    }
}
