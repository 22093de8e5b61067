//! `ORDER BY .. LIMIT` over rows whose times tell their windows apart.

use std::cmp::Ordering;

use cepbench_sdk::{Column, Values};
use reference::keep_best;

use crate::column::select::append_if;
use crate::column::{compare_rows, length, ordinal};
use crate::expr::{Evaluator, Id, Operand};
use crate::index::Grouping;
use crate::keys::Dictionary;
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

        let (first_key, is_descending) = &sort_keys[0];
        let leads = leads(first_key, *is_descending);
        let by_sort_keys =
            |a: usize, b: usize| leads[a].cmp(&leads[b]).then_with(|| by_sort_keys(a, b));
        let time_ns = |place: usize| values.frame.times_ns[selection[place] as usize];
        let mut row_numbers = vec![0; values.rows()];
        let (mut finalists, mut spare) = (Vec::new(), Vec::new());
        self.for_each_list(values, selection, |places| {
            for list in places.chunk_by(|&a, &b| time_ns(a as usize) == time_ns(b as usize)) {
                // Most rows lose by their leads alone, which are quick to compare.
                let cutoff =
                    self.cutoff(list.iter().map(|&place| leads[place as usize]), &mut spare);
                finalists.clear();
                let places = list.iter().map(|&place| place as usize);
                finalists.extend(places.filter(|&place| leads[place] <= cutoff));
                let best = match finalists.len() {
                    1 => &finalists[..],
                    _ => keep_best(
                        &mut finalists,
                        self.limit,
                        self.with_ties,
                        by_sort_keys,
                        break_tie,
                    ),
                };
                for (&place, row_number) in best.iter().zip(1..) {
                    row_numbers[selection[place] as usize] = row_number;
                }
            }
        });
        let mut winners = Vec::new();
        append_if(&mut winners, selection, |row| row_numbers[row] != 0);
        (winners, row_numbers)
    }

    /// Gives `visit` the rising places in the selection of the rows of each `BY` key.
    fn for_each_list(
        &self,
        values: &Evaluator<'_>,
        selection: &[u32],
        mut visit: impl FnMut(&[u32]),
    ) {
        let places: Vec<u32> = (0..selection.len() as u32).collect();
        if self.by.is_empty() {
            return visit(&places);
        }
        let (mut dictionary, mut lists) = (Dictionary::default(), Vec::new());
        dictionary.insert(&Keys::at(values, &self.by, selection), &mut lists);
        Grouping::default().run(&lists, dictionary.bound(), &places, |_, places| visit(places));
    }

    /// The greatest lead that a winner of one list can have.
    fn cutoff(&self, leads: impl ExactSizeIterator<Item = i64>, spare: &mut Vec<i64>) -> i64 {
        if leads.len() as u64 <= self.limit {
            return i64::MAX;
        }
        if self.limit == 1 {
            return leads.fold(i64::MAX, i64::min);
        }
        spare.clear();
        spare.extend(leads);
        *spare.select_nth_unstable(self.limit as usize - 1).1
    }
}

/// For each row a *lead*: an int that is less than another only if its row sorts first by this key.
fn leads(column: &Column<'_>, is_descending: bool) -> Vec<i64> {
    let flip = -i64::from(is_descending);
    let mut leads: Vec<i64> = match column.values {
        Values::Int(numbers) => numbers.iter().map(|number| number ^ flip).collect(),
        Values::Float(numbers) => numbers.iter().map(|&number| ordinal(number) ^ flip).collect(),
        Values::Text(_) | Values::Boolean(_) => vec![0; length(column)],
    };
    if column.validity.is_some() {
        (0..leads.len()).filter(|&row| column.is_null(row)).for_each(|row| leads[row] = i64::MAX);
    }
    leads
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
