use std::collections::VecDeque;

use cepbench_sdk::queries::{Attribute, Query, RowPattern};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Value, evaluate, holds};

use super::partition::{Partition, Shared};
use super::scope::{MatchScope, RowReader};
use crate::keyed::{Key, KeyOf, Keyed, pop_expired};
use crate::operator::{Operator, Output};

pub struct RowMatcher {
    pattern: RowPattern,
    shared: Shared,
    partitions: Keyed<Partition<Rc<Event>>>,
    /// When the search from each waiting row runs out of time, soonest first.
    deadlines: VecDeque<(i64, Key)>,
}

impl RowMatcher {
    pub fn new(query: &Query, pattern: RowPattern) -> RowMatcher {
        let shared = Shared::new(query, &pattern);
        RowMatcher { pattern, shared, partitions: Keyed::default(), deadlines: VecDeque::new() }
    }
}

/// Reads rows that are events.
struct EventReader<'a>(&'a Query);

impl RowReader for EventReader<'_> {
    type Row = Rc<Event>;

    fn time_ns(&self, row: &Rc<Event>) -> i64 {
        row.time_ns()
    }

    fn get<'a>(&'a self, row: &'a Rc<Event>, attribute: Attribute) -> Value<'a> {
        row.get(attribute)
    }

    fn meets(&self, variable: u32, scope: &MatchScope<'_, Self>) -> bool {
        holds(&self.0.nodes, scope.pattern.variables[variable as usize].condition, scope)
    }
}

/// Gives the result of each match that is decided and passes `WHERE`.
fn search(
    query: &Query,
    shared: &mut Shared,
    partition: &mut Partition<Rc<Event>>,
    now_ns: Option<i64>,
    output: &mut Output<'_>,
) {
    partition.run(query, shared, &EventReader(query), now_ns, &mut |scope| {
        let (pattern, (first, last)) = (scope.pattern, scope.ends());
        let keys = pattern.partition_by.iter().map(|&field| first.get(Attribute::Field(field)));
        let measures = pattern.measures.iter().map(|&it| evaluate(&query.nodes, it, scope));
        let row =
            Event::derived(query.id, last.completes(first.stamp.target), keys.chain(measures));
        if holds(&query.nodes, pattern.filter, &row) {
            output.push(query, row.stamp, &pattern.items, &row);
        }
    });
}

impl Operator for RowMatcher {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let fields = &self.pattern.partition_by;
        let key: KeyOf<'_> = fields.iter().map(|&it| event.get(Attribute::Field(it))).collect();
        let (kept_key, partition) = self.partitions.get_or_insert(&key, Partition::default);
        partition.rows.push(Rc::clone(event));
        search(query, &mut self.shared, partition, Some(event.time_ns()), output);
        if let Some(within_ns) = self.pattern.within
            && partition.rows.start().is_some()
        {
            self.deadlines.push_back((event.time_ns() + within_ns, Rc::clone(kept_key)));
        }
        if partition.is_blank(&self.shared) {
            self.partitions.remove(&key);
        }
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        if query.stop.is_some_and(|stop_ns| stop_ns <= now_ns) {
            return self.finish(query, output);
        }
        while let Some((_, key)) = pop_expired(&mut self.deadlines, |due| due.0 <= now_ns) {
            let Some(partition) = self.partitions.get_mut(&key) else { continue };
            search(query, &mut self.shared, partition, Some(now_ns), output);
            if partition.is_blank(&self.shared) {
                self.partitions.remove(&key);
            }
        }
    }

    fn finish(&mut self, query: &Query, output: &mut Output<'_>) {
        self.deadlines = VecDeque::new();
        for mut partition in std::mem::take(&mut self.partitions).into_values() {
            search(query, &mut self.shared, &mut partition, None, output);
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&(&self.partitions, &self.deadlines));
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        (self.partitions, self.deadlines) = state.take()?;
        Ok(())
    }
}
