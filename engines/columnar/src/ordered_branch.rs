use cepbench_sdk::queries::{Branch, Query};
use reference::expression::conjuncts;

use crate::archive::Archive;
use crate::expr::{Evaluator, Id};
use crate::feeds::{Feed, Feeds, Inputs};
use crate::keys::Dictionary;
use crate::keys::Keys;
use crate::selects::write_results;
use crate::sink::Sink;

/// A branch of a select that waits for the watermark: one with a `THROTTLE`, or one of a `UNION ALL`
/// in which the order matters to another branch.
pub struct OrderedBranch {
    query: u32,
    emits: bool,
    feed: Feed,
    items: Vec<Id>,
    throttle_ns: Option<i64>,
    keys: Dictionary,
    /// By key number, the time from which the key gives a result again.
    free_from_ns: Vec<i64>,
}

impl OrderedBranch {
    pub fn new(feeds: &mut Feeds, query: &Query, branch: &Branch) -> OrderedBranch {
        let stream = feeds.stream(branch.source);
        let throttle = branch.throttle.as_ref();
        let key = throttle.map_or(Vec::new(), |throttle| feeds.exprs(stream, query, &throttle.by));
        OrderedBranch {
            query: query.id,
            emits: query.emit,
            feed: feeds.add(stream, query, &conjuncts(&query.nodes, branch.filter), key),
            items: feeds.exprs(stream, query, &branch.items),
            throttle_ns: throttle.map(|throttle| throttle.duration),
            keys: Dictionary::default(),
            free_from_ns: Vec::new(),
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.keys.archive(archive);
        archive.keep(&mut self.free_from_ns);
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        let Some((input, selection)) = inputs.of(&self.feed) else { return };
        let passing = match self.throttle_ns {
            Some(throttle_ns) => &self.unsuppressed(&input.values, selection, throttle_ns),
            None => selection,
        };
        if !passing.is_empty() {
            let own: &[u32] = &[self.query];
            let queries = if self.emits { (own, &[][..]) } else { (&[][..], own) };
            write_results(&input.values, passing, &self.items, queries, sink);
        }
        self.keys.sweep(|key| self.free_from_ns[key] <= inputs.watermark_ns);
    }

    /// Those of the rows that `THROTTLE` lets through.
    fn unsuppressed(&mut self, values: &Evaluator<'_>, rows: &[u32], throttle_ns: i64) -> Vec<u32> {
        let mut numbers = Vec::new();
        self.keys.insert(&Keys::at(values, &self.feed.key, rows), &mut numbers);
        self.free_from_ns.resize(self.keys.bound(), i64::MIN);
        let mut passing = Vec::new();
        for (&row, key) in rows.iter().zip(numbers) {
            let time_ns = values.frame.times_ns[row as usize];
            let free_from_ns = &mut self.free_from_ns[key as usize];
            if time_ns >= *free_from_ns {
                *free_from_ns = time_ns + throttle_ns;
                passing.push(row);
            }
        }
        passing
    }
}
