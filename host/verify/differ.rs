//! Compares an answer with the oracle's result by result, in bounded memory.
//!
//! Equal results are removed from both sides as they meet. Results with computed floats wait until
//! all that are alike have come, and are then paired within their tolerances. What outgrows the
//! memory goes to disk, and is compared part by part.

use std::collections::hash_map::Entry;
use std::mem::take;

use anyhow::{Result, ensure};
use foldhash::HashMap;

use super::digest::Fingerprint;
use super::matching::{Alike, TooManyAlike};
use super::overflow::{MOST_LEVELS, Overflow, Unpaired};
use super::rounding::may_round;
use crate::format::{Difference, ResultLine};
use crate::model::{Expected, QueryResult, Value};
use crate::query::Network;

const MOST_HELD_BYTES: usize = 128 << 20;
/// Results that are alike cannot be split into parts, so they may take this many times as much.
const ALIKE_ALLOWANCE: usize = 8;
const EXAMPLES: usize = 3;

/// Compares two lists that fit in memory. None if they agree.
///
/// # Errors
/// As [`Differ::finish`].
pub fn difference_between(
    network: &Network,
    due: &[Expected],
    given: &[QueryResult],
) -> Result<Option<Difference>> {
    let mut differ = Differ::new(network);
    due.iter().try_for_each(|expected| differ.add_due(expected.clone()))?;
    given.iter().try_for_each(|result| differ.add_given(result.clone()))?;
    differ.finish()
}

/// Takes the results of both sides in any order. It holds the least if they come in step.
pub(super) struct Differ<'a> {
    network: &'a Network,
    may_round: Vec<bool>,
    held: Held,
    expected: u64,
    emitted: u64,
}

impl<'a> Differ<'a> {
    pub fn new(network: &'a Network) -> Differ<'a> {
        let held = Held::new(0, MOST_HELD_BYTES);
        Differ { network, may_round: may_round(network), held, expected: 0, emitted: 0 }
    }

    pub fn add_due(&mut self, Expected { result, errors }: Expected) -> Result<()> {
        self.expected += 1;
        self.held.latest_due_ns = result.time_ns;
        self.held.add(&self.may_round, Unpaired { result, copies: 1, errors })
    }

    pub fn add_given(&mut self, result: QueryResult) -> Result<()> {
        self.emitted += 1;
        self.held.add(&self.may_round, Unpaired { result, copies: -1, errors: Vec::new() })
    }

    /// Counts results that are known to be the same on both sides.
    pub fn add_agreed(&mut self, results: u64) {
        self.expected += results;
        self.emitted += results;
    }

    /// None if every result has its partner.
    ///
    /// # Errors
    /// If the disk is full, or with [`TooManyAlike`].
    pub fn finish(self) -> Result<Option<Difference>> {
        let (mut missing, mut extra) = (Leftovers::default(), Leftovers::default());
        self.held.finish(&self.may_round, &mut missing, &mut extra)?;
        if missing.count == 0 && extra.count == 0 {
            return Ok(None);
        }
        let examples = |side: Leftovers| {
            side.first.into_iter().map(|result| example(self.network, result)).collect()
        };
        Ok(Some(Difference {
            expected: self.expected,
            emitted: self.emitted,
            missing: missing.count,
            extra: extra.count,
            is_estimate: false,
            first_missing: examples(missing),
            first_extra: examples(extra),
        }))
    }
}

/// The results that have no partner yet: of the whole answer, or of one part of an overflow.
struct Held {
    /// How many more copies of each are due than were given.
    exact: HashMap<QueryResult, i64>,
    /// By time, and the hash of all but the floats.
    rounded: HashMap<(i64, u64), Alike>,
    bytes: usize,
    most_bytes: usize,
    level: u32,
    overflow: Option<Overflow>,
    /// The oracle works in order of time, so it has given all that is alike and earlier than this.
    /// A row pattern's matches can come later, but they differ in their targets.
    latest_due_ns: i64,
    /// Due results up to this time may be on disk.
    overflowed_to_ns: i64,
}

impl Held {
    fn new(level: u32, most_bytes: usize) -> Held {
        Held {
            exact: HashMap::default(),
            rounded: HashMap::default(),
            bytes: 0,
            most_bytes,
            level,
            overflow: None,
            latest_due_ns: i64::MIN,
            overflowed_to_ns: i64::MIN,
        }
    }

    fn add(&mut self, may_round: &[bool], unpaired: Unpaired) -> Result<()> {
        if may_round[unpaired.result.query as usize] {
            self.add_rounded(unpaired);
        } else {
            self.add_exact(unpaired);
        }
        if self.bytes <= self.most_bytes {
            return Ok(());
        }
        let is_one_group = self.exact.len() + self.rounded.len() == 1;
        if self.level == MOST_LEVELS || (is_one_group && self.overflow.is_none()) {
            ensure!(self.bytes / ALIKE_ALLOWANCE <= self.most_bytes, TooManyAlike);
            return Ok(());
        }
        self.drop_settled()?;
        if self.bytes > self.most_bytes / 2 {
            self.move_to_disk()?;
        }
        Ok(())
    }

