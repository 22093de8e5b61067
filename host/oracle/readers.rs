//! Which queries must be offered an event. Leaving out the others is only a saving of time.

use foldhash::HashMap;

use super::occurrence::Occurrence;
use crate::model::Value;
use crate::query::{
    Attribute, BinaryOperator, Body, Expr, Extent, Link, Network, Operation, Pattern, Query, Source,
};

pub struct Readers {
    /// The raw streams, then the derived ones.
    streams: Vec<StreamReaders>,
    raw_count: usize,
}

#[derive(Clone, Default)]
struct StreamReaders {
    always: Vec<u32>,
    /// For a field and a value, the queries that care for an event that has that value there.
    when_equal: HashMap<u32, HashMap<Value, Vec<u32>>>,
}

impl Readers {
    pub fn new(network: &Network) -> Readers {
        let raw_count = network.streams.len();
        let streams = vec![StreamReaders::default(); raw_count + network.queries.len()];
        let mut readers = Readers { streams, raw_count };
        for (query, id) in network.queries.iter().zip(0..) {
            for (source, condition) in entrances(query) {
                let place = readers.place(source);
                let stream = &mut readers.streams[place];
                let list = match condition.and_then(required_value) {
                    Some((field, value)) => stream
                        .when_equal
                        .entry(field)
                        .or_default()
                        .entry(value.clone())
                        .or_default(),
                    None => &mut stream.always,
                };
                if list.last() != Some(&id) {
                    list.push(id);
                }
            }
        }
        readers
    }

    fn place(&self, source: Source) -> usize {
        match source {
            Source::Raw(stream) => stream as usize,
            Source::Derived(query) => self.raw_count + query as usize,
        }
    }

    pub fn any(&self, source: Source) -> bool {
        let stream = &self.streams[self.place(source)];
        !stream.always.is_empty() || !stream.when_equal.is_empty()
    }

    /// Fills `found` with the queries to offer the event to, each once.
    pub fn find(&self, event: &Occurrence, found: &mut Vec<u32>) {
        let stream = &self.streams[self.place(event.source)];
        found.clone_from(&stream.always);
        for (&field, by_value) in &stream.when_equal {
            found.extend(by_value.get(&event.values[field as usize]).into_iter().flatten());
        }
        found.sort_unstable();
        found.dedup();
    }
}

/// The ways into a query: an event that meets none of these conditions changes nothing in it.
fn entrances(query: &Query) -> Vec<(Source, Option<&Expr>)> {
    match &query.body {
        Body::Select(branches) => {
            branches.iter().map(|branch| (branch.source, branch.filter.as_ref())).collect()
        }
        Body::Window(window) => vec![(window.source, window.filter.as_ref())],
        Body::Ranking(ranking) => vec![(ranking.source, ranking.filter.as_ref())],
        Body::Pattern(pattern) if ignores_misfits(pattern) => {
            pattern.atoms.iter().map(|atom| (atom.source, atom.condition.as_ref())).collect()
        }
        Body::Pattern(_) | Body::RowPattern(_) | Body::Join(_) => {
            query.sources().into_iter().map(|source| (source, None)).collect()
        }
    }
}

fn ignores_misfits(pattern: &Pattern) -> bool {
    !pattern.links().contains(&Link::Strict) && !matches!(pattern.within, Some(Extent::Events(_)))
}

/// A field and the value that it must have for the condition to hold.
fn required_value(condition: &Expr) -> Option<(u32, &Value)> {
    condition.conjuncts().into_iter().find_map(|conjunct| {
        let Operation::Binary(BinaryOperator::Equal, left, right) = &conjunct.operation else {
            return None;
        };
        match (&left.operation, &right.operation) {
            (Operation::Current(Attribute::Field(field)), Operation::Literal(value)) => {
                Some((*field, value))
            }
            _ => None,
        }
    })
}
