//! How often each value occurs: the state of `count(DISTINCT)`, `median` and `percentile`.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use super::memory::string_bytes;
use super::rounding::Estimate;
use crate::model::Value;

/// The smallest node of a tree, which has room for 11 entries.
const NODE_BYTES: usize = 400;

/// Many windows hold a single value, which needs no tree.
#[derive(Clone, Default)]
pub enum Tally {
    #[default]
    Empty,
    One(Estimate),
    Many(Box<Counts>),
}

#[derive(Clone, Default)]
pub struct Counts {
    values: BTreeMap<Value, u64>,
    /// How often each error above 0 occurs.
    errors: BTreeMap<Value, u64>,
    total: u64,
    string_bytes: usize,
    /// The value that was last found by its rank, and how many are below it. The next search starts
    /// here, and is short since a window changes little between results.
    cursor: Option<(Value, u64)>,
}

impl Tally {
    pub fn add(&mut self, estimate: Estimate) {
        match self {
            Tally::Empty => *self = Tally::One(estimate),
            _ => self.counts().change_by(&Tally::One(estimate), 1),
        }
    }

    pub fn merge(&mut self, other: &Tally) {
        self.counts().change_by(other, 1);
    }

    /// Takes out values that were added.
    pub fn remove(&mut self, other: &Tally) {
        self.counts().change_by(other, -1);
    }

    fn counts(&mut self) -> &mut Counts {
        if !matches!(self, Tally::Many(_)) {
            let mut counts = Counts::default();
            counts.change_by(self, 1);
            *self = Tally::Many(Box::new(counts));
        }
        match self {
            Tally::Many(counts) => counts,
            _ => unreachable!("it has just been given its counts"),
        }
    }

    pub fn total(&self) -> u64 {
        match self {
            Tally::Empty => 0,
            Tally::One(_) => 1,
            Tally::Many(counts) => counts.total,
        }
    }

    pub fn distinct(&self) -> u64 {
        match self {
            Tally::Many(counts) => counts.values.len() as u64,
            _ => self.total(),
        }
    }

    /// The value at a place in ascending order, counted from 1. A right engine may find a neighbour
    /// there, so the error is the largest of all.
    pub fn at_rank(&mut self, rank: u64) -> Estimate {
        match self {
            Tally::Empty => Estimate::NULL,
            Tally::One(estimate) => estimate.clone(),
            Tally::Many(counts) => {
                let error = match counts.errors.last_key_value() {
                    Some((Value::Float(error), _)) => *error,
                    _ => 0.0,
                };
                counts.seek(rank).map_or(Estimate::NULL, |value| Estimate { value, error })
            }
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Tally::Empty => 0,
            Tally::One(estimate) => string_bytes(&estimate.value),
            Tally::Many(counts) => {
                let entries = counts.values.len() + counts.errors.len();
                let entry_bytes = 2 * entries * size_of::<(Value, u64)>();
                size_of::<Counts>() + entry_bytes.max(NODE_BYTES) + counts.string_bytes
            }
        }
    }

    /// Adds values that are equal only for equal tallies or, without `with_counts`, equal sets.
    pub fn describe(&self, with_counts: bool, values: &mut Vec<Value>) {
        values.push(Value::Int(self.distinct() as i64));
        let mut describe = |value: &Value, count: u64| {
            values.push(value.clone());
            if with_counts {
                values.push(Value::Int(count as i64));
            }
        };
        match self {
            Tally::Empty => {}
            Tally::One(estimate) => describe(&estimate.value, 1),
            Tally::Many(counts) => {
                counts.values.iter().for_each(|(value, &count)| describe(value, count));
            }
        }
    }
}

impl Counts {
    /// Adds the other's values, or with a sign of -1 removes them.
    fn change_by(&mut self, other: &Tally, sign: i64) {
        match other {
            Tally::Empty => {}
            Tally::One(Estimate { value, error }) => {
                self.change(value, sign);
                if *error > 0.0 {
                    change_count(&mut self.errors, &Value::Float(*error), sign);
                }
            }
            Tally::Many(other) => {
                for (value, &count) in &other.values {
                    self.change(value, sign * count as i64);
                }
                for (error, &count) in &other.errors {
                    change_count(&mut self.errors, error, sign * count as i64);
                }
            }
        }
    }

    fn change(&mut self, value: &Value, by: i64) {
        let entries_before = self.values.len();
        change_count(&mut self.values, value, by);
        if self.values.len() > entries_before {
            self.string_bytes += string_bytes(value);
        } else if self.values.len() < entries_before {
            self.string_bytes -= string_bytes(value);
        }
        self.total = self.total.wrapping_add_signed(by);
        if let Some((at, below)) = &mut self.cursor
            && *value < *at
        {
            *below = below.wrapping_add_signed(by);
        }
    }

    fn seek(&mut self, rank: u64) -> Option<Value> {
        // Null sorts below every value.
        let (mut at, mut below) = self.cursor.take().unwrap_or((Value::Null, 0));
        while below >= rank {
            let (value, count) = self.values.range(..&at).next_back()?;
            (at, below) = (value.clone(), below - count);
        }
        loop {
            let up_to_here = below + self.values.get(&at).copied().unwrap_or(0);
            if up_to_here >= rank {
                self.cursor = Some((at.clone(), below));
                return Some(at);
            }
            let (value, _) = self.values.range((Excluded(&at), Unbounded)).next()?;
            (at, below) = (value.clone(), up_to_here);
        }
    }
}

fn change_count(counts: &mut BTreeMap<Value, u64>, value: &Value, by: i64) {
    let count = counts.entry(value.clone()).or_default();
    *count = count.wrapping_add_signed(by);
    if *count == 0 {
        counts.remove(value);
    }
}
