//! Sums of floats with no rounding until the end.

use num_bigint::{BigInt, Sign};

/// The number `units * 2^exponent`.
#[derive(Default)]
pub struct ExactSum {
    units: BigInt,
    exponent: i64,
}

impl ExactSum {
    pub fn add(&mut self, number: f64) {
        if number == 0.0 {
            return;
        }
        let (biased, fraction) =
            ((number.to_bits() >> 52) as i64 & 0x7ff, number.to_bits() as i64 & ((1 << 52) - 1));
        let (mantissa, exponent) =
            if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) };
        if exponent < self.exponent {
            self.units <<= self.exponent - exponent;
            self.exponent = exponent;
        }
        let signed = if number < 0.0 { -mantissa } else { mantissa };
        self.units += BigInt::from(signed) << (exponent - self.exponent);
    }

    /// The nearest float, with ties to even; infinite if it is too large.
    pub fn rounded(&self) -> f64 {
        self.rounded_times_two_to(0)
    }

    /// The rounded sum over the count, which is finite even where the sum is not.
    pub fn mean(&self, count: i64) -> f64 {
        match self.rounded() {
            sum if sum.is_finite() => sum / count as f64,
            _ => self.rounded_times_two_to(-64) / count as f64 * two_to(64),
        }
    }

    fn rounded_times_two_to(&self, scale: i64) -> f64 {
        let magnitude = self.units.magnitude();
        let dropped = magnitude.bits().saturating_sub(64);
        let top = (magnitude >> dropped).iter_u64_digits().next().unwrap_or(0);
        // The lowest bit stands for all the dropped ones, so that the cast rounds as they would.
        let inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let rounded = (top | u64::from(inexact)) as f64;
        // In two halves, since the whole power may be beyond a float's range.
        let power = self.exponent + dropped as i64 + scale;
        let scaled = rounded * two_to(power / 2) * two_to(power - power / 2);
        if self.units.sign() == Sign::Minus { -scaled } else { scaled }
    }
}

fn two_to(power: i64) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}
