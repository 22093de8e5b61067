//! Sums and products of floats with no rounding until the end.

use num_bigint::{BigInt, Sign};

use super::memory::ALLOCATION_BYTES;
use crate::model::Value;

/// The number `units * 2^exponent`.
#[derive(Clone, Default)]
pub struct Exact {
    units: BigInt,
    exponent: i32,
}

impl From<f64> for Exact {
    fn from(number: f64) -> Exact {
        if number == 0.0 {
            return Exact::default();
        }
        let (fraction, exponent) = libm::frexp(number);
        // A float has 53 bits, so this product is a whole number.
        let units = libm::scalbn(fraction, 53) as i64;
        Exact { units: units.into(), exponent: exponent - 53 }
    }
}

impl Exact {
    pub fn add(&mut self, other: &Exact) {
        if other.exponent < self.exponent {
            self.units <<= self.exponent - other.exponent;
            self.exponent = other.exponent;
        }
        self.units += &other.units << (other.exponent - self.exponent);
    }

    pub fn times(&self, other: &Exact) -> Exact {
        Exact { units: &self.units * &other.units, exponent: self.exponent + other.exponent }
    }

    /// The nearest float over the divisor, which is finite even where only the quotient fits a float.
    pub fn over(&self, divisor: f64) -> f64 {
        const SCALE: i32 = 128;
        match self.rounded_times_two_to(0) {
            rounded if rounded.is_finite() => rounded / divisor,
            _ => libm::scalbn(self.rounded_times_two_to(-SCALE) / divisor, SCALE),
        }
    }

    /// The nearest float, with ties to even; infinite if it is too large.
    fn rounded_times_two_to(&self, scale: i32) -> f64 {
        let magnitude = self.units.magnitude();
        let dropped = magnitude.bits().saturating_sub(64);
        let top = (magnitude >> dropped).iter_u64_digits().next().unwrap_or(0);
        // The lowest bit stands for all the dropped ones, so that the cast rounds as they would.
        let inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let rounded = (top | u64::from(inexact)) as f64;
        let scaled = libm::scalbn(rounded, self.exponent + dropped as i32 + scale);
        if self.units.sign() == Sign::Minus { -scaled } else { scaled }
    }

    pub fn heap_bytes(&self) -> usize {
        ALLOCATION_BYTES + self.units.bits() as usize / 8
    }

    /// Adds values that are equal only for equal numbers.
    pub fn describe(&self, values: &mut Vec<Value>) {
        let zeros = self.units.trailing_zeros().unwrap_or(0);
        values.push(Value::String((&self.units >> zeros).to_string().into()));
        values.push(Value::Int(i64::from(self.exponent) + zeros as i64));
    }
}

/// A sum that is exactly `high + low + rest`. Two floats hold most sums, in less time and space
/// than a big number.
#[derive(Clone, Default)]
pub struct ExactSum {
    high: f64,
    low: f64,
    rest: Option<Box<Exact>>,
}

impl ExactSum {
    pub fn add(&mut self, number: f64) {
        let (high, lost) = sum_and_error(self.high, number);
        let (low, lost_again) = sum_and_error(self.low, lost);
        // After an overflow this is NaN.
        if lost_again == 0.0 {
            (self.high, self.low) = (high, low);
        } else {
            self.rest.get_or_insert_default().add(&number.into());
        }
    }

    pub fn merge(&mut self, other: &ExactSum) {
        self.add(other.high);
        self.add(other.low);
        if let Some(rest) = &other.rest {
            self.rest.get_or_insert_default().add(rest);
        }
    }

    /// The sum, rounded once, over the divisor.
    pub fn over(&self, divisor: f64) -> f64 {
        let rounded = self.high + self.low;
        if self.rest.is_none() && rounded.is_finite() {
            rounded / divisor
        } else {
            self.total().over(divisor)
        }
    }

    pub fn total(&self) -> Exact {
        let mut total = self.rest.as_deref().cloned().unwrap_or_default();
        total.add(&self.high.into());
        total.add(&self.low.into());
        total
    }

    pub fn heap_bytes(&self) -> usize {
        self.rest.as_ref().map_or(0, |rest| size_of::<Exact>() + rest.heap_bytes())
    }
}

/// The rounded sum, and exactly what the rounding lost. This is Knuth's TwoSum.
fn sum_and_error(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_as_added = sum - a;
    (sum, (a - (sum - b_as_added)) + (b - b_as_added))
}
