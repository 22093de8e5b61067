//! Compares an engine with the oracle result by result, in bounded memory.
//!
//! The two run in step, and a result cancels its twin, so only the unmatched ones are held. Should
//! those grow too many, the comparison narrows to a slice of the results, chosen by hash.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::digest::Fingerprint;
use crate::format::{Difference, Failure, ResultLine, Status};
use crate::model::{QueryResult, Value, floats_agree};
use crate::query::Network;

const MOST_HELD_BYTES: usize = 256 << 20;
const MOST_SLICE_BITS: u32 = 24;
/// However narrow the slice, so many of the earliest results are held, to be shown as the first.
const EARLIEST_HELD: usize = 200;
const EXAMPLES: usize = 3;

impl Difference {
    /// Compares two lists that fit in memory. None if they agree.
    ///
    /// # Errors
    /// If millions of results are alike but for their floats.
    pub fn between(
        network: &Network,
        due: &[QueryResult],
        emitted: &[QueryResult],
    ) -> Result<Option<Difference>, Failure> {
        let mut differ = Differ { most_held_bytes: usize::MAX, ..Differ::new(Slice::default()) };
        for (side, results) in [(Side::Oracle, due), (Side::Engine, emitted)] {
            results.iter().try_for_each(|result| differ.add(side, result.clone()))?;
        }
        Ok(differ.report(network, due.len() as u64, emitted.len() as u64))
    }
}

/// The results whose hash ends in these bits. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slice {
    bits: u32,
    ending: u64,
}

impl Slice {
    fn holds(self, hash: u64) -> bool {
        hash & ((1 << self.bits) - 1) == self.ending
    }

