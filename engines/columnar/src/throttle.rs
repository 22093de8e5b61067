use cepbench_sdk::queries::{self, Branch, Query};
use reference::expression::conjuncts;

use crate::dictionary::Dictionary;
use crate::expr::Id;
use crate::feeds::{Feed, Feeds, Inputs};
use crate::keys::Keys;
use crate::selects::write_results;
use crate::sink::Sink;

/// One branch of a select that has a `THROTTLE`.
pub struct Throttle {
    query: u32,
    emits: bool,
    feed: Feed,
    items: Vec<Id>,
    duration_ns: i64,
    keys: Dictionary,
    /// By key number, the time from which the key gives a result again.
    free_from_ns: Vec<i64>,
}

impl Throttle {
    pub fn new(
        feeds: &mut Feeds,
        query: &Query,
        branch: &Branch,
        throttle: &queries::Throttle,
    ) -> Throttle {
        let stream = feeds.stream(branch.source);
        let key = feeds.exprs(stream, query, &throttle.by);
        Throttle {
            query: query.id,
            emits: query.emit,
            feed: feeds.add(stream, query, &conjuncts(&query.nodes, branch.filter), key),
            items: feeds.exprs(stream, query, &branch.items),
            duration_ns: throttle.duration,
            keys: Dictionary::default(),
            free_from_ns: Vec::new(),
        }
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        let Some((input, selection)) = inputs.of(&self.feed) else { return };
        let mut numbers = Vec::new();
        self.keys.insert(&Keys::at(&input.values, &self.feed.key, selection), &mut numbers);
        self.free_from_ns.resize(self.keys.bound(), i64::MIN);
        let mut passing = Vec::new();
        for (&row, key) in selection.iter().zip(numbers) {
            let time_ns = input.values.frame.times_ns[row as usize];
            let free_from_ns = &mut self.free_from_ns[key as usize];
            if time_ns >= *free_from_ns {
                *free_from_ns = time_ns + self.duration_ns;
                passing.push(row);
            }
        }
        if !passing.is_empty() {
            let own: &[u32] = &[self.query];
            let queries = if self.emits { (own, &[][..]) } else { (&[][..], own) };
            write_results(&input.values, &passing, &self.items, queries, sink);
        }
        self.keys.sweep(|key| self.free_from_ns[key] <= inputs.watermark_ns);
    }
}
