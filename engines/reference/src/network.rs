use std::collections::{BTreeMap, BTreeSet};

use cepbench_sdk::queries::{Body, Extent, Pairing, Query, Source};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Results, Table};

use crate::operator::{Operator, Output};
use crate::pattern::Matcher;
use crate::row_pattern::RowMatcher;
use crate::select::Select;
use crate::stream::Stream;
use crate::window::Ranking;
use crate::{join, window};

/// Queries, and the streams between them.
///
/// Each call runs the queries in the order declared. A query reads only earlier ones, so all of
/// its input up to the watermark is known when its turn comes.
#[derive(Default)]
pub struct Network {
    queries: BTreeMap<u32, Installed>,
    /// The streams that some query reads.
    streams: BTreeMap<Source, Stream>,
    /// The queries whose answer does not depend on the order of their input.
    order_free: BTreeSet<u32>,
}

struct Installed {
    query: Query,
    operator: Box<dyn Operator>,
    input: Input,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Input {
    sources: Vec<Source>,
    /// Whether events are taken as they arrive, without waiting for the watermark.
    eager: bool,
}

impl Network {
    pub fn add(&mut self, query: Query) {
        let input = Input { sources: query.sources(), eager: self.classify(&query) };
        self.count_readers(&input, |readers| readers + 1);
        let operator: Box<dyn Operator> = match &query.body {
            Body::Select(branches) => Box::new(Select::new(branches)),
            Body::Window(body) => window::operator(body.clone()),
            Body::Join(body) => join::operator(&query, body.clone()),
            Body::Pattern(body) => Box::new(Matcher::new(&query, body.clone())),
            Body::Ranking(body) => Box::new(Ranking::new(body.clone())),
            Body::RowPattern(body) => Box::new(RowMatcher::new(&query, body.clone())),
        };
        self.queries.insert(query.id, Installed { query, operator, input });
    }

    /// Notes whether a query is free of order, which its readers need to know. Call it for a query
    /// that runs elsewhere, and whose results come through [`Network::feed`].
    pub fn classify(&mut self, query: &Query) -> bool {
        let kind_is_free = match &query.body {
            Body::Select(branches) => branches.iter().all(|branch| branch.throttle.is_none()),
            Body::Join(join) => {
                join.outer.is_none() && matches!(join.pairing, Pairing::Within(Extent::Duration(_)))
            }
            Body::Window(_) | Body::Pattern(_) | Body::Ranking(_) | Body::RowPattern(_) => false,
        };
        let is_free = kind_is_free
            && query.sources().iter().all(|source| match source {
                Source::Raw(_) => true,
                Source::Derived(query) => self.order_free.contains(query),
            });
        if is_free {
            self.order_free.insert(query.id);
        }
        is_free
    }

    pub fn remove(&mut self, id: u32) {
        if let Some(installed) = self.queries.remove(&id) {
            self.count_readers(&installed.input, |readers| readers - 1);
        }
    }

    /// Whether any query here reads the stream.
    pub fn reads(&self, source: Source) -> bool {
        self.streams.contains_key(&source)
    }

    /// Takes raw events, for the next [`Network::run`].
    pub fn feed_table(&mut self, table: &Table<'_>) {
        if let Some(stream) = self.streams.get_mut(&Source::Raw(table.stream)) {
            stream.arrived.extend(table.rows().map(Event::from).map(Rc::new));
        }
    }

    /// Takes a result of a query that runs elsewhere, in the call in which it becomes decidable.
    pub fn feed(&mut self, event: Event) {
        if let Some(stream) = self.streams.get_mut(&event.source) {
            stream.arrived.push(Rc::new(event));
        }
    }

    /// Adds to `results` all that has become decidable. The watermark is none at the end of the
    /// input.
    pub fn run(&mut self, watermark_ns: Option<i64>, results: &mut Results) {
        let is_last_call = watermark_ns.is_none();
        let watermark_ns = watermark_ns.unwrap_or(i64::MAX);
        for (source, stream) in &mut self.streams {
            if !matches!(source, Source::Derived(query) if self.queries.contains_key(query)) {
                stream.settle(watermark_ns);
            }
        }
        let mut merged: BTreeMap<&Input, Vec<Rc<Event>>> = BTreeMap::new();
        for (&id, Installed { query, operator, input }) in &mut self.queries {
            let events_of = |source| {
                let stream: &Stream = &self.streams[source];
                if input.eager { &stream.arrived } else { &stream.settled }
            };
            let events = match input.sources.as_slice() {
                [source] => events_of(source),
                sources => merged.entry(input).or_insert_with(|| {
                    let mut events: Vec<_> = sources.iter().flat_map(events_of).cloned().collect();
                    events.sort();
                    events
                }),
            };
            let derived = self.streams.contains_key(&Source::Derived(id)).then(Vec::new);
            let mut output = Output { results, derived };
            for event in between(events, query.start, query.stop) {
                operator.advance(query, event.time_ns().min(watermark_ns), &mut output);
                operator.accept(query, event, &mut output);
            }
            operator.advance(query, watermark_ns, &mut output);
            if is_last_call {
                operator.finish(query, &mut output);
            }
            if let Some(stream) = self.streams.get_mut(&Source::Derived(id)) {
                stream.arrived = output.derived.unwrap_or_default();
                stream.settle(watermark_ns);
            }
        }
        self.streams.values_mut().for_each(Stream::end_call);
    }

    pub fn snapshot(&self, state: &mut Writer) {
        self.streams.values().for_each(|stream| stream.snapshot(state));
        self.queries.values().for_each(|installed| installed.operator.snapshot(state));
    }

    /// # Errors
    /// If the snapshot is of a network with other queries.
    pub fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        self.streams.values_mut().try_for_each(|stream| stream.restore(state))?;
        self.queries.values_mut().try_for_each(|installed| installed.operator.restore(state))
    }

    fn count_readers(&mut self, input: &Input, change: impl Fn(usize) -> usize) {
        for source in &input.sources {
            let stream = self.streams.entry(*source).or_default();
            let readers =
                if input.eager { &mut stream.eager_readers } else { &mut stream.ordered_readers };
            *readers = change(*readers);
            if !stream.is_read() {
                self.streams.remove(source);
            }
        }
    }
}

/// Those of the sorted events with times in `[start_ns, stop_ns)`.
fn between(events: &[Rc<Event>], start_ns: Option<i64>, stop_ns: Option<i64>) -> &[Rc<Event>] {
    let before = |time_ns| events.partition_point(|event| event.time_ns() < time_ns);
    let end = stop_ns.map_or(events.len(), before);
    &events[start_ns.map_or(0, before).min(end)..end]
}
