//! Variance from the exact sums of the values and of their squares. Nothing is rounded until it is
//! read, so neither a large mean nor a value that has left disturbs it.

use super::expansion::Expansion;

/// The square of a value outside this range would overflow or lose bits, so such values are summed
/// apart, scaled towards 1.
const TINY: f64 = 1e-100;
const HUGE: f64 = 1e100;
/// 2^600.
const SCALE: f64 = f64::from_bits((1023 + 600) << 52);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Variance {
    /// Of the values times `SCALE`.
    tiny: Option<Box<Moments>>,
    ordinary: Moments,
    /// Of the values over `SCALE`.
    huge: Option<Box<Moments>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
struct Moments {
    sum: Expansion,
    squares: Expansion,
}

impl Variance {
    pub fn add(&mut self, value: f64) {
        let (moments, scaled) = self.moments_for(value);
        moments.sum.add(scaled);
        moments.squares.add_product(scaled, scaled);
    }

    pub fn remove(&mut self, value: f64) {
        let (moments, scaled) = self.moments_for(value);
        moments.sum.add(-scaled);
        moments.squares.add_product(-scaled, scaled);
    }

    fn moments_for(&mut self, value: f64) -> (&mut Moments, f64) {
        if value.abs() > HUGE {
            (self.huge.get_or_insert_default(), value / SCALE)
        } else if value.abs() < TINY && value != 0.0 {
            (self.tiny.get_or_insert_default(), value * SCALE)
        } else {
            (&mut self.ordinary, value)
        }
    }

    /// The sum of the squared distances of `count` values from their mean, over `divisor`.
    ///
    /// It works at the scale of the largest values. What smaller ones lose there is negligible.
    pub fn value(&self, count: f64, divisor: f64) -> f64 {
        let huge = self.huge.as_deref().filter(|huge| !huge.is_zero());
        let tiny = self.tiny.as_deref().filter(|tiny| !tiny.is_zero());
        match (huge, tiny) {
            (Some(huge), _) => {
                huge.with_smaller(&self.ordinary).variance(count, divisor) * SCALE * SCALE
            }
            (None, Some(tiny)) if self.ordinary.is_zero() => {
                tiny.variance(count, divisor) / SCALE / SCALE
            }
            (None, Some(tiny)) => self.ordinary.with_smaller(tiny).variance(count, divisor),
            (None, None) => self.ordinary.variance(count, divisor),
        }
    }
}

impl Moments {
    fn is_zero(&self) -> bool {
        self.squares.parts().is_empty()
    }

    /// These moments together with those of the next smaller scale.
    fn with_smaller(&self, smaller: &Moments) -> Moments {
        let mut both = self.clone();
        for part in smaller.sum.parts() {
            both.sum.add(part / SCALE);
        }
        for part in smaller.squares.parts() {
            both.squares.add(part / SCALE / SCALE);
        }
        both
    }

    /// `(count * squares - sum * sum) / (count * divisor)`.
    fn variance(&self, count: f64, divisor: f64) -> f64 {
        let mut spread = Expansion::default();
        for &part in self.squares.parts() {
            spread.add_product(part, count);
        }
        for &a in self.sum.parts() {
            for &b in self.sum.parts() {
                spread.add_product(-a, b);
            }
        }
        spread.rounded() / (count * divisor)
    }
}
