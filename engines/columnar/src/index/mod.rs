//! All the filters on one table, answered together, at a cost that follows the rows that match.
//!
//! Equalities are found by hash, then one interval by search, and what is left of a filter is
//! tested only on the rows that got that far.

mod buckets;
mod condition;
mod grouping;
mod intervals;
mod matches;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::buckets::{Bucket, Signature};
pub use self::condition::{Condition, FilterId};
pub use self::grouping::Grouping;
use self::matches::Matches;
use crate::expr::{Evaluator, Graph, Id};

#[derive(Default)]
pub struct Index {
    ids: BTreeMap<Rc<Condition>, FilterId>,
    /// By filter, how many queries have it.
    users: Vec<usize>,
    signatures: BTreeMap<Vec<Id>, Signature>,
    unkeyed: Bucket,
    matches: Matches,
    /// 0, 1, 2 and so on.
    all: Vec<u32>,
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Each call needs a [`Index::release`].
    pub fn add(&mut self, graph: &Graph, condition: Condition) -> FilterId {
        if let Some(&filter) = self.ids.get(&condition) {
            self.users[filter] += 1;
            return filter;
        }
        let (filter, condition) = (self.users.len(), Rc::new(condition));
        if condition.keys.is_empty() {
            self.unkeyed.add(&condition, filter);
        } else {
            let exprs = condition.keys.keys().copied().collect();
            let signature = self.signatures.entry(exprs).or_default();
            signature.filters += 1;
            signature.buckets_of(graph, &condition, |bucket| bucket.add(&condition, filter));
        }
        self.ids.insert(Rc::clone(&condition), filter);
        self.users.push(1);
        self.matches.add_filter(condition);
        filter
    }

    pub fn release(&mut self, graph: &Graph, filter: FilterId) {
        self.users[filter] -= 1;
        if self.users[filter] > 0 {
            return;
        }
        let condition = std::mem::take(&mut self.matches.conditions[filter]);
        self.ids.remove(&condition);
        self.matches.selections[filter] = Vec::new();
        let exprs: Vec<Id> = condition.keys.keys().copied().collect();
        match self.signatures.get_mut(&exprs) {
            None => self.unkeyed.remove(filter),
            Some(signature) if signature.filters > 1 => {
                signature.filters -= 1;
                signature.buckets_of(graph, &condition, |bucket| bucket.remove(filter));
            }
            Some(_) => drop(self.signatures.remove(&exprs)),
        }
    }

    pub fn run(&mut self, values: &Evaluator<'_>) {
        let matches = &mut self.matches;
        matches.clear();
        self.all.extend(self.all.len() as u32..values.rows() as u32);
        let all = &self.all[..values.rows()];
        if !self.unkeyed.is_empty() {
            self.unkeyed.run(values, all, matches);
        }
        for (exprs, signature) in &mut self.signatures {
            signature.run(exprs, values, all, matches);
        }
        matches.finish(values);
    }

    /// The selection of all of so many rows, which the last run had.
    pub fn all(&self, rows: usize) -> &[u32] {
        &self.all[..rows]
    }

    /// The filters that some row passed.
    pub fn matched(&self) -> &[FilterId] {
        &self.matches.touched
    }

    pub fn selection(&self, filter: FilterId) -> &[u32] {
        &self.matches.selections[filter]
    }
}
