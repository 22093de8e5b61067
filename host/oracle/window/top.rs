//! `ORDER BY .. LIMIT`.

use std::cmp::Ordering;

use crate::model::Value;
use crate::oracle::evaluate::Scope;
use crate::query::Top;

/// A group or an event that competes for a place.
pub struct Candidate {
    /// Tells it from the others, and decides a tie: the lower wins.
    number: usize,
    list: Vec<Value>,
    order: Vec<Value>,
}

impl Candidate {
    pub fn new(number: usize, top: &Top, scope: &impl Scope) -> Candidate {
        let order = top.order_by.iter().map(|key| scope.value(&key.expr).into_owned());
        Candidate { number, list: scope.values_of(&top.by), order: order.collect() }
    }
}

/// The numbers of the candidates that are kept, each with its place in its list, from 1.
pub fn winners(top: &Top, mut candidates: Vec<Candidate>) -> Vec<(usize, i64)> {
    candidates.sort_unstable_by(|a, b| {
        a.list.cmp(&b.list).then_with(|| compare(top, a, b)).then(a.number.cmp(&b.number))
    });
    let mut winners = Vec::new();
    for list in candidates.chunk_by(|a, b| a.list == b.list) {
        let (kept, others) = list.split_at(list.len().min(top.limit as usize));
        let is_tied =
            |other: &&Candidate| top.with_ties && other.order == kept[kept.len() - 1].order;
        let all_kept = kept.iter().chain(others.iter().take_while(is_tied));
        winners.extend(all_kept.map(|candidate| candidate.number).zip(1..));
    }
    winners
}

fn compare(top: &Top, a: &Candidate, b: &Candidate) -> Ordering {
    for (key, (a, b)) in top.order_by.iter().zip(a.order.iter().zip(&b.order)) {
        let by_value = if key.descending { b.cmp(a) } else { a.cmp(b) };
        let ordering = a.is_null().cmp(&b.is_null()).then(by_value);
        if ordering.is_ne() {
            return ordering;
        }
    }
    Ordering::Equal
}
