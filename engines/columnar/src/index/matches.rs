use std::rc::Rc;

use super::condition::{Condition, FilterId};
use crate::column::select::{drop_nulls, narrow, narrow_by_flags};
use crate::column::{flags, ints};
use crate::expr::Evaluator;

/// The rows that each filter has in this batch.
#[derive(Default)]
pub struct Matches {
    /// These three are by filter. The last is apart from the first, to stay in the cache.
    pub conditions: Vec<Rc<Condition>>,
    pub selections: Vec<Vec<u32>>,
    needs_refining: Vec<bool>,
    /// The filters that have rows, and those of them whose rows are not yet sorted and refined.
    pub touched: Vec<FilterId>,
    unfinished: Vec<FilterId>,
    spare: Vec<u32>,
}

impl Matches {
    pub fn add_filter(&mut self, condition: Rc<Condition>) {
        let is_found_whole = condition.intervals.len() <= 1 && condition.others.is_empty();
        self.needs_refining.push(!is_found_whole || condition.has_many_keys());
        self.conditions.push(condition);
        self.selections.push(Vec::new());
    }

    pub fn clear(&mut self) {
        for filter in self.touched.drain(..) {
            self.selections[filter].clear();
        }
    }

    /// Gives a filter a row that has its key and is in its first interval.
    #[inline]
    pub fn push(&mut self, filter: FilterId, row: u32) {
        let selection = &mut self.selections[filter];
        if selection.is_empty() {
            self.touched.push(filter);
            self.unfinished.extend(self.needs_refining[filter].then_some(filter));
        }
        selection.push(row);
    }

    /// As [`Matches::push`] for the rows that `select` puts in an empty list, and says how many.
    /// They are refined at once where they can be, so that only rows that pass take memory.
    #[inline]
    pub fn add(
        &mut self,
        filter: FilterId,
        values: &Evaluator<'_>,
        select: impl FnOnce(&mut Vec<u32>),
    ) -> usize {
        self.spare.clear();
        select(&mut self.spare);
        let found = self.spare.len();
        let comes_in_pieces =
            self.needs_refining[filter] && self.conditions[filter].has_many_keys();
        if self.needs_refining[filter] && !comes_in_pieces {
            refine(&self.conditions[filter], values, &mut self.spare);
        }
        let selection = &mut self.selections[filter];
        if selection.is_empty() && !self.spare.is_empty() {
            self.touched.push(filter);
            self.unfinished.extend(comes_in_pieces.then_some(filter));
        }
        selection.extend_from_slice(&self.spare);
        found
    }

    pub fn finish(&mut self, values: &Evaluator<'_>) {
        if self.unfinished.is_empty() {
            return;
        }
        for filter in self.unfinished.drain(..) {
            self.selections[filter].sort();
            refine(&self.conditions[filter], values, &mut self.selections[filter]);
        }
        self.touched.retain(|&filter| !self.selections[filter].is_empty());
    }
}

/// Applies the parts of a condition that finding it did not.
fn refine(condition: &Condition, values: &Evaluator<'_>, selection: &mut Vec<u32>) {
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
        match column.validity {
            None => narrow_by_flags(selection, flags),
            Some(_) => narrow(selection, |place, _| (flags[place] != 0) & !column.is_null(place)),
        }
    }
}
