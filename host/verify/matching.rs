//! Pairs due results with given ones that are alike but for their floats.
//!
//! A given result may be within the tolerance of several due ones. Taking the nearest could rob
//! another of its only partner, so this finds a maximum bipartite matching.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::Range;

use crate::model::{Expected, QueryResult, Value};

/// Bounds the time, which can be quadratic where many results are near in some columns only.
const MOST_COMPARISONS: u64 = 200_000_000;

#[derive(Debug, thiserror::Error)]
#[error("too many results are alike but for their floats to compare them one by one")]
pub struct TooManyAlike;

/// Results of one query that differ only in their floats.
#[derive(Default)]
pub(super) struct Alike {
    pub due: Vec<Expected>,
    pub given: Vec<QueryResult>,
}

impl Alike {
    /// For each given result, the place of the due one that it is paired with. Reorders both lists.
    pub fn partners(&mut self) -> Result<Vec<Option<usize>>, TooManyAlike> {
        match (&self.due[..], &self.given[..]) {
            ([], _) | (_, []) => return Ok(vec![None; self.given.len()]),
            ([due], [given]) => return Ok(vec![due.accepts(given).then_some(0)]),
            _ => {}
        }
        let column = most_varied_column(&self.given);
        let highest = |due: &Expected| float(&due.result, column) + due.tolerance(column);
        self.due.sort_by(|a, b| highest(a).total_cmp(&highest(b)));
        self.given.sort_by(|a, b| float(a, column).total_cmp(&float(b, column)));

        let mut matcher =
            Matcher { alike: self, column, partners: vec![None; self.given.len()], comparisons: 0 };
        matcher.pair_all()?;
        Ok(matcher.partners)
    }

    /// Leaves only the results that have no partner.
    pub fn without_pairs(mut self) -> Result<Alike, TooManyAlike> {
        let partners = self.partners()?;
        let mut due: Vec<Option<Expected>> = self.due.into_iter().map(Some).collect();
        let mut given = Vec::new();
        for (result, partner) in self.given.into_iter().zip(partners) {
            match partner {
                Some(place) => due[place] = None,
                None => given.push(result),
            }
        }
        Ok(Alike { due: due.into_iter().flatten().collect(), given })
    }
}

/// Zero for what is no float.
fn float(result: &QueryResult, column: usize) -> f64 {
    match result.values.get(column) {
        Some(Value::Float(number)) => *number,
        _ => 0.0,
    }
}

fn most_varied_column(results: &[QueryResult]) -> usize {
    let variety = |&column: &usize| {
        BTreeSet::from_iter(results.iter().map(|result| float(result, column).to_bits())).len()
    };
    (0..results[0].values.len()).max_by_key(variety).unwrap_or(0)
}

struct Matcher<'a> {
    /// The given results are sorted by `column`, and the due ones by the most that they accept there.
    alike: &'a Alike,
    column: usize,
    partners: Vec<Option<usize>>,
    comparisons: u64,
}

