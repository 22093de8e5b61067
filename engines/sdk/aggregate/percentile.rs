use super::multiset::Multiset;
use crate::Value;

/// Values split in two, so that the percentile is the greatest of the lower part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Percentile {
    numerator: u64,
    denominator: u64,
    lower: Multiset,
    upper: Multiset,
    lower_count: u64,
    count: u64,
}

impl Percentile {
    pub fn new(numerator: u64, denominator: u64) -> Percentile {
        let (lower, upper) = Default::default();
        Percentile { numerator, denominator, lower, upper, lower_count: 0, count: 0 }
    }

    pub fn add(&mut self, value: Value<'static>) {
        self.count += 1;
        if self.belongs_to_lower(&value) {
            self.lower.add(value);
            self.lower_count += 1;
        } else {
            self.upper.add(value);
        }
        self.rebalance();
    }

    /// Takes out a value that was added.
    pub fn remove(&mut self, value: Value<'static>) {
        self.count -= 1;
        if self.belongs_to_lower(&value) {
            self.lower.remove(value);
            self.lower_count -= 1;
        } else {
            self.upper.remove(value);
        }
        self.rebalance();
    }

    fn belongs_to_lower(&self, value: &Value<'static>) -> bool {
        self.lower.greatest().is_some_and(|greatest| value <= greatest)
    }

    /// One value more or less moves the boundary by at most one place.
    fn rebalance(&mut self) {
        let share = u128::from(self.count) * u128::from(self.numerator);
        let wanted = (share.div_ceil(self.denominator.into()) as u64).max(1);
        if self.lower_count > wanted
            && let Some(value) = self.lower.pop_greatest()
        {
            self.upper.add(value);
            self.lower_count -= 1;
        } else if self.lower_count < wanted
            && let Some(value) = self.upper.pop_least()
        {
            self.lower.add(value);
            self.lower_count += 1;
        }
    }

    pub fn value(&self) -> Value<'_> {
        self.lower.greatest().map_or(Value::Null, Value::borrowed)
    }

    /// The median of floats. The share must be a half.
    pub fn median(&self) -> Value<'_> {
        match (self.lower.greatest(), self.upper.least()) {
            (Some(Value::Float(below)), Some(Value::Float(above)))
                if self.count.is_multiple_of(2) =>
            {
                Value::Float(below.midpoint(*above))
            }
            _ => self.value(),
        }
    }
}
