//! Patterns: their partitions, their deadlines, and what happens after a match.

mod partition;
mod trail;
mod turn;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;

use super::Occurrence;
use super::deadlines::{Deadlines, last_instant_ns};
use super::evaluate::Scope;
use super::operator::{Completion, Operator, Output, Step};
use crate::model::Value;
use crate::query::{AfterMatch, Aggregate, Expr, Extent, Operation, Pattern};
use partition::{Attempt, Partition};
use trail::{Placed, Reading};
use turn::Turn;

/// A partition's entry in the table and among the deadlines, and its smallest tree of attempts.
const PARTITION_BYTES: usize = 1_000;

pub struct Matcher {
    plan: Plan,
    /// Only those that have an attempt, or have stopped.
    partitions: HashMap<Vec<Value>, Partition>,
    deadlines: Deadlines,
}

struct Plan {
    pattern: Pattern,
    aggregates: Vec<Aggregate>,
    /// For each atom, the parts of its condition that read only the candidate.
    own_conditions: Vec<Vec<Expr>>,
}

impl Matcher {
    pub fn new(pattern: &Pattern, aggregates: &[Aggregate]) -> Matcher {
        let reads_attempt = |part: &Expr| {
            matches!(
                part.operation,
                Operation::Bound { .. } | Operation::Previous(_) | Operation::Aggregate(_)
            )
        };
        let own_conditions = pattern.atoms.iter().map(|atom| {
            let conjuncts = atom.condition.iter().flat_map(Expr::conjuncts);
            conjuncts.filter(|conjunct| !conjunct.parts().any(reads_attempt)).cloned().collect()
        });
        let own_conditions = own_conditions.collect();
        let plan =
            Plan { pattern: pattern.clone(), aggregates: aggregates.to_vec(), own_conditions };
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

impl Plan {
    fn key(&self, event: &Occurrence) -> Vec<Value> {
        let atom = self.pattern.atoms.iter().find(|atom| atom.source == event.source);
        let fields = &atom.expect("a pattern sees only the streams that it names").partition_by;
        fields.iter().map(|&field| event.values[field as usize].clone()).collect()
    }

    /// The last instant of an attempt that began with this event.
    fn last_ns(&self, first: &Placed) -> Option<i64> {
        match self.pattern.within? {
            Extent::DurationNs(within_ns) => Some(last_instant_ns(first.event.time_ns, within_ns)),
            Extent::Events(_) => None,
        }
    }

    fn deadline_ns(&self, partition: &Partition) -> Option<i64> {
        self.last_ns(partition.oldest()?)
    }

    fn reading<'a>(&'a self, complete: &'a Attempt) -> Reading<'a> {
        Reading { trail: &complete.trail, candidate: None, aggregates: &self.aggregates }
    }

    fn report(&self, complete: &Attempt, completion: Completion, out: &mut Output) -> Step {
        let named =
            self.pattern.target.and_then(|atom| complete.trail.events_of(atom).first().copied());
        let target = named.unwrap_or(&complete.first.event).target;
        let causes =
            || complete.trail.bindings().iter().map(|bound| bound.placed.event.clone()).collect();
        out.result(
            completion,
            target,
            self.reading(complete).values_of(&self.pattern.items),
            causes,
        )
    }
}
