//! What all the partitions of a pattern share.

use super::partition::{Attempt, Partition};
use super::trail::{Placed, Reading};
use crate::model::Value;
use crate::oracle::deadlines::last_instant_ns;
use crate::oracle::evaluate::Scope;
use crate::oracle::memory::Account;
use crate::oracle::occurrence::{Causes, Occurrence};
use crate::oracle::operator::{Completion, Output, Step};
use crate::query::{Aggregate, Expr, Extent, Operation, Pattern};

pub struct Plan {
    pub pattern: Pattern,
    pub aggregates: Vec<Aggregate>,
    /// For each atom, the parts of its condition that read only the candidate.
    pub own_conditions: Vec<Vec<Expr>>,
}

impl Plan {
    pub fn new(pattern: &Pattern, aggregates: &[Aggregate]) -> Plan {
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
        Plan { pattern: pattern.clone(), aggregates: aggregates.to_vec(), own_conditions }
    }

    pub fn key(&self, event: &Occurrence) -> Vec<Value> {
        let atom = self.pattern.atoms.iter().find(|atom| atom.source == event.source);
        let fields = &atom.expect("a pattern sees only the streams that it names").partition_by;
        fields.iter().map(|&field| event.values[field as usize].clone()).collect()
    }

    /// The last instant of an attempt that began with this event.
    pub fn last_ns(&self, first: &Placed) -> Option<i64> {
        match self.pattern.within? {
            Extent::DurationNs(within_ns) => Some(last_instant_ns(first.event.time_ns, within_ns)),
            Extent::Events(_) => None,
        }
    }

    pub fn deadline_ns(&self, partition: &Partition) -> Option<i64> {
        self.last_ns(partition.oldest()?)
    }

    pub fn reading<'a>(&'a self, complete: &'a Attempt) -> Reading<'a> {
        Reading { trail: &complete.trail, candidate: None, aggregates: &self.aggregates }
    }

    pub fn report(&self, complete: &Attempt, completion: Completion, out: &mut Output) -> Step {
        let named =
            self.pattern.target.and_then(|atom| complete.trail.events_of(atom).first().copied());
        let target = named.unwrap_or(&complete.first.event).target;
        let causes = |account: &Account| {
            let bindings = complete.trail.bindings();
            Causes::of(bindings.iter().map(|bound| bound.placed.event.clone()), account)
        };
        out.result(completion, target, self.reading(complete).row(&self.pattern.items), causes)
    }
}
