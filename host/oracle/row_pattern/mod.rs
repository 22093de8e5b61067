//! Row patterns: their partitions, their deadlines, and the results of their matches.

mod plan;
mod program;
mod search;
mod trail;

use std::rc::Rc;

use foldhash::HashMap;

use super::deadlines::Deadlines;
use super::evaluate::{Leaf, Row, Scope};
use super::memory::Account;
use super::occurrence::{Causes, Occurrence};
use super::operator::{Completion, Operator, Output, Step};
use super::rounding::Estimate;
use crate::model::Value;
use crate::query::{Aggregate, Attribute, Operation, RowPattern};
use plan::Plan;
use search::Search;
use trail::{Reading, Trail};

pub struct Matcher {
    plan: Plan,
    /// Only those that have something to remember.
    partitions: HashMap<Vec<Value>, Search>,
    deadlines: Deadlines,
}

impl Matcher {
    pub fn new(pattern: &RowPattern, aggregates: &[Aggregate]) -> Matcher {
        let plan = Plan::new(pattern, aggregates);
        Matcher { plan, partitions: HashMap::default(), deadlines: Deadlines::default() }
    }

    /// Gives a partition's matches as far as they are decided, when no more rows will come with
    /// times up to `closed_ns`. `deadline_ns` is the deadline that the partition now has.
    fn advance(
        &mut self,
        key: &[Value],
        deadline_ns: Option<i64>,
        closed_ns: Option<i64>,
        out: &mut Output,
    ) -> Step {
        let Matcher { plan, partitions, deadlines } = self;
        let search = partitions.get_mut(key).expect("the partition has a row or a deadline");
        while let Some(trail) = search.next_match(plan, closed_ns)? {
            report(plan, trail, out)?;
            search.resume_after_match(plan);
        }
        deadlines.change(key, deadline_ns, search.deadline_ns(plan));
        if search.is_forgettable(plan) {
            partitions.remove(key);
        }
        Ok(())
    }
}

impl Operator for Matcher {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let fields = &self.plan.pattern.partition_by;
        let key: Vec<Value> =
            fields.iter().map(|&field| event.values[field as usize].clone()).collect();
        let search = self
            .partitions
            .entry(key.clone())
            .or_insert_with(|| Search::new(&self.plan, out.account));
        let deadline_ns = search.deadline_ns(&self.plan);
        search.push_row(event);
        self.advance(&key, deadline_ns, None, out)
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.deadlines.next_ns()
    }

    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        while let Some(key) = self.deadlines.take_due(last_ns) {
            self.advance(&key, None, Some(last_ns), out)?;
        }
        Ok(())
    }
}

/// A match as `SELECT` and `WHERE` read it.
struct Columns {
    row: Row,
    time_ns: i64,
}

impl Scope for Columns {
    fn read(&self, leaf: &Operation) -> Leaf<'_> {
        match *leaf {
            Operation::Current(Attribute::Field(place)) => Leaf::Computed(Estimate {
                value: self.row.values[place as usize].clone(),
                error: self.row.errors.get(place as usize).copied().unwrap_or(0.0),
            }),
            Operation::Current(Attribute::Time) => Leaf::int(self.time_ns),
            _ => unreachable!("the checker allows no {leaf:?} over a match"),
        }
    }
}

/// Gives a match's result, if it passes `WHERE`.
fn report(plan: &Plan, trail: &Trail, out: &mut Output) -> Step {
    let (first, last) = (trail.row(trail.start()), trail.row(trail.end() - 1));
    let columns =
        Columns { row: Reading { plan, trail }.row(&plan.columns), time_ns: last.time_ns };
    if !columns.passes(&plan.pattern.filter) {
        return Ok(());
    }
    let rows = (trail.start()..trail.end()).map(|place| trail.row(place).clone());
    let causes = |account: &Account| Causes::of(rows, account);
    out.result(Completion::Event(last), first.target, columns.row(&plan.pattern.items), causes)
}
