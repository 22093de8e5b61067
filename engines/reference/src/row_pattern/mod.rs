//! `MATCH_RECOGNIZE`. Each partition searches from one start at a time, as its rows come.

mod bindings;
mod partition;
mod program;
mod rows;
mod rules;
mod search;

use std::collections::VecDeque;
use std::rc::Rc;

use cepbench_sdk::Event;
use cepbench_sdk::queries::{Attribute, Query, RowPattern};

use self::partition::{Partition, Shared};
use self::rules::Rules;
use crate::keyed::{Key, KeyOf, Keyed, pop_expired};
use crate::operator::{Operator, Output};

pub struct RowMatcher {
    shared: Shared,
    partitions: Keyed<Partition>,
    /// When the search from each waiting row runs out of time, soonest first.
    deadlines: VecDeque<(i64, Key)>,
}

impl RowMatcher {
    pub fn new(query: &Query, pattern: &RowPattern) -> RowMatcher {
        let shared = Shared { rules: Rules::new(query, pattern), spare: None };
        RowMatcher { shared, partitions: Keyed::default(), deadlines: VecDeque::new() }
    }
}

impl Operator for RowMatcher {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let fields = &self.shared.rules.pattern.partition_by;
        let key: KeyOf<'_> = fields.iter().map(|&it| event.get(Attribute::Field(it))).collect();
        let (kept_key, partition) = self.partitions.get_or_insert(&key, Partition::default);
        partition.rows.push(event);
        partition.run(query, &mut self.shared, Some(event.time_ns()), output);
        if let Some(within_ns) = self.shared.rules.pattern.within
            && partition.is_waiting()
        {
            self.deadlines.push_back((event.time_ns() + within_ns, Rc::clone(kept_key)));
        }
        if partition.is_blank(&self.shared.rules) {
            self.partitions.remove(&key);
        }
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        if query.stop.is_some_and(|stop_ns| stop_ns <= now_ns) {
            return self.finish(query, output);
        }
        while let Some((_, key)) = pop_expired(&mut self.deadlines, |due| due.0 <= now_ns) {
            let Some(partition) = self.partitions.get_mut(&key) else { continue };
            partition.run(query, &mut self.shared, Some(now_ns), output);
            if partition.is_blank(&self.shared.rules) {
                self.partitions.remove(&key);
            }
        }
    }

    fn finish(&mut self, query: &Query, output: &mut Output<'_>) {
        self.deadlines = VecDeque::new();
        for mut partition in std::mem::take(&mut self.partitions).into_values() {
            partition.run(query, &mut self.shared, None, output);
        }
    }
}