    fn add_exact(&mut self, Unpaired { result, copies, .. }: Unpaired) {
        let bytes = held_bytes(&result);
        match self.exact.entry(result) {
            Entry::Vacant(entry) => {
                entry.insert(copies);
                self.bytes += bytes;
            }
            Entry::Occupied(entry) if entry.get() + copies == 0 => {
                entry.remove();
                self.bytes -= bytes;
            }
            Entry::Occupied(entry) => *entry.into_mut() += copies,
        }
    }

    fn add_rounded(&mut self, Unpaired { result, copies, errors }: Unpaired) {
        self.bytes += held_bytes(&result);
        let key = (result.time_ns, Fingerprint::of_result(&result).shape);
        // Nearly every result is alone, and a list that grows from nothing would make room for four.
        let alike = self
            .rounded
            .entry(key)
            .or_insert_with(|| Alike { due: Vec::with_capacity(1), given: Vec::with_capacity(1) });
        if copies > 0 {
            alike.due.push(Expected { result, errors });
        } else {
            alike.given.push(result);
        }
    }

    /// Forgets the groups whose due results have all come, and can all be paired.
    fn drop_settled(&mut self) -> Result<()> {
        for ((time_ns, shape), mut alike) in take(&mut self.rounded) {
            let is_complete = self.overflowed_to_ns < time_ns && time_ns < self.latest_due_ns;
            let is_settled = is_complete
                && alike.due.len() == alike.given.len()
                && alike.partners()?.iter().all(Option::is_some);
            if is_settled {
                let due = alike.due.iter().map(|expected| &expected.result);
                self.bytes -= due.chain(&alike.given).map(held_bytes).sum::<usize>();
            } else {
                self.rounded.insert((time_ns, shape), alike);
            }
        }
        Ok(())
    }

    fn move_to_disk(&mut self) -> Result<()> {
        let overflow = match &mut self.overflow {
            Some(overflow) => overflow,
            None => self.overflow.insert(Overflow::new(self.level)?),
        };
        for (result, copies) in take(&mut self.exact) {
            let hash = Fingerprint::of_result(&result).exact();
            overflow.add(hash, Unpaired { result, copies, errors: Vec::new() })?;
        }
        for ((time_ns, shape), alike) in take(&mut self.rounded) {
            for Expected { result, errors } in alike.due {
                self.overflowed_to_ns = self.overflowed_to_ns.max(time_ns);
                overflow.add(shape, Unpaired { result, copies: 1, errors })?;
            }
            for result in alike.given {
                overflow.add(shape, Unpaired { result, copies: -1, errors: Vec::new() })?;
            }
        }
        self.bytes = 0;
        Ok(())
    }

    fn finish(
        mut self,
        may_round: &[bool],
        missing: &mut Leftovers,
        extra: &mut Leftovers,
    ) -> Result<()> {
        if self.overflow.is_some() {
            self.move_to_disk()?;
        }
        for part in self.overflow.into_iter().flat_map(Overflow::parts) {
            let mut held = Held::new(self.level + 1, self.most_bytes);
            for unpaired in part? {
                held.add(may_round, unpaired?)?;
            }
            held.finish(may_round, missing, extra)?;
        }
        for (result, copies) in self.exact {
            let side = if copies > 0 { &mut *missing } else { &mut *extra };
            side.add(result, copies.unsigned_abs());
        }
        for alike in self.rounded.into_values() {
            let Alike { due, given } = alike.without_pairs()?;
            due.into_iter().for_each(|expected| missing.add(expected.result, 1));
            given.into_iter().for_each(|result| extra.add(result, 1));
        }
        Ok(())
    }
}

/// The results of one side that found no partner.
#[derive(Default)]
struct Leftovers {
    count: u64,
    /// The earliest few, in order.
    first: Vec<QueryResult>,
}

impl Leftovers {
    fn add(&mut self, result: QueryResult, copies: u64) {
        self.count += copies;
        if let Err(place) = self.first.binary_search(&result) {
            self.first.insert(place, result);
            self.first.truncate(EXAMPLES);
        }
    }
}

/// An estimate, with its share of the maps.
fn held_bytes(result: &QueryResult) -> usize {
    const ENTRY_BYTES: usize = 256;
    let value_bytes = |value: &Value| match value {
        Value::String(text) => 64 + text.len(),
        _ => 32,
    };
    ENTRY_BYTES + result.values.iter().map(value_bytes).sum::<usize>()
}

fn example(network: &Network, result: QueryResult) -> ResultLine {
    const MOST_CHARS: usize = 200;
    let mut line = ResultLine::new(network, result);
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
    use crate::verify::rounding::tests::network;

    const COPIED: u32 = 0;
    const COMPUTED: u32 = 1;

    fn given(query: u32, time_ns: i64, number: f64) -> QueryResult {
        QueryResult { time_ns, query, trigger: None, target: 0, values: vec![Value::Float(number)] }
    }

    fn due(query: u32, time_ns: i64, number: f64) -> Expected {
        let error = if query == COMPUTED { f64::EPSILON * number.abs() } else { 0.0 };
        Expected { result: given(query, time_ns, number), errors: vec![error] }
    }

    /// A differ with room for 100 results.
    fn cramped(network: &Network) -> Differ<'_> {
        Differ { held: Held::new(0, 100 * held_bytes(&given(0, 0, 0.0))), ..Differ::new(network) }
    }

