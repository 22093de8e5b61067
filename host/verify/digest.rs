//! Answers in constant space: a count and order-free digests for each query.
//!
//! Result sets store the hash of an answer, so the functions here must never change.

use serde::{Deserialize, Serialize};

use crate::engine::{ResultTable, ValueRef};
use crate::files::sha256;
use crate::model::QueryResult;

/// The multiset of results of each query, in the order declared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer(Vec<QueryDigest>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct QueryDigest {
    count: u64,
    /// Of all but the floats' digits. If this differs, the answers certainly do.
    shape: u64,
    /// Of everything. If only this differs, the floats may still agree within their tolerances.
    exact: u64,
}

impl Answer {
    pub(super) fn empty(queries: usize) -> Answer {
        Answer(vec![QueryDigest::default(); queries])
    }

    pub(super) fn add_result(&mut self, result: &QueryResult) {
        self.0[result.query as usize].add(Fingerprint::of_result(result));
    }

    /// Goes column by column. A row's hash is a chain of multiplications that wait for each other,
    /// and this way the processor works on the chains of many rows at once.
    pub(super) fn add_table(&mut self, table: &ResultTable) {
        const ROWS_AT_ONCE: usize = 128;
        let digest = &mut self.0[table.query as usize];
        let mut room = [Fingerprint::default(); ROWS_AT_ONCE];
        for first in (0..table.rows()).step_by(ROWS_AT_ONCE) {
            let rows = first..table.rows().min(first + ROWS_AT_ONCE);
            let prints = &mut room[..rows.len()];
            for (print, row) in prints.iter_mut().zip(rows.clone()) {
                let (trigger, target) = (table.trigger(row), table.target(row));
                *print = Fingerprint::begin(table.query, table.time_ns(row), trigger, target);
            }
            table.each_value(rows, |row, value| prints[row - first].add(value));
            prints.iter().for_each(|print| digest.add(*print));
        }
    }

    pub fn results(&self) -> u64 {
        self.0.iter().map(|digest| digest.count).sum()
    }

    pub fn results_by_query(&self) -> Vec<u64> {
        self.0.iter().map(|digest| digest.count).collect()
    }

    pub fn sha256(&self) -> String {
        let words = self.0.iter().flat_map(|digest| [digest.count, digest.shape, digest.exact]);
        sha256(words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
    }

    /// Whether the two differ in more than the digits of floats.
    pub(crate) fn certainly_differs(&self, other: &Answer) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| (a.count, a.shape) != (b.count, b.shape))
    }

    pub(super) fn differs_by_query(&self, other: &Answer) -> Vec<bool> {
        self.0.iter().zip(&other.0).map(|(a, b)| a != b).collect()
    }
}

impl QueryDigest {
    fn add(&mut self, fingerprint: Fingerprint) {
        self.count += 1;
        self.shape = self.shape.wrapping_add(fingerprint.shape);
        self.exact = self.exact.wrapping_add(fingerprint.exact());
    }
}

/// The hashes of one result.
#[derive(Clone, Copy, Default)]
pub(super) struct Fingerprint {
    /// Of all but the floats' digits.
    pub shape: u64,
    floats: u64,
}

impl Fingerprint {
    pub fn of_result(result: &QueryResult) -> Fingerprint {
        let QueryResult { query, time_ns, trigger, target, .. } = *result;
        let mut print = Fingerprint::begin(query, time_ns, trigger, target);
        result.values.iter().for_each(|value| print.add(value.into()));
        print
    }

    /// Of everything.
    pub fn exact(self) -> u64 {
        mix(self.shape, self.floats)
    }

    #[inline]
    fn begin(query: u32, time_ns: i64, trigger: Option<u64>, target: u64) -> Fingerprint {
        let head = [query.into(), time_ns as u64, trigger.unwrap_or(u64::MAX), target];
        let shape = head.into_iter().fold(0x243f_6a88_85a3_08d3, mix);
        Fingerprint { shape, floats: 0x1319_8a2e_0370_7344 }
    }

    /// A column has one type, so a value need only be told from null and from its like.
    #[inline(always)]
    fn add(&mut self, value: ValueRef) {
        let shape = self.shape;
        self.shape = match value {
            ValueRef::Null => mix(shape, 0),
            ValueRef::Bool(flag) => mix(shape, 1 + u64::from(flag)),
            ValueRef::Int(number) => mix(mix(shape, 1), number as u64),
            ValueRef::Float(number) => {
                // Adding zero turns -0.0 into 0.0.
                self.floats = mix(self.floats, (number + 0.0).to_bits());
                mix(shape, 1)
            }
            ValueRef::Text(text) => {
                let (words, rest) = text.as_chunks();
                let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
                let words = words.iter().map(|word| u64::from_le_bytes(*word));
                mix(words.fold(mix(shape, 1 + text.len() as u64), mix), last)
            }
        };
    }
}

/// A folded multiplication, by the golden ratio's bits: each bit of the input moves all others.
#[inline]
fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_add(0xa409_3822_299f_31d0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Value;

    fn answer(results: &[(i64, &[Value])]) -> Answer {
        let mut answer = Answer::empty(1);
        for (time_ns, values) in results {
            let values = values.to_vec();
            answer.add_result(&QueryResult {
                time_ns: *time_ns,
                query: 0,
                trigger: None,
                target: 0,
                values,
            });
        }
        answer
    }

    #[test]
    fn order_and_the_sign_of_zero_do_not_count() {
        assert_eq!(
            answer(&[(1, &[Value::Float(0.0)]), (2, &[Value::Float(1.0)])]),
            answer(&[(2, &[Value::Float(1.0)]), (1, &[Value::Float(-0.0)])])
        );
    }

    #[test]
    fn near_misses_certainly_differ() {
        let text = |text: &str| Value::String(text.into());
        let (zero, one) = ([Value::Int(0)], [Value::Int(1)]);
        for (a, b) in [
            (answer(&[(1, &[Value::Null])]), answer(&[(1, &zero)])),
            (answer(&[(1, &[Value::Null])]), answer(&[(1, &[text("")])])),
            (answer(&[(1, &[Value::Null])]), answer(&[(1, &[Value::Float(0.0)])])),
            (answer(&[(1, &[text("a"), text("b")])]), answer(&[(1, &[text("ab"), text("")])])),
            (answer(&[(1, &zero), (2, &one)]), answer(&[(1, &one), (2, &zero)])),
            (answer(&[(1, &zero), (1, &zero)]), answer(&[(1, &one), (1, &one)])),
        ] {
            assert!(a.certainly_differs(&b), "{a:?}");
        }
    }

    #[test]
    fn other_digits_of_a_float_differ_but_not_certainly() {
        let (a, b) =
            (answer(&[(1, &[Value::Float(0.3)])]), answer(&[(1, &[Value::Float(0.1 + 0.2)])]));
        assert!(a != b && !a.certainly_differs(&b));
    }
}
