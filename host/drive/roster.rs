//! When the host adds and removes each query.

use std::collections::VecDeque;

use crate::query::{Network, Source};

/// Queries that are still to be added or removed, each with the event time at which it is.
#[derive(Clone)]
pub(super) struct Roster {
    additions: VecDeque<(i128, u32)>,
    removals: VecDeque<(i128, u32)>,
    changes: Vec<Change>,
}

/// A call that a new instance must get again, to have the same queries.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Add(u32),
    Start,
    Remove(u32),
}

impl Roster {
    /// Only the queries that are there from the start are due by this time.
    pub const START: i128 = i128::MIN;

    pub fn new(network: &Network, earliest_ns: i64) -> Roster {
        let absolute = |offset_ns: i64| i128::from(earliest_ns) + i128::from(offset_ns);
        let queries = &network.queries;
        let mut add_ns: Vec<i128> =
            queries.iter().map(|query| query.start_ns.map_or(Roster::START, absolute)).collect();
        let mut last_reader_ns = vec![Roster::START; queries.len()];
        // A query has to be there whenever one that reads it is added.
        for (reader, query) in queries.iter().enumerate().rev() {
            for source in query.sources() {
                if let Source::Derived(feeder) = source {
                    let feeder = feeder as usize;
                    add_ns[feeder] = add_ns[feeder].min(add_ns[reader]);
                    last_reader_ns[feeder] = last_reader_ns[feeder].max(add_ns[reader]);
                }
            }
        }
        let removals = queries.iter().enumerate().filter_map(|(id, query)| {
            let spans_end_ns = absolute(query.stop_ns?) + i128::from(query.reach_ns());
            Some((spans_end_ns.max(last_reader_ns[id]).max(add_ns[id]), id as u32))
        });
        let additions = sorted(add_ns.iter().copied().zip(0..));
        Roster { removals: sorted(removals), additions, changes: Vec::new() }
    }

    /// The next query to add before an event or a watermark of this time arrives.
    pub fn next_addition(&mut self, time_ns: i128) -> Option<u32> {
        let (_, id) = self.additions.pop_front_if(|(at_ns, _)| *at_ns <= time_ns)?;
        self.changes.push(Change::Add(id));
        Some(id)
    }

    /// The next query to remove once this watermark has arrived.
    pub fn next_removal(&mut self, watermark_ns: i128) -> Option<u32> {
        let (_, id) = self.removals.pop_front_if(|(at_ns, _)| *at_ns <= watermark_ns)?;
        self.changes.push(Change::Remove(id));
        Some(id)
    }

    /// Follows the queries that are there from the start.
    pub fn note_start(&mut self) {
        self.changes.push(Change::Start);
    }

    /// So far, in order.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }
}

fn sorted(entries: impl Iterator<Item = (i128, u32)>) -> VecDeque<(i128, u32)> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable();
    entries.into()
}