    /// The slices that, with `narrowed`, make up this one.
    pub fn rest(self, narrowed: Slice) -> impl Iterator<Item = Slice> {
        (self.bits..narrowed.bits)
            .map(move |bit| Slice { bits: bit + 1, ending: self.ending | 1 << bit })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Side {
    Oracle,
    Engine,
}

/// A result's time and the hash of all but its floats: twins have the same key.
type Key = (i64, u64);

pub(super) struct Differ {
    pub slice: Slice,
    /// Keys up to this one are held even outside the slice.
    earliest: Key,
    /// By side, each result with its number of copies.
    unmatched: HashMap<Key, [Vec<(QueryResult, u64)>; 2]>,
    /// Twins that met, by the number of bits in which their hash ends like the slice's.
    matched_by_depth: [u64; 65],
    /// The oracle's results that it was given. Those of other queries are known to match.
    compared: u64,
    held_bytes: usize,
    most_held_bytes: usize,
}

impl Differ {
    pub fn new(slice: Slice) -> Differ {
        let earliest = if slice == Slice::default() { (i64::MAX, u64::MAX) } else { (i64::MIN, 0) };
        let unmatched = HashMap::new();
        Differ {
            slice,
            earliest,
            unmatched,
            matched_by_depth: [0; 65],
            compared: 0,
            held_bytes: 0,
            most_held_bytes: MOST_HELD_BYTES,
        }
    }

    pub fn add(&mut self, side: Side, result: QueryResult) -> Result<(), Failure> {
        self.compared += u64::from(matches!(side, Side::Oracle));
        let key = (result.time_ns, Fingerprint::of_result(&result).shape);
        if !self.slice.holds(key.1) && key > self.earliest {
            return Ok(());
        }
        let [oracle, engine] = self.unmatched.entry(key).or_default();
        let (own, other) = match side {
            Side::Oracle => (oracle, engine),
            Side::Engine => (engine, oracle),
        };
        if let Some(twin) = nearest_twin(&result, other) {
            self.matched_by_depth[(key.1 ^ self.slice.ending).trailing_zeros() as usize] += 1;
            other[twin].1 -= 1;
            if other[twin].1 == 0 {
                self.held_bytes -= held_bytes(&other.swap_remove(twin).0);
            }
            if own.is_empty() && other.is_empty() {
                self.unmatched.remove(&key);
            }
        } else if let Some((_, copies)) = own.last_mut().filter(|(last, _)| *last == result) {
            *copies += 1;
        } else {
            self.held_bytes += held_bytes(&result);
            own.reserve_exact(usize::from(own.is_empty()));
            own.push((result, 1));
        }
        while self.held_bytes > self.most_held_bytes {
            self.narrow()?;
        }
        Ok(())
    }

    fn narrow(&mut self) -> Result<(), Failure> {
        if self.slice.bits == MOST_SLICE_BITS {
            let reason =
                "too many results are alike but for their floats to compare them one by one";
            return Err(Failure::new(Status::Unverified, reason));
        }
        self.slice.bits += 1;
        let mut keys: Vec<Key> = self.unmatched.keys().copied().collect();
        let place = EARLIEST_HELD.min(keys.len() / 4);
        self.earliest = self.earliest.min(*keys.select_nth_unstable(place).1);
        self.unmatched.retain(|key, _| self.slice.holds(key.1) || *key <= self.earliest);
        self.held_bytes =
            self.unmatched.values().flatten().flatten().map(|(r, _)| held_bytes(r)).sum();
        Ok(())
    }

    /// None if every result that was looked at has its twin. The totals are those of all queries.
    pub fn report(&self, network: &Network, expected: u64, emitted: u64) -> Option<Difference> {
        let [missing, extra] = [Side::Oracle, Side::Engine].map(|side| {
            let in_slice = self.unmatched.iter().filter(|(key, _)| self.slice.holds(key.1));
            let copies =
                in_slice.flat_map(|(_, sides)| &sides[side as usize]).map(|(_, copies)| copies);
            copies.sum::<u64>() << self.slice.bits
        });
        let matched = self.matched_by_depth[self.slice.bits as usize..].iter().sum::<u64>()
            << self.slice.bits;
        // The totals are exact, so the smallest count, whose error is the smallest, gives the others.
        let matched = if matched <= missing.min(extra) {
            matched + (expected - self.compared)
        } else if missing <= extra {
            expected.saturating_sub(missing)
        } else {
            emitted.saturating_sub(extra)
        };
        let matched = matched.min(expected).min(emitted);
        let [first_missing, first_extra] = [Side::Oracle, Side::Engine].map(|side| {
            let results = self.unmatched.values().flat_map(|sides| &sides[side as usize]);
            let mut results: Vec<&QueryResult> = results.map(|(result, _)| result).collect();
            results.sort();
            results.iter().take(EXAMPLES).map(|result| example(network, result)).collect()
        });
        (!self.unmatched.is_empty()).then(|| Difference {
            expected,
            emitted,
            missing: expected - matched,
            extra: emitted - matched,
            is_estimate: self.slice.bits > 0,
            first_missing,
            first_extra,
        })
    }
}

/// Agreement is not transitive, so taking any twin but the nearest could rob another result.
fn nearest_twin(result: &QueryResult, candidates: &[(QueryResult, u64)]) -> Option<usize> {
    let distance = |other: &QueryResult| {
        let head = |result: &QueryResult| (result.query, result.trigger, result.target);
        let mut pairs = result.values.iter().zip(&other.values);
        (head(result) == head(other)).then_some(())?;
        pairs.try_fold(0.0, |sum, pair| match pair {
            (Value::Float(a), Value::Float(b)) => floats_agree(*a, *b).then(|| sum + (a - b).abs()),
            (a, b) => (a == b).then_some(sum),
        })
    };
    let twins =
        candidates.iter().enumerate().filter_map(|(at, (other, _))| Some((distance(other)?, at)));
    twins.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
}

fn held_bytes(result: &QueryResult) -> usize {
    const ENTRY_BYTES: usize = 256;
    let text_bytes =
        |value: &Value| if let Value::String(text) = value { 32 + text.len() } else { 0 };
    ENTRY_BYTES
        + result.values.iter().map(|value| size_of::<Value>() + text_bytes(value)).sum::<usize>()
}

fn example(network: &Network, result: &QueryResult) -> ResultLine {
    const MOST_CHARS: usize = 200;
    let mut line = ResultLine::new(network, result.clone());
    for value in &mut line.values {
        if let Value::String(text) = value
            && let Some((end, _)) = text.char_indices().nth(MOST_CHARS)
        {
            *text = format!("{}...", &text[..end]).into();
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drive::simulation::feed;

    fn result(time_ns: i64, number: f64) -> QueryResult {
        QueryResult {
            time_ns,
            query: 0,
            trigger: None,
            target: 0,
            values: vec![Value::Float(number)],
        }
    }

    /// Adds all of the oracle's results first, as with an engine that holds its own until the end.
    fn compare(
        slice: Slice,
        due: &[QueryResult],
        got: &[QueryResult],
    ) -> (Slice, Option<Difference>) {
        let mut differ =
            Differ { most_held_bytes: 1000 * held_bytes(&due[0]), ..Differ::new(slice) };
        due.iter().for_each(|result| differ.add(Side::Oracle, result.clone()).unwrap());
        got.iter().for_each(|result| differ.add(Side::Engine, result.clone()).unwrap());
        (differ.slice, differ.report(&feed(1, 1).network, due.len() as u64, got.len() as u64))
    }

    #[test]
    fn floats_within_the_tolerance_agree_and_others_do_not() {
        let due = [result(1, 1e6), result(2, 0.0)];
        let near = [result(2, 9e-10), result(1, 1e6 + 9e-4)];
        assert_eq!(compare(Slice::default(), &due, &near).1, None);

        let far = [result(2, 0.0), result(1, 1e6 + 2e-3)];
        let difference = compare(Slice::default(), &due, &far).1.unwrap();
        assert_eq!((difference.missing, difference.extra), (1, 1));
        assert_eq!(difference.first_missing[0].values, due[0].values);
        assert_eq!(difference.first_extra[0].values, far[1].values);
    }

    #[test]
    fn results_of_queries_that_were_not_compared_count_as_matched() {
        let mut differ = Differ::new(Slice::default());
        differ.add(Side::Oracle, result(1, 1.0)).unwrap();
        differ.add(Side::Engine, result(2, 1.0)).unwrap();
        let difference = differ.report(&feed(1, 1).network, 50, 50).unwrap();
        assert_eq!((difference.missing, difference.extra), (1, 1));
    }

    #[test]
    fn each_copy_of_a_result_counts() {
        let copies = |count| vec![result(1, 1.0); count];
        let difference = compare(Slice::default(), &copies(2), &copies(5000)).1.unwrap();
        assert_eq!(
            (difference.missing, difference.extra, difference.is_estimate),
            (0, 4998, false)
        );
    }

    #[test]
    fn a_huge_difference_is_estimated_and_still_shows_its_first_results() {
        let due: Vec<_> = (0..20_000).map(|time| result(time, 1.0)).collect();
        let got: Vec<_> = (0..20_000).map(|time| result(time, (time % 2) as f64)).collect();
        let difference = compare(Slice::default(), &due, &got).1.unwrap();
        assert!(
            difference.is_estimate && (8500..11_500).contains(&difference.missing),
            "{difference:?}"
        );
        assert_eq!(
            difference.first_missing.iter().map(|line| line.time).collect::<Vec<_>>(),
            [0, 2, 4]
        );
    }

    #[test]
    fn the_slices_together_find_one_wrong_float_among_many() {
        let due: Vec<_> = (0..5000).map(|time| result(time, 1.0)).collect();
        for wrong in [1234, 2500, 4999] {
            let mut got = due.clone();
            got[wrong] = result(wrong as i64, 2.0);
            let (mut slices, mut found) = (vec![Slice::default()], Vec::new());
            while let Some(slice) = slices.pop() {
                let (narrowed, difference) = compare(slice, &due, &got);
                slices.extend(slice.rest(narrowed));
                found.extend(difference.map(|difference| difference.first_extra[0].time));
            }
            assert_eq!(found, [wrong as i64]);
        }
    }
}
