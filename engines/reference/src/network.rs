use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cepbench_sdk::queries::{Body, Extent, Pairing, Query, Source};
use cepbench_sdk::{Results, Table};

use crate::event::Origin;
use crate::join::Join;
use crate::lookup::Lookup;
use crate::operator::{Operator, Output};
use crate::pattern::Matcher;
use crate::select::Select;
use crate::stream::Stream;
use crate::{Event, window};

/// Queries, and the streams between them.
///
/// Each call runs the queries in the order declared. A query reads only earlier ones, so all of
/// its input up to the watermark is known when its turn comes.
#[derive(Default)]
pub struct Network {
    queries: BTreeMap<u32, Running>,
    /// The streams that some query reads.
    streams: BTreeMap<Origin, Stream>,
    /// The queries whose answer does not depend on the order of their input.
    order_free: BTreeSet<u32>,
}

struct Running {
    query: Query,
    operator: Box<dyn Operator>,
    input: Input,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Input {
    origins: Vec<Origin>,
    /// Whether events are taken as they arrive, without waiting for the watermark.
    eager: bool,
}

impl Network {
    pub fn add(&mut self, query: Query) {
        let input = Input { origins: origins(&query.body), eager: self.classify(&query) };
        self.count_readers(&input, |readers| readers + 1);
        let operator: Box<dyn Operator> = match &query.body {
            Body::Select(branches) => Box::new(Select(branches.clone())),
            Body::Window(body) => window::operator(body.clone()),
            Body::Join(body) => match body.pairing {
                Pairing::Within(extent) => Box::new(Join::new(&query, body.clone(), extent)),
                Pairing::Lookup => Box::new(Lookup::new(&query, body.clone())),
            },
            Body::Pattern(body) => Box::new(Matcher::new(&query, body.clone())),
        };
        self.queries.insert(query.id, Running { query, operator, input });
    }

    /// Notes whether a query is free of order, which its readers need to know. Call it for a query
    /// that runs elsewhere, and whose results come through [`Network::feed`].
    pub fn classify(&mut self, query: &Query) -> bool {
        let kind_is_free = match &query.body {
            Body::Select(_) => true,
            Body::Join(join) => matches!(join.pairing, Pairing::Within(Extent::Duration(_))),
            Body::Window(_) | Body::Pattern(_) => false,
        };
        let is_free = kind_is_free
            && origins(&query.body).iter().all(|origin| match origin {
                Origin::Raw(_) => true,
                Origin::Derived(query) => self.order_free.contains(query),
            });
        if is_free {
            self.order_free.insert(query.id);
        }
        is_free
    }

    pub fn remove(&mut self, id: u32) {
        if let Some(running) = self.queries.remove(&id) {
            self.count_readers(&running.input, |readers| readers - 1);
        }
    }

    /// Whether any query here reads the stream.
    pub fn reads(&self, source: Source) -> bool {
        self.streams.contains_key(&source.into())
    }

    /// Takes raw events, for the next [`Network::run`].
    pub fn feed_table(&mut self, table: &Table<'_>) {
        if let Some(stream) = self.streams.get_mut(&Origin::Raw(table.stream)) {
            stream.arrived.extend(table.rows().map(Event::raw).map(Rc::new));
        }
    }

    /// Takes a result of a query that runs elsewhere, in the call in which it becomes decidable.
    pub fn feed(&mut self, event: Event) {
        if let Some(stream) = self.streams.get_mut(&event.origin) {
            stream.arrived.push(Rc::new(event));
        }
    }

    /// Adds to `results` all that has become decidable.
    pub fn run(&mut self, watermark_ns: i64, results: &mut Results) {
        for (origin, stream) in &mut self.streams {
            if !matches!(origin, Origin::Derived(query) if self.queries.contains_key(query)) {
                stream.settle(watermark_ns);
            }
        }
        let mut merged: BTreeMap<&Input, Vec<Rc<Event>>> = BTreeMap::new();
        for (&id, Running { query, operator, input }) in &mut self.queries {
            let events_of = |origin| {
                let stream: &Stream = &self.streams[origin];
                if input.eager { &stream.arrived } else { &stream.settled }
            };
            let events = match input.origins.as_slice() {
                [origin] => events_of(origin),
                origins => merged.entry(input).or_insert_with(|| {
                    let mut events: Vec<_> = origins.iter().flat_map(events_of).cloned().collect();
                    events.sort();
                    events
                }),
            };
            let derived = self.streams.contains_key(&Origin::Derived(id)).then(Vec::new);
            let mut output = Output { results, derived };
            for event in between(events, query.start, query.stop) {
                operator.advance(query, event.time_ns().min(watermark_ns), &mut output);
                operator.accept(query, event, &mut output);
            }
            operator.advance(query, watermark_ns, &mut output);
            if let Some(stream) = self.streams.get_mut(&Origin::Derived(id)) {
                stream.arrived = output.derived.unwrap_or_default();
                stream.settle(watermark_ns);
            }
        }
        self.streams.values_mut().for_each(Stream::end_call);
    }

    fn count_readers(&mut self, input: &Input, change: impl Fn(usize) -> usize) {
        for origin in &input.origins {
            let stream = self.streams.entry(*origin).or_default();
            let readers =
                if input.eager { &mut stream.eager_readers } else { &mut stream.ordered_readers };
            *readers = change(*readers);
            if !stream.is_read() {
                self.streams.remove(origin);
            }
        }
    }
}

/// The streams that a query reads, each once.
fn origins(body: &Body) -> Vec<Origin> {
    let sources = match body {
        Body::Select(branches) => branches.iter().map(|branch| branch.source).collect(),
        Body::Window(window) => vec![window.source],
        Body::Join(join) => vec![join.left, join.right],
        Body::Pattern(pattern) => pattern.atoms.iter().map(|atom| atom.source).collect(),
    };
    Vec::from_iter(sources.into_iter().map(Origin::from).collect::<BTreeSet<_>>())
}

/// Those of the sorted events with times in `[start_ns, stop_ns)`.
fn between(events: &[Rc<Event>], start_ns: Option<i64>, stop_ns: Option<i64>) -> &[Rc<Event>] {
    let before = |time_ns| events.partition_point(|event| event.time_ns() < time_ns);
    let end = stop_ns.map_or(events.len(), before);
    &events[start_ns.map_or(0, before).min(end)..end]
}
