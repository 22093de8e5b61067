//! Windows. Queries with the same filter, span and keys share one, and its equal aggregates.

mod aggregate;
mod folds;
mod general;
mod spans;

use cepbench_sdk::Accumulator;
use cepbench_sdk::queries::{self, Operation, Query, ValueType};
use reference::expression::conjuncts;

use self::aggregate::{Form, State};
use self::folds::Script;
use self::spans::{Planner, Span};
use crate::column::words;
use crate::dictionary::Dictionary;
use crate::expr::{Id, Operand};
use crate::feeds::{Feed, Feeds, Inputs};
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
    pub fn new(feeds: &mut Feeds, query: &Query, body: &queries::Window) -> Plan {
        let stream = feeds.stream(body.source);
        let key = feeds.exprs(stream, query, &body.group_by);
        let feed = feeds.add(stream, query, &conjuncts(&query.nodes, body.filter), key);
        Plan { feed, span: body.span.into() }
    }
}

#[derive(PartialEq)]
enum Leaf {
    Aggregate(usize),
    Key(usize),
    /// The argument at this place, for the event that completes the window.
    Event(usize),
    Start,
    End,
}

struct Aggregate {
    form: Form,
    state: State,
    /// The places of the form's `input` and `given` among the window's arguments.
    input: usize,
    given: Option<usize>,
}

pub struct Window {
    plan: Plan,
    groups: Dictionary,
    planner: Planner,
    /// All that is read of each event.
    arguments: Vec<Id>,
    /// The first gives the targets.
    aggregates: Vec<Aggregate>,
    outlet: Outlet<Leaf>,
    numbers: Vec<u32>,
}

/// The place of an expression in a list, which gets it if it is new.
fn place_of(list: &mut Vec<Id>, id: Id) -> usize {
    list.iter().position(|&other| other == id).unwrap_or_else(|| {
        list.push(id);
        list.len() - 1
    })
}

impl Window {
    pub fn new(feeds: &mut Feeds, plan: &Plan) -> Window {
        let form = Form::target(feeds, plan.feed.stream);
        let state = form.state(plan.span.slides(), |_| unreachable!("`first` has a fold"));
        Window {
            plan: plan.clone(),
            groups: Dictionary::default(),
            planner: Planner::new(plan.span),
            arguments: vec![form.input],
            aggregates: vec![Aggregate { form, state, input: 0, given: None }],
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
        let parts = conjuncts(&query.nodes, body.having);
        let key_types: Vec<ValueType> =
            body.group_by.iter().map(|&key| query.nodes[key as usize].value_type).collect();
        let select = Select::new(query, &parts, &body.items);
        let select = Select { top: body.top.as_ref(), key_types: &key_types, ..select };
        self.outlet.add(&select, |leaf, value_type| match leaf {
            Operation::Aggregate(place) => Leaf::Aggregate(places[*place as usize]),
            Operation::GroupKey(part) => Leaf::Key(*part as usize),
            Operation::WindowStart => Leaf::Start,
            Operation::WindowEnd => Leaf::End,
            _ => {
                let id = feeds.leaf(self.plan.feed.stream, leaf, value_type);
                Leaf::Event(place_of(&mut self.arguments, id))
            }
        });
    }

    fn require(&mut self, feeds: &mut Feeds, query: &Query, wanted: &queries::Aggregate) -> usize {
        let form = Form::new(feeds, self.plan.feed.stream, query, wanted);
        if let Some(place) = self.aggregates.iter().position(|other| other.form == form) {
            return place;
        }
        let accumulator = |retention| Accumulator::new(&query.nodes, wanted, retention);
        let state = form.state(self.plan.span.slides(), accumulator);
        let input = place_of(&mut self.arguments, form.input);
        let given = form.given.map(|given| place_of(&mut self.arguments, given));
        self.aggregates.push(Aggregate { form, state, input, given });
        self.aggregates.len() - 1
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
            arguments.extend(self.arguments.iter().map(|&id| values.at(id, selection)));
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

    /// Has the aggregates follow the script so far, and hands over the windows that completed. All
    /// the groups of one span of time complete together, so `ORDER BY` sees them together.
    #[inline(never)]
    fn flush(&mut self, arguments: &[Operand<'_>], sink: &mut Sink<'_>) {
        let Window { planner: Planner { steps, completed, .. }, outlet, groups, .. } = self;
        if steps.is_empty() {
            return;
        }
        let view = |place: usize| arguments.get(place).map(Operand::view);
        for (place, aggregate) in self.aggregates.iter_mut().enumerate() {
            let (argument, given) = (view(aggregate.input), aggregate.given.and_then(view));
            let script = Script { steps, groups: groups.bound(), reads: completed.len(), argument };
            let column = outlet.columns.iter_mut().find(|it| it.0 == Leaf::Aggregate(place));
            if let Some((_, vector)) = column {
                *vector = aggregate.state.run(&script, given, vector.value_type());
            } else if place == 0 {
                let targets = aggregate.state.run(&script, given, ValueType::Int);
                outlet.targets.extend_from_slice(words(&targets.view()));
            }
        }
        outlet.times_ns.extend(completed.iter().map(|window| window.time_ns));
        outlet.triggers.extend(completed.iter().map(|window| window.trigger));
        for (leaf, vector) in &mut outlet.columns {
            let windows = completed.iter();
            match *leaf {
                Leaf::Aggregate(_) => {}
                Leaf::Key(part) => windows.for_each(|it| groups.decode(it.group, part, vector)),
                Leaf::Event(place) => {
                    if let Some(column) = view(place) {
                        vector.gather(&column, &Vec::from_iter(windows.map(|it| it.row)));
                    }
                }
                Leaf::Start => windows.for_each(|it| vector.push_word(Some(it.start_ns as u64))),
                Leaf::End => windows.for_each(|it| vector.push_word(Some((it.time_ns + 1) as u64))),
            }
        }
        outlet.flush(sink);
        steps.clear();
        completed.clear();
    }
}
