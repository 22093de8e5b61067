//! `round`, whose halves go away from zero.

/// None if the result does not fit.
pub fn int(number: i64, digits: i64) -> Option<i64> {
    if digits >= 0 {
        return Some(number);
    }
    // Every int rounds to 0 at 20 digits, as at any more.
    let unit = 10_i128.pow(digits.unsigned_abs().min(20) as u32);
    let magnitude = (i128::from(number).abs() + unit / 2) / unit * unit;
    i64::try_from(magnitude * i128::from(number.signum())).ok()
}

pub fn float(number: f64, digits: i64) -> f64 {
    let scale = power_of_ten(digits.unsigned_abs());
    if digits >= 0 {
        let scaled = number * scale;
        if scaled.is_finite() { scaled.round() / scale } else { number }
    } else if scale.is_finite() {
        (number / scale).round() * scale
    } else {
        0.0
    }
}

/// The float nearest to it.
fn power_of_ten(exponent: u64) -> f64 {
    if exponent < 20 {
        return 10_u64.pow(exponent as u32) as f64;
    }
    // Multiplying would round at every step, where parsing rounds once.
    format!("1e{exponent}").parse().expect("it is a number")
}