    /// Adds all of the oracle's results first, as with an engine that holds its own until the end.
    fn compare(due: &[Expected], given: &[QueryResult]) -> Result<Option<Difference>> {
        let network = network();
        let mut differ = cramped(&network);
        due.iter().try_for_each(|expected| differ.add_due(expected.clone()))?;
        given.iter().try_for_each(|result| differ.add_given(result.clone()))?;
        differ.finish()
    }

    #[test]
    fn computed_floats_agree_within_a_relative_tolerance_and_copied_ones_must_be_equal() {
        let agree =
            |query, a, b| compare(&[due(query, 1, a)], &[given(query, 1, b)]).unwrap().is_none();
        assert!(agree(COMPUTED, 1e6, 1e6 + 9e-4) && agree(COPIED, 0.0, -0.0));
        assert!(!agree(COMPUTED, 1e6, 1e6 + 2e-3) && !agree(COMPUTED, 9e-10, 0.0));
        assert!(!agree(COPIED, 1e6, 1e6_f64.next_up()));
    }

    #[test]
    fn results_of_queries_that_were_not_compared_count_as_matched() {
        let network = network();
        let mut differ = Differ::new(&network);
        differ.add_due(due(COPIED, 1, 1.0)).unwrap();
        differ.add_given(given(COPIED, 2, 1.0)).unwrap();
        differ.add_agreed(49);
        let difference = differ.finish().unwrap().unwrap();
        assert_eq!((difference.expected, difference.missing, difference.extra), (50, 1, 1));
    }

    #[test]
    fn each_copy_of_a_result_counts() {
        for (query, copies) in [(COPIED, 5000), (COMPUTED, 500)] {
            let given = vec![given(query, 1, 1.0); copies];
            let difference = compare(&vec![due(query, 1, 1.0); 2], &given).unwrap().unwrap();
            assert_eq!((difference.missing, difference.extra), (0, copies as u64 - 2));
        }
    }

    #[test]
    fn a_difference_that_outgrows_the_memory_is_counted_exactly_and_shows_its_first_results() {
        for query in [COPIED, COMPUTED] {
            let due: Vec<_> = (0..8000).map(|time| due(query, time, 1.0)).collect();
            let given: Vec<_> = (0..8000).map(|n| given(query, n, (n % 2) as f64)).collect();
            let difference = compare(&due, &given).unwrap().unwrap();
            assert_eq!((difference.missing, difference.extra), (4000, 4000));
            let times: Vec<i64> = difference.first_missing.iter().map(|line| line.time).collect();
            assert_eq!(times, [0, 2, 4]);
        }
    }

    #[test]
    fn one_wrong_float_is_found_among_many_that_went_to_disk() {
        let due: Vec<_> = (0..2000).map(|time| due(COMPUTED, time, 1.0)).collect();
        let mut near: Vec<_> = (0..2000).map(|time| given(COMPUTED, time, 1.0 + 1e-12)).collect();
        assert_eq!(compare(&due, &near).unwrap(), None);
        near[1234] = given(COMPUTED, 1234, 2.0);
        let difference = compare(&due, &near).unwrap().unwrap();
        assert_eq!((difference.extra, difference.first_extra[0].time), (1, 1234));
    }

    #[test]
    fn answers_that_come_in_step_need_no_disk() {
        let network = network();
        let mut differ = cramped(&network);
        for time in 0..2000 {
            differ.add_due(due(COMPUTED, time / 2, 1.0)).unwrap();
            differ.add_given(given(COMPUTED, time / 2, 1.0 + 1e-12)).unwrap();
        }
        assert!(differ.held.overflow.is_none());
        assert_eq!(differ.finish().unwrap(), None);
    }

    #[test]
    fn alike_results_beyond_the_memory_are_refused() {
        let due: Vec<_> = (1..2000).map(|n| due(COMPUTED, 0, n.into())).collect();
        assert!(compare(&due, &[]).unwrap_err().is::<TooManyAlike>());
    }
}