impl Matcher<'_> {
    fn pair_all(&mut self) -> Result<(), TooManyAlike> {
        // Each takes the lowest that is free. Where only one column varies, nothing does better.
        let mut free: BTreeSet<usize> = (0..self.partners.len()).collect();
        let mut unpaired = Vec::new();
        for due in 0..self.alike.due.len() {
            match self.take_accepted(due, &mut free, 0)? {
                Some(given) => self.partners[given] = Some(due),
                None => unpaired.push(due),
            }
        }

        let mut free_count = free.len();
        let mut unvisited: BTreeSet<usize> = (0..self.partners.len()).collect();
        for due in unpaired {
            if free_count > 0 && self.augment(due, &mut unvisited)? {
                free_count -= 1;
            }
        }
        Ok(())
    }

    /// Looks for a chain of exchanges that frees a partner for `start`, and makes them.
    ///
    /// What a failed search has visited stays out of `unvisited`, since no later chain can use it.
    fn augment(
        &mut self,
        start: usize,
        unvisited: &mut BTreeSet<usize>,
    ) -> Result<bool, TooManyAlike> {
        // Each step is a due result, and the given one that it would have to let go of.
        let mut steps = VecDeque::from([(start, None)]);
        let mut reached_by: HashMap<usize, (usize, Option<usize>)> = HashMap::new();
        while let Some((due, held)) = steps.pop_front() {
            let mut from = 0;
            while let Some(given) = self.take_accepted(due, unvisited, from)? {
                from = given;
                reached_by.insert(given, (due, held));
                if let Some(rival) = self.partners[given] {
                    steps.push_back((rival, Some(given)));
                    continue;
                }
                let mut next = Some(given);
                while let Some(given) = next {
                    let (taker, let_go) = reached_by[&given];
                    self.partners[given] = Some(taker);
                    next = let_go;
                }
                unvisited.extend(reached_by.into_keys());
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Removes and gives the first of `candidates`, from that place on, that the due result accepts.
    fn take_accepted(
        &mut self,
        due: usize,
        candidates: &mut BTreeSet<usize>,
        from: usize,
    ) -> Result<Option<usize>, TooManyAlike> {
        let due = &self.alike.due[due];
        let near = self.near(due);
        for &given in candidates.range(near.start.max(from)..near.end) {
            self.comparisons += 1;
            if self.comparisons > MOST_COMPARISONS {
                return Err(TooManyAlike);
            }
            if due.accepts(&self.alike.given[given]) {
                candidates.remove(&given);
                return Ok(Some(given));
            }
        }
        Ok(None)
    }

    /// The places of the given results that are within the tolerance in the sorted column.
    fn near(&self, due: &Expected) -> Range<usize> {
        let (value, tolerance) = (float(&due.result, self.column), due.tolerance(self.column));
        let given = &self.alike.given;
        let start = given.partition_point(|each| value - float(each, self.column) > tolerance);
        let end = given.partition_point(|each| float(each, self.column) - value <= tolerance);
        start..end
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn given(floats: &[f64]) -> QueryResult {
        let values = floats.iter().map(|number| Value::Float(*number)).collect();
        QueryResult { time_ns: 0, query: 0, trigger: None, target: 0, values }
    }

    fn due(floats: &[f64], errors: &[f64]) -> Expected {
        Expected { result: given(floats), errors: errors.to_vec() }
    }

    /// The size of a maximum matching, by trying them all.
    fn most_pairs(due: &[Expected], given: &[QueryResult]) -> usize {
        let Some((first, rest)) = due.split_first() else { return 0 };
        let mut most = most_pairs(rest, given);
        for place in (0..given.len()).filter(|&place| first.accepts(&given[place])) {
            let mut others = given.to_vec();
            others.remove(place);
            most = most.max(1 + most_pairs(rest, &others));
        }
        most
    }

    #[test]
    fn an_equal_result_is_passed_over_where_another_needs_it() {
        let alike = Alike {
            due: vec![due(&[1.0], &[0.1]), due(&[1.05], &[0.06])],
            given: vec![given(&[1.0]), given(&[0.92])],
        };
        let left = alike.without_pairs().unwrap();
        assert!(left.due.is_empty() && left.given.is_empty());
    }

    #[test]
    fn as_many_are_paired_as_can_be() {
        for seed in 0..1500 {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut draw = |most: i32| [(); 2].map(|()| f64::from(random.random_range(0..=most)));
            let due: Vec<_> = (0..6).map(|_| due(&draw(4), &draw(3))).collect();
            let given: Vec<_> = (0..4 + seed % 3).map(|_| given(&draw(4))).collect();
            let (most, count) = (most_pairs(&due, &given), given.len());
            let left = Alike { due, given }.without_pairs().unwrap();
            assert_eq!((left.due.len(), left.given.len()), (6 - most, count - most), "seed {seed}");
        }
    }

    #[test]
    fn many_alike_results_in_opposite_orders_are_paired_within_the_bound_on_comparisons() {
        let alike = Alike {
            due: (0..30_000).map(|n| due(&[1.0, n.into()], &[0.1, 0.1])).collect(),
            given: (1..30_001).rev().map(|n| given(&[1.0, f64::from(n) + 0.05])).collect(),
        };
        let left = alike.without_pairs().unwrap();
        assert_eq!((left.due.len(), left.given.len()), (1, 1));
    }
}
