//! One query: gives its events to the library, and makes a result of each match that comes back.

use cepbench_sdk::queries::{Operation, Pattern, Query};
use cepbench_sdk::{Results, Scope, Stamp, Value, evaluate};
use varpulis_sase::{MatchResult, SaseEngine, SharedEvent};

use crate::event::{self, Encoder};
use crate::pattern::Compiled;
use crate::predicate::alias;

pub struct Matcher {
    query: Query,
    body: Pattern,
    engine: SaseEngine,
    streams: Vec<u32>,
    /// By atom number.
    aliases: Vec<String>,
}

impl Matcher {
    pub fn new(Compiled { engine, streams }: Compiled, body: Pattern, query: Query) -> Matcher {
        let aliases = (0..body.atoms.len() as u32).map(alias).collect();
        Matcher { query, body, engine, streams, aliases }
    }

    pub fn query_id(&self) -> u32 {
        self.query.id
    }

    pub fn sees(&self, stream: u32, time_ns: i64) -> bool {
        let Query { start, stop, .. } = self.query;
        self.streams.contains(&stream)
            && start.is_none_or(|start_ns| start_ns <= time_ns)
            && stop.is_none_or(|stop_ns| time_ns < stop_ns)
    }

    pub fn process(&mut self, event: &SharedEvent, encoder: &Encoder, results: &mut Results) {
        for found in self.engine.process_shared(event.clone()) {
            let scope = Match { found: &found, aliases: &self.aliases, encoder };
            let (first, last) = (&found.stack[0].event, &found.stack[found.stack.len() - 1].event);
            let target = self.body.target.and_then(|atom| scope.bound(atom)).unwrap_or(first);
            let stamp = Stamp {
                time_ns: event::time_ns(last),
                trigger: Some(event::id(last)),
                target: event::id(target),
            };
            let values =
                self.body.items.iter().map(|&item| evaluate(&self.query.nodes, item, &scope));
            results.push(self.query.id, stamp, values);
        }
    }
}

struct Match<'a> {
    found: &'a MatchResult,
    aliases: &'a [String],
    encoder: &'a Encoder,
}

impl Match<'_> {
    fn bound(&self, atom: u32) -> Option<&SharedEvent> {
        self.found.captured.get(&self.aliases[atom as usize])
    }
}

impl Scope for Match<'_> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        let Operation::Bound(bound) = leaf else { unreachable!("aggregates are declined") };
        let event = self.bound(bound.slot);
        event.map_or(Value::Null, |event| self.encoder.read(event, bound.attribute))
    }
}
