//! `ORDER BY .. LIMIT`, over a window's groups or events.

use std::cmp::Ordering;

use cepbench_sdk::queries::{Node, Operation, Top};
use cepbench_sdk::{Scope, Value, evaluate};

/// A candidate that is kept.
#[derive(Clone, Copy)]
pub struct Ranked {
    /// Its place among the candidates.
    pub place: usize,
    /// Its place in its own list, from 1.
    pub row_number: i64,
}

/// A candidate as `SELECT` reads it.
pub struct Numbered<'a, S> {
    pub candidate: &'a S,
    pub row_number: i64,
}

impl<S: Scope> Scope for Numbered<'_, S> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::RowNumber => Value::Int(self.row_number),
            _ => self.candidate.read(leaf),
        }
    }
}

/// The candidates that give a result. `break_tie` compares two by their places.
pub fn best(
    nodes: &[Node],
    top: &Top,
    candidates: &[impl Scope],
    break_tie: impl Fn(usize, usize) -> Ordering,
) -> Vec<Ranked> {
    // For each candidate, the values of `by` and then those of `order_by`.
    let width = top.by.len() + top.order_by.len();
    let mut values = Vec::with_capacity(candidates.len() * width);
    for candidate in candidates {
        let exprs = top.by.iter().chain(top.order_by.iter().map(|key| &key.expr));
        values.extend(exprs.map(|&expr| evaluate(nodes, expr, candidate)));
    }
    let list_key = |place: usize| &values[place * width..][..top.by.len()];
    let sort_key = |place: usize| &values[place * width..][top.by.len()..width];
    let by_sort_keys = |a, b| compare(top, sort_key(a), sort_key(b));

    let mut places: Vec<usize> = (0..candidates.len()).collect();
    places.sort_unstable_by_key(|&place| list_key(place));
    let mut ranked = Vec::new();
    for list in places.chunk_by_mut(|&a, &b| list_key(a) == list_key(b)) {
        let best = keep_best(list, top.limit, top.with_ties, by_sort_keys, &break_tie);
        let numbered = best.iter().zip(1..);
        ranked.extend(numbered.map(|(&place, row_number)| Ranked { place, row_number }));
    }
    ranked
}

/// The places in one list that `LIMIT` keeps, in order.
#[inline]
pub fn keep_best(
    list: &mut [usize],
    limit: u64,
    with_ties: bool,
    by_sort_keys: impl Fn(usize, usize) -> Ordering,
    break_tie: impl Fn(usize, usize) -> Ordering,
) -> &[usize] {
    let order = |&a: &usize, &b: &usize| by_sort_keys(a, b).then_with(|| break_tie(a, b));
    let mut kept = list.len().min(usize::try_from(limit).unwrap_or(usize::MAX));
    list.select_nth_unstable_by(kept - 1, order);
    if with_ties {
        let last = list[kept - 1];
        let beyond_limit = kept..list.len();
        for index in beyond_limit {
            if by_sort_keys(list[index], last).is_eq() {
                list.swap(kept, index);
                kept += 1;
            }
        }
    }
    list[..kept].sort_unstable_by(order);
    &list[..kept]
}

fn compare(top: &Top, first: &[Value<'_>], second: &[Value<'_>]) -> Ordering {
    for ((key, a), b) in top.order_by.iter().zip(first).zip(second) {
        let by_value = if key.descending { b.cmp(a) } else { a.cmp(b) };
        // Null is last in either direction.
        let ordering = a.is_null().cmp(&b.is_null()).then(by_value);
        if ordering.is_ne() {
            return ordering;
        }
    }
    Ordering::Equal
}
