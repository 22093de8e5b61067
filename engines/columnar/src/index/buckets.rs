use std::rc::Rc;

use super::intervals::Intervals;
use super::{Condition, FilterId, Matches};
use crate::column::Vector;
use crate::column::select::narrow;
use crate::dictionary::{Dictionary, UNKNOWN};
use crate::expr::{Evaluator, Graph, Id, Operand};
use crate::keys::Keys;

/// The filters that ask for one key, or those that ask for none.
#[derive(Default)]
pub struct Bucket {
    /// Those without an interval.
    plain: Vec<FilterId>,
    bounded: Vec<Intervals>,
}

impl Bucket {
    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.bounded.is_empty()
    }

    pub fn add(&mut self, condition: &Condition, filter: FilterId) {
        let Some(&(expr, interval)) = condition.intervals.first() else {
            return self.plain.push(filter);
        };
        let place = self.bounded.iter().position(|intervals| intervals.expr == expr);
        let place = place.unwrap_or_else(|| {
            self.bounded.push(Intervals::new(expr));
            self.bounded.len() - 1
        });
        self.bounded[place].add(interval, filter);
    }

    pub fn remove(&mut self, filter: FilterId) {
        self.plain.retain(|&other| other != filter);
        self.bounded.retain_mut(|intervals| {
            intervals.remove(filter);
            !intervals.is_empty()
        });
    }

    pub fn run(&mut self, values: &Evaluator<'_>, selection: &[u32], matches: &mut Matches) {
        for &filter in &self.plain {
            matches.add(filter, |rows| selection.clone_into(rows));
        }
        for intervals in &mut self.bounded {
            intervals.run(values, selection, matches);
        }
    }
}

/// The filters whose equalities test the same expressions. One probe for each row serves them all.
#[derive(Default)]
pub struct Signature {
    pub filters: usize,
    dictionary: Dictionary,
    /// By key number.
    buckets: Vec<Bucket>,
    selections: Vec<Vec<u32>>,
    /// Scratch: each row's key number, the rows with a known key, and the keys that have rows.
    numbers: Vec<u32>,
    known: Vec<u32>,
    seen: Vec<u32>,
}

impl Signature {
    /// Visits the bucket of each key that the condition allows.
    pub fn buckets_of(
        &mut self,
        graph: &Graph,
        condition: &Condition,
        visit: impl Fn(&mut Bucket),
    ) {
        let count = condition.keys.values().map(Vec::len).product();
        let parts = condition.keys.iter().map(|(&id, values)| {
            let values = values.iter().cycle().take(count).map(|value| value.borrowed());
            Operand::Computed(Rc::new(Vector::of_values(graph.value_type(id), values)))
        });
        self.dictionary.insert(&Keys::new(parts, count), &mut self.numbers);
        self.buckets.resize_with(self.dictionary.bound(), Bucket::default);
        self.selections.resize_with(self.dictionary.bound(), Vec::new);
        self.numbers.iter().for_each(|&number| visit(&mut self.buckets[number as usize]));
    }

    pub fn run(
        &mut self,
        exprs: &[Id],
        values: &Evaluator<'_>,
        all: &[u32],
        matches: &mut Matches,
    ) {
        self.dictionary.find(&Keys::at(values, exprs, all), &mut self.numbers);
        let numbers = self.numbers.as_slice();
        all.clone_into(&mut self.known);
        narrow(&mut self.known, |_, row| numbers[row] != UNKNOWN);
        for &row in &self.known {
            let number = numbers[row as usize];
            let selection = &mut self.selections[number as usize];
            if selection.is_empty() {
                self.seen.push(number);
            }
            selection.push(row);
        }
        for number in self.seen.drain(..) {
            let selection = &mut self.selections[number as usize];
            self.buckets[number as usize].run(values, selection, matches);
            selection.clear();
        }
    }
}
