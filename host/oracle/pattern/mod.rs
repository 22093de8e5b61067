//! Patterns: their partitions, their deadlines, and what happens after a match.

mod partition;
mod plan;
mod trail;
mod turn;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;

use super::deadlines::Deadlines;
use super::evaluate::Scope;
use super::occurrence::Occurrence;
use super::operator::{Completion, Operator, Output, Step};
use crate::model::Value;
use crate::query::{AfterMatch, Aggregate, Pattern};
use partition::{Attempt, Partition};
use plan::Plan;
use trail::Placed;
use turn::Turn;

/// A partition's entry in the table and among the deadlines, and its smallest tree of attempts.
const PARTITION_BYTES: usize = 1_000;

pub struct Matcher {
    plan: Plan,
    /// Only those that have an attempt, or have stopped.
    partitions: HashMap<Vec<Value>, Partition>,
    deadlines: Deadlines,
}

impl Matcher {
    pub fn new(pattern: &Pattern, aggregates: &[Aggregate]) -> Matcher {
        let plan = Plan::new(pattern, aggregates);
        Matcher { plan, partitions: HashMap::default(), deadlines: Deadlines::default() }
    }
}

impl Operator for Matcher {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Matcher { plan, partitions, deadlines } = self;
        let key = plan.key(event);
        let partition = match partitions.entry(key.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Partition::new(out.account.charge(PARTITION_BYTES)?))
            }
        };
        if partition.stopped {
            return Ok(());
        }
        let deadline_ns = plan.deadline_ns(partition);
        partition.events_seen += 1;
        let placed = Placed { event: event.clone(), place: partition.events_seen };
        let mut matches = Turn::new(plan, placed, out.account).take(partition)?;
        matches.retain(|each| plan.reading(each).passes(&plan.pattern.filter));
        if let Some(clause) = plan.pattern.after_match
            && !matches.is_empty()
        {
            after_match(clause, &mut matches, partition);
        }
        deadlines.change(&key, deadline_ns, plan.deadline_ns(partition));
        if partition.oldest().is_none() && !partition.stopped {
            partitions.remove(&key);
        }
        matches.iter().try_for_each(|each| plan.report(each, Completion::Event(event), out))
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.deadlines.next_ns()
    }

    /// Rule 1, for a duration.
    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        let Matcher { plan, partitions, deadlines } = self;
        while let Some(key) = deadlines.take_due(last_ns) {
            let partition = partitions.get_mut(&key).expect("a deadline has its partition");
            for (position, attempt) in
                partition.expire(|first| plan.last_ns(first) == Some(last_ns))
            {
                let is_match = position.step == plan.pattern.steps.len();
                if is_match && plan.reading(&attempt).passes(&plan.pattern.filter) {
                    plan.report(&attempt, Completion::Clock { last_ns }, out)?;
                }
            }
            deadlines.change(&key, None, plan.deadline_ns(partition));
            if partition.oldest().is_none() {
                partitions.remove(&key);
            }
        }
        Ok(())
    }
}

/// Leaves the matches to emit, and ends the attempts that the clause ends.
fn after_match(clause: AfterMatch, matches: &mut Vec<Attempt>, partition: &mut Partition) {
    if clause != AfterMatch::Consume {
        matches.sort_by_cached_key(|each| {
            each.trail
                .bindings()
                .iter()
                .map(|bound| (bound.placed.place, bound.atom))
                .collect::<Vec<_>>()
        });
    }
    match clause {
        AfterMatch::Consume => partition.attempts.clear(),
        AfterMatch::Skip | AfterMatch::Stop => {
            matches.truncate(1);
            partition.attempts.clear();
            partition.stopped = clause == AfterMatch::Stop;
        }
        AfterMatch::Once => {
            let mut firsts = BTreeSet::new();
            matches.retain(|each| firsts.insert(each.first.place));
            partition.end_if(|attempt| firsts.contains(&attempt.first.place));
        }
    }
}
