//! Windows. Queries with the same filter, span and keys share one, and its equal aggregates.

mod aggregate;
mod closing;
mod script;
mod span;
mod trailing;

use cepbench_sdk::queries::{self, Operation, Query, ValueType};
use cepbench_sdk::{Accumulator, Column};
use reference::expression::conjuncts;
use smallvec::SmallVec;

pub use self::aggregate::Form;
use self::aggregate::{Aggregator, Arguments};
use self::closing::{Arrivals, Closed, Closing};
use self::script::Script;
use self::span::{Closure, Reach, Span};
use self::trailing::Trailing;
use crate::archive::Archive;
use crate::column::{Vector, ints, words};
use crate::expr::{Frame, Id, Op, Operand};
use crate::feeds::{Feed, Feeds, Inputs};
use crate::keys::{Dictionary, Keys};
use crate::outlet::Outlet;
use crate::selects::Select;
use crate::sink::Sink;

/// The first three of a window's arguments.
const TIME: usize = 0;
const TRIGGER: usize = 1;
const TARGET: usize = 2;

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
    state: Box<dyn Aggregator>,
    /// The places of the form's `input` and `given` among the window's arguments.
    input: usize,
    given: Option<usize>,
}

pub struct Window {
    plan: Plan,
    groups: Dictionary,
    /// Only the one that suits the span is used.
    trailing: Trailing,
    closing: Closing,
    script: Script,
    closed: Closed,
    /// All that is read of each event.
    arguments: Vec<Id>,
    /// The first gives the targets.
    aggregates: Vec<Aggregate>,
    outlet: Outlet<Leaf>,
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
        let graph = feeds.graph(plan.feed.stream);
        let state =
            form.aggregator(graph, plan.span.leaving(), |_| unreachable!("`first` has a fold"));
        let stamps = [Op::Time, Op::Trigger, Op::Target].map(|op| graph.intern(op, ValueType::Int));
        Window {
            plan: plan.clone(),
            groups: Dictionary::default(),
            trailing: Trailing::default(),
            closing: Closing::default(),
            script: Script::default(),
            closed: Closed::default(),
            arguments: stamps.into(),
            aggregates: vec![Aggregate { form, state, input: TARGET, given: None }],
            outlet: Outlet::default(),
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
            Operation::GroupKey(part) => match self.plan.span {
                Span::Closing(_) => Leaf::Key(*part as usize),
                Span::Trailing(_) => {
                    Leaf::Event(place_of(&mut self.arguments, self.plan.feed.key[*part as usize]))
                }
            },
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
        let graph = feeds.graph(self.plan.feed.stream);
        let state = form.aggregator(graph, self.plan.span.leaving(), accumulator);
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

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.groups.archive(archive);
        archive.keep(&mut self.trailing);
        archive.keep(&mut self.closing);
        self.aggregates.iter_mut().for_each(|aggregate| aggregate.state.archive(archive));
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        let mut operands: SmallVec<[Operand<'_>; 8]> = SmallVec::new();
        if let Some((input, selection)) = inputs.of(&self.plan.feed) {
            let values = &input.values;
            operands.extend(self.arguments.iter().map(|&id| values.at(id, selection)));
            let keys = Keys::at(values, &self.plan.feed.key, selection);
            self.groups.insert(&keys, &mut self.script.groups);
        }
        self.script.group_bound = self.groups.bound();
        let arguments: SmallVec<[Column<'_>; 8]> = operands.iter().map(Operand::view).collect();
        match self.plan.span {
            Span::Trailing(reach) => self.trail(reach, &arguments, inputs.watermark_ns, sink),
            Span::Closing(closure) => self.close(closure, &arguments, inputs.watermark_ns, sink),
        }
    }

    /// `arguments` is empty in a call without events, here and below.
    fn trail(&mut self, reach: Reach, arguments: &[Column<'_>], now_ns: i64, sink: &mut Sink<'_>) {
        if !arguments.is_empty() {
            let (times_ns, triggers) = (ints(&arguments[TIME]), words(&arguments[TRIGGER]));
            self.trailing.plan(reach, times_ns, &mut self.script);
            let targets = self.aggregate(arguments);
            let columns = self.outlet.columns.iter().map(|(leaf, vector)| match *leaf {
                Leaf::Event(place) => arguments[place],
                _ => vector.view(),
            });
            let columns: SmallVec<[Column<'_>; 8]> = columns.collect();
            let targets = words(&targets.view());
            let frame = Frame { times_ns, triggers, targets, places: &[], columns: &columns };
            self.outlet.selects.run(frame, sink);
            self.script.restart();
        }
        if let Reach::DurationNs(_) = reach {
            self.trailing.advance(now_ns);
            self.groups.sweep(|group| {
                let is_idle = self.trailing.held(group) == 0;
                if is_idle {
                    self.script.clear(group as u32);
                }
                is_idle
            });
            if !self.script.steps.is_empty() {
                self.aggregate(&[]);
                self.script.restart();
            }
        }
    }

    fn close(
        &mut self,
        closure: Closure,
        arguments: &[Column<'_>],
        watermark_ns: i64,
        sink: &mut Sink<'_>,
    ) {
        let times_ns = arguments.get(TIME).map_or(&[][..], ints);
        let triggers = arguments.get(TRIGGER).map_or(&[][..], words);
        let arrivals = Arrivals { times_ns, triggers, watermark_ns };
        let mut next_row = Some(0);
        while let Some(row) = next_row {
            let Window { closing, script, closed, .. } = self;
            next_row = closing.plan(closure, (&arrivals, row), script, closed);
            if !self.script.steps.is_empty() {
                let targets = self.aggregate(arguments);
                self.hand_over(words(&targets.view()), sink);
                self.script.restart();
            }
        }
        self.groups.sweep(|group| self.closing.is_empty(group));
    }

    /// Has the aggregates follow the script and fill their columns. Gives the windows' targets.
    #[inline(never)]
    fn aggregate(&mut self, arguments: &[Column<'_>]) -> Vector {
        let mut follow = |place: usize, value_type: ValueType| {
            let Aggregate { state, input, given, .. } = &mut self.aggregates[place];
            let input = arguments.get(*input).copied();
            let given = given.and_then(|given| arguments.get(given).copied());
            state.run(&self.script, Arguments { input, given }, value_type)
        };
        for (leaf, vector) in &mut self.outlet.columns {
            if let Leaf::Aggregate(place) = *leaf {
                *vector = follow(place, vector.value_type());
            }
        }
        follow(0, ValueType::Int)
    }

    /// Hands over the windows that have closed. All the groups of one span of time close together,
    /// so `ORDER BY` sees them together.
    fn hand_over(&mut self, targets: &[u64], sink: &mut Sink<'_>) {
        let Window { outlet, closed, script, groups, .. } = self;
        if targets.is_empty() {
            return;
        }
        for (leaf, vector) in &mut outlet.columns {
            let of_ints = |words| Vector::of_words(ValueType::Int, words, Vec::new());
            match *leaf {
                Leaf::Aggregate(_) | Leaf::Event(_) => {}
                Leaf::Key(part) => groups.decode(&script.read, part, vector),
                Leaf::Start => {
                    *vector = of_ints(closed.starts_ns.iter().map(|&ns| ns as u64).collect())
                }
                Leaf::End => {
                    *vector = of_ints(closed.times_ns.iter().map(|&ns| (ns + 1) as u64).collect())
                }
            }
        }
        outlet.times_ns.append(&mut closed.times_ns);
        outlet.triggers.append(&mut closed.triggers);
        outlet.targets.extend_from_slice(targets);
        closed.starts_ns.clear();
        outlet.flush(sink);
    }
}
