//! Aggregates that take each event once, and can give back the oldest.

mod accumulator;
mod average;
mod contenders;
mod exact_sum;
mod expansion;
mod function;
mod multiset;
mod percentile;
#[cfg(test)]
mod tests;
mod variance;

pub use self::accumulator::Accumulator;
pub use self::exact_sum::ExactSum;
pub use self::function::{AggregateFunction, Retention};
use crate::queries::Query;
use crate::{Scope, Value};

/// All of a query's aggregates, over one window or one attempt at a match.
///
/// Each method takes the query that it was made for. An event is any scope that reads `current`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Aggregates(Vec<Accumulator>);

impl Aggregates {
    /// Over no events.
    #[inline]
    pub fn new(query: &Query, retention: Retention) -> Aggregates {
        let new = |aggregate| Accumulator::new(&query.nodes, aggregate, retention);
        Aggregates(query.aggregates.iter().map(new).collect())
    }

    /// Adds an event of a window.
    #[inline]
    pub fn add(&mut self, query: &Query, event: &impl Scope) {
        for (accumulator, aggregate) in self.0.iter_mut().zip(&query.aggregates) {
            accumulator.add(&query.nodes, aggregate, event);
        }
    }

    /// Adds an event that a pattern has bound to an atom, or a row pattern to a variable.
    #[inline]
    pub fn add_bound(&mut self, query: &Query, atom: u32, event: &impl Scope) {
        for (accumulator, aggregate) in self.0.iter_mut().zip(&query.aggregates) {
            if aggregate.atom.is_none_or(|wanted| wanted == atom) {
                accumulator.add(&query.nodes, aggregate, event);
            }
        }
    }

    /// Takes out `event`, which is the oldest that was added. It needs [`Retention::Sliding`].
    #[inline]
    pub fn remove_oldest(&mut self, query: &Query, event: &impl Scope) {
        for (accumulator, aggregate) in self.0.iter_mut().zip(&query.aggregates) {
            accumulator.remove_oldest(&query.nodes, aggregate, event);
        }
    }

    /// The value of the aggregate at this place in the query's list.
    #[inline]
    pub fn get(&self, place: u32) -> Value<'_> {
        self.0[place as usize].value()
    }
}
