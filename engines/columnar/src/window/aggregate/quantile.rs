//! `percentile` and `median` of a group that is read once, by selection.

use cepbench_sdk::AggregateFunction;
use serde::{Deserialize, Serialize};

use super::folds::{Entry, Fold, Settings};
use crate::column::{mirror_negative, ordinal};

/// Equal values are counted together once there are this many, so that memory follows the
/// different ones.
const MANY_VALUES: usize = 2048;

/// Floats are kept as their ordinals.
#[derive(Default, Serialize, Deserialize)]
pub struct Quantile {
    loose: Vec<i64>,
    /// Rising values, each with how often it occurs.
    counted: Vec<(i64, u64)>,
}

impl Quantile {
    #[inline(never)]
    fn count_loose(&mut self) {
        self.loose.sort_unstable();
        let runs = self.loose.chunk_by(|a, b| a == b);
        self.counted.extend(runs.map(|run| (run[0], run.len() as u64)));
        self.loose.clear();
        // The stable sort merges the two runs.
        self.counted.sort_by_key(|entry| entry.0);
        self.counted.dedup_by(|later, earlier| {
            let is_equal = later.0 == earlier.0;
            if is_equal {
                earlier.1 += later.1;
            }
            is_equal
        });
    }

    /// The value that has so many before it.
    fn nth(&mut self, place: u64) -> i64 {
        if self.counted.is_empty() {
            return *self.loose.select_nth_unstable(place as usize).1;
        }
        self.count_loose();
        let mut passed = 0;
        let found = self.counted.iter().find(|(_, count)| {
            passed += count;
            passed > place
        });
        found.expect("the place is below the count").0
    }
}

impl Fold for Quantile {
    #[inline(always)]
    fn add(&mut self, settings: &Settings, entry: Entry<'_>) {
        let bits = entry.bits();
        self.loose.push(if settings.is_float {
            ordinal(f64::from_bits(bits))
        } else {
            bits as i64
        });
        if self.loose.len() >= MANY_VALUES.max(self.counted.len()) {
            self.count_loose();
        }
    }

    #[inline(never)]
    fn read(&mut self, settings: &Settings, _: i64) -> Option<u64> {
        let count = self.loose.len() as u64 + self.counted.iter().map(|it| it.1).sum::<u64>();
        if count == 0 {
            return None;
        }
        let [above, below] = settings.share.map(u128::from);
        let at_or_below = ((u128::from(count) * above).div_ceil(below) as u64).max(1);
        let value = self.nth(at_or_below - 1);
        if !settings.is_float {
            return Some(value as u64);
        }
        let float = |ordinal: i64| f64::from_bits(mirror_negative(ordinal) as u64);
        if settings.function == AggregateFunction::Median && count.is_multiple_of(2) {
            return Some(float(value).midpoint(float(self.nth(at_or_below))).to_bits());
        }
        Some(float(value).to_bits())
    }
}
