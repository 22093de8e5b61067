//! Measures A1 and A2: how much of the work an attribute can end early.
//!
//! An attribute's zero-subdomain holds the values that none of its predicates accepts.

use cepbench_sdk::Value;

use crate::pool::Tested;
use crate::value_set::{ValueSet, successor};

#[derive(Clone, Copy)]
pub struct Selectivity {
    /// The zero-subdomain's share of the domain.
    pub a1: f64,
    /// The share of events that lie in the zero-subdomain.
    pub a2: f64,
}

impl Selectivity {
    /// Both measures are scaled by the share of all `clients` that test the attribute, since it
    /// rules out only those. `sample` holds its values in recent events, and is not empty.
    pub fn of(tested: &Tested, clients: i32, sample: &[Value<'static>]) -> Selectivity {
        let live = || tested.predicates.iter().filter(|predicate| predicate.clients > 0);
        let ranges = live().flat_map(|predicate| predicate.accepted.ranges());
        let covered = ranges.map(|(low, high)| (Some(low.clone()), high.cloned()));
        let covered = ValueSet::union_of(covered.collect());
        let testing: i32 = live().map(|predicate| predicate.clients).sum();
        let scale = f64::from(testing) / f64::from(clients.max(1));
        Selectivity {
            a1: scale * uncovered_domain(&covered, sample),
            a2: scale * uncovered_share(&covered, sample.iter()),
        }
    }
}

fn uncovered_share<'a>(
    covered: &ValueSet,
    values: impl ExactSizeIterator<Item = &'a Value<'static>>,
) -> f64 {
    let count = values.len().max(1);
    values.filter(|value| !covered.contains(value)).count() as f64 / count as f64
}

/// Streams declare no domain. That of a number is taken to reach from the least value in the sample
/// or the predicates to the greatest. Any other is the distinct values there.
fn uncovered_domain(covered: &ValueSet, sample: &[Value<'static>]) -> f64 {
    let ends: Vec<_> = sample
        .iter()
        .max()
        .filter(|most| !most.is_null())
        .and_then(successor)
        .into_iter()
        .collect();
    let numbers = || sample.iter().chain(&ends).chain(covered.cuts()).filter_map(position);
    let (least, most) = (numbers().reduce(f64::min), numbers().reduce(f64::max));
    let Some((least, most)) = least.zip(most).filter(|(least, most)| least < most) else {
        let named = covered.ranges().map(|(low, _)| low);
        let mut distinct: Vec<_> = sample.iter().chain(named).collect();
        distinct.sort();
        distinct.dedup();
        return uncovered_share(covered, distinct.into_iter());
    };
    let widths = covered.ranges().map(|(low, high)| {
        high.map_or(most, |high| position(high).unwrap_or(least)) - position(low).unwrap_or(least)
    });
    1.0 - widths.sum::<f64>() / (most - least)
}

/// Where a number lies, halved so that no difference overflows. A type's least value stands for an
/// open end, and has no position.
fn position(value: &Value<'_>) -> Option<f64> {
    match *value {
        Value::Int(number) if number > i64::MIN => Some(number as f64 / 2.0),
        Value::Float(number) if number > f64::MIN => Some(number / 2.0),
        _ => None,
    }
}
