//! Logarithm and exponential from IEEE arithmetic alone, so that every platform agrees on each bit.

use std::f64::consts::LN_2;

/// For a normal number above 0.
pub fn log(x: f64) -> f64 {
    let exponent = (x.to_bits() >> 52) as i32 - 1023;
    let mantissa = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | (1023 << 52));
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let series = (0..16).rev().fold(0.0, |sum, k| sum * z * z + 1.0 / f64::from(2 * k + 1));
    f64::from(exponent) * LN_2 + 2.0 * z * series
}

/// For an exponent whose result is a normal number.
pub fn exp(x: f64) -> f64 {
    let twos = (x / LN_2).round().clamp(-1022.0, 1023.0);
    let rest = (x - twos * LN_2).clamp(-1.0, 1.0);
    let series = (1..14).rev().fold(1.0, |sum, k| 1.0 + sum * (rest * (1.0 / f64::from(k))));
    series * f64::from_bits(((twos as i64 + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_agree_with_the_platform_to_twelve_digits() {
        for step in -7_000..7_000 {
            let x = f64::from(step) / 10.01;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-12, "exp({x})");
            assert!((super::log(x.exp()) - x).abs() < 1e-12 * x.abs().max(1.0), "log of exp({x})");
        }
    }
}
