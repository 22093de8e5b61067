//! How far a right engine's floats may be from the oracle's.
//!
//! A float that is only copied or picked has no error. Each operation adds its own rounding to what
//! its operands' errors can do, so that a difference of two close sums gets the room that it needs.

use crate::model::Value;

/// A value, and a bound on a right engine's error in it. That is 0 unless it is a computed float.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub value: Value,
    /// Never NaN, but perhaps infinite.
    pub error: f64,
}

impl Estimate {
    pub const NULL: Estimate = Estimate::exact(Value::Null);

    pub const fn exact(value: Value) -> Estimate {
        Estimate { value, error: 0.0 }
    }

    /// A float that one more operation has rounded, or null if it is not finite.
    pub fn rounded(number: f64, earlier_error: f64) -> Estimate {
        if !number.is_finite() {
            return Estimate::NULL;
        }
        let error = earlier_error + rounding_error(number);
        Estimate {
            value: Value::Float(number),
            error: if error.is_nan() { f64::INFINITY } else { error },
        }
    }

    /// The number, if it is a float.
    pub fn float(&self) -> Option<f64> {
        match self.value {
            Value::Float(number) => Some(number),
            _ => None,
        }
    }
}

/// A few units in the last place, which also admits a maths library that does not round exactly.
pub fn rounding_error(number: f64) -> f64 {
    if number == 0.0 { 0.0 } else { 4.0 * f64::EPSILON * number.abs().max(f64::MIN_POSITIVE) }
}

/// The error of plain addition in any order, for terms whose absolute values add up to `magnitude`.
pub fn addition_error(count: i64, magnitude: f64) -> f64 {
    count as f64 * f64::EPSILON * magnitude
}

/// The most that `operation` moves when each operand moves by its error, either way.
pub fn spread(
    operation: impl Fn(f64, f64) -> f64,
    (a, a_error): (f64, f64),
    (b, b_error): (f64, f64),
) -> f64 {
    if a_error == 0.0 && b_error == 0.0 {
        return 0.0;
    }
    let centre = operation(a, b);
    let mut most: f64 = 0.0;
    for moved_a in [a - a_error, a + a_error] {
        for moved_b in [b - b_error, b + b_error] {
            let distance = (operation(moved_a, moved_b) - centre).abs();
            most = most.max(if distance.is_nan() { f64::INFINITY } else { distance });
        }
    }
    most
}

/// [`spread`], for one operand.
pub fn spread_of_one(operation: impl Fn(f64) -> f64, operand: (f64, f64)) -> f64 {
    spread(|number, _| operation(number), operand, (0.0, 0.0))
}

/// The square root of a number that a right engine never finds negative.
pub fn square_root(number: f64, error: f64) -> Estimate {
    Estimate::rounded(number.sqrt(), spread_of_one(|x| x.max(0.0).sqrt(), (number, error)))
}
