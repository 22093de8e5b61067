use std::collections::VecDeque;

use super::function::Retention;

/// `ema`. Floats are held as their bits, so that equal states compare and hash alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct MovingAverage {
    weight: u64,
    /// Oldest first. The average starts from the oldest value, so a sliding one needs them all. A
    /// growing one holds just its average so far.
    values: VecDeque<u64>,
}

impl MovingAverage {
    pub fn new(weight: f64) -> MovingAverage {
        MovingAverage { weight: weight.to_bits(), values: VecDeque::new() }
    }

    pub fn add(&mut self, value: f64, retention: Retention) {
        self.values.push_back(value.to_bits());
        if retention == Retention::Growing
            && let Some(average) = self.value()
        {
            self.values.clear();
            self.values.push_back(average.to_bits());
        }
    }

    pub fn remove_oldest(&mut self) {
        self.values.pop_front();
    }

    pub fn value(&self) -> Option<f64> {
        let weight = f64::from_bits(self.weight);
        let values = self.values.iter().map(|&bits| f64::from_bits(bits));
        values.reduce(|previous, value| weight * value + (1.0 - weight) * previous)
    }
}
