//! All the filters on one table, answered together, at a cost that follows the rows that match.
//!
//! Equalities are found by hash, then one interval by search, and what is left of a filter is
//! tested only on the rows that got that far.

mod buckets;
mod condition;
mod intervals;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::buckets::{Bucket, Signature};
pub use self::condition::Condition;
use crate::column::select::{drop_nulls, narrow};
use crate::column::{flags, ints};
use crate::expr::{Evaluator, Graph, Id};

/// Equal conditions have the same id, and no id is used twice.
pub type FilterId = usize;

#[derive(Default)]
pub struct Index {
    ids: BTreeMap<Rc<Condition>, FilterId>,
    filters: Vec<Filter>,
    signatures: BTreeMap<Vec<Id>, Signature>,
    unkeyed: Bucket,
    matches: Matches,
    /// 0, 1, 2 and so on.
    all: Vec<u32>,
}

struct Filter {
    condition: Rc<Condition>,
    users: usize,
}

/// The rows that each filter has in this batch.
#[derive(Default)]
struct Matches {
    selections: Vec<Vec<u32>>,
    /// The filters that were given any.
    touched: Vec<FilterId>,
    spare: Vec<u32>,
}

impl Matches {
    #[inline]
    fn push(&mut self, filter: FilterId, row: u32) {
        let selection = &mut self.selections[filter];
        if selection.is_empty() {
            self.touched.push(filter);
        }
        selection.push(row);
    }

    /// Gives a filter the rows that `select` puts in place of a list, and says how many.
    #[inline]
    fn add(&mut self, filter: FilterId, select: impl FnOnce(&mut Vec<u32>)) -> usize {
        select(&mut self.spare);
        let selection = &mut self.selections[filter];
        if selection.is_empty() && !self.spare.is_empty() {
            self.touched.push(filter);
        }
        selection.extend_from_slice(&self.spare);
        self.spare.len()
    }
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Each call needs a [`Index::release`].
    pub fn add(&mut self, graph: &Graph, condition: Condition) -> FilterId {
        if let Some(&filter) = self.ids.get(&condition) {
            self.filters[filter].users += 1;
            return filter;
        }
        let (filter, condition) = (self.filters.len(), Rc::new(condition));
        if condition.keys.is_empty() {
            self.unkeyed.add(&condition, filter);
        } else {
            let exprs = condition.keys.keys().copied().collect();
            let signature = self.signatures.entry(exprs).or_default();
            signature.filters += 1;
            signature.buckets_of(graph, &condition, |bucket| bucket.add(&condition, filter));
        }
        self.ids.insert(Rc::clone(&condition), filter);
        self.filters.push(Filter { condition, users: 1 });
        self.matches.selections.push(Vec::new());
        filter
    }

    pub fn release(&mut self, graph: &Graph, filter: FilterId) {
        self.filters[filter].users -= 1;
        if self.filters[filter].users > 0 {
            return;
        }
        let condition = std::mem::take(&mut self.filters[filter].condition);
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
        for filter in matches.touched.drain(..) {
            matches.selections[filter].clear();
        }
        self.all.extend(self.all.len() as u32..values.rows() as u32);
        let all = &self.all[..values.rows()];
        if !self.unkeyed.is_empty() {
            self.unkeyed.run(values, all, matches);
        }
        for (exprs, signature) in &mut self.signatures {
            signature.run(exprs, values, all, matches);
        }
        matches.touched.retain(|&filter| {
            let selection = &mut matches.selections[filter];
            refine(&self.filters[filter].condition, values, selection);
            !selection.is_empty()
        });
    }

    /// The filters that some row passed.
    pub fn matched(&self) -> &[FilterId] {
        &self.matches.touched
    }

    pub fn selection(&self, filter: FilterId) -> &[u32] {
        &self.matches.selections[filter]
    }
}

/// Applies the parts of a condition that finding it did not.
fn refine(condition: &Condition, values: &Evaluator<'_>, selection: &mut Vec<u32>) {
    if condition.keys.values().any(|values| values.len() > 1) {
        // The rows came key by key.
        selection.sort();
    }
    for &(expr, interval) in condition.intervals.iter().skip(1) {
        let operand = values.whole(expr);
        let column = operand.view();
        let numbers = ints(&column);
        narrow(selection, |_, row| interval.contains(numbers[row]));
        drop_nulls(selection, &column);
    }
    for &part in &condition.others {
        if selection.is_empty() {
            return;
        }
        let operand = values.at(part, selection);
        let column = operand.view();
        let flags = flags(&column);
        narrow(selection, |place, _| (flags[place] != 0) & !column.is_null(place));
    }
}
