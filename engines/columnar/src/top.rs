//! `ORDER BY .. LIMIT` over rows whose times tell their windows apart.

use std::cmp::Ordering;

use cepbench_sdk::Column;
use reference::keep_best;

use crate::column::compare_rows;
use crate::dictionary::Dictionary;
use crate::expr::{Evaluator, Id, Operand};
use crate::keys::Keys;

#[derive(PartialEq)]
pub struct Top {
    /// Each with whether it is descending.
    pub order_by: Vec<(Id, bool)>,
    /// The groups' keys. What they leave tied goes to the earlier row.
    pub tie_breakers: Vec<Id>,
    pub by: Vec<Id>,
    pub limit: u64,
    pub with_ties: bool,
}

impl Top {
    /// Those of the selected rows that give a result, and the row number of each of the frame's rows.
    pub fn rank(&self, values: &Evaluator<'_>, selection: &[u32]) -> (Vec<u32>, Vec<u64>) {
        let sort_keys: Vec<Operand<'_>> =
            self.order_by.iter().map(|&(id, _)| values.at(id, selection)).collect();
        let sort_keys: Vec<(Column<'_>, bool)> =
            sort_keys.iter().zip(&self.order_by).map(|(key, it)| (key.view(), it.1)).collect();
        let tie_breakers: Vec<Operand<'_>> =
            self.tie_breakers.iter().map(|&id| values.at(id, selection)).collect();
        let tie_breakers: Vec<Column<'_>> = tie_breakers.iter().map(Operand::view).collect();
        let by_sort_keys = |a, b| {
            first_difference(sort_keys.iter().map(|(key, it)| compare_for_top(key, *it, a, b)))
        };
        let break_tie = |a, b| {
            first_difference(tie_breakers.iter().map(|key| compare_rows(key, a, b))).then(a.cmp(&b))
        };

        let mut lists = Vec::new();
        Dictionary::default().insert(&Keys::at(values, &self.by, selection), &mut lists);
        let time_ns = |place: usize| values.frame.times_ns[selection[place] as usize];
        let mut places: Vec<usize> = (0..selection.len()).collect();
        let mut winners = Vec::new();
        let mut row_numbers = vec![0; values.rows()];
        for window in places.chunk_by_mut(|&a, &b| time_ns(a) == time_ns(b)) {
            window.sort_unstable_by_key(|&place| lists[place]);
            for list in window.chunk_by_mut(|&a, &b| lists[a] == lists[b]) {
                let best = keep_best(list, self.limit, self.with_ties, by_sort_keys, break_tie);
                for (&place, row_number) in best.iter().zip(1..) {
                    winners.push(selection[place]);
                    row_numbers[selection[place] as usize] = row_number;
                }
            }
        }
        winners.sort_unstable();
        (winners, row_numbers)
    }
}

#[inline]
fn first_difference(mut orderings: impl Iterator<Item = Ordering>) -> Ordering {
    orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}

/// Null is last in either direction.
#[inline]
fn compare_for_top(column: &Column<'_>, is_descending: bool, a: usize, b: usize) -> Ordering {
    let ascending = compare_rows(column, a, b);
    let has_null = column.is_null(a) || column.is_null(b);
    if is_descending || has_null { ascending.reverse() } else { ascending }
}
