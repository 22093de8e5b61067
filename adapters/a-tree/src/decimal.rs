//! Floats as the decimals that a-tree compares: 64 bits of digits, and at most 28 places.
//!
//! A float's shortest decimal form keeps its order among other floats. A field too large or too
//! small for a decimal becomes the nearest bound, and literals lie strictly inside the bounds, so
//! every comparison comes out as it would between the floats.

const SMALLEST: f64 = 1e-11;
const LARGEST: f64 = 1e18;

/// The digits, and how many of them follow the point.
pub fn of_field(number: f64) -> (i64, u32) {
    if number == 0.0 {
        return (0, 0);
    }
    let text = number.abs().clamp(SMALLEST, LARGEST).to_string();
    let (whole, places) = text.split_once('.').unwrap_or((&text, ""));
    let digits = whole.bytes().chain(places.bytes());
    let digits = digits.fold(0, |digits, digit| digits * 10 + i64::from(digit - b'0'));
    (if number < 0.0 { -digits } else { digits }, places.len() as u32)
}

/// # Errors
/// If it is not strictly inside the bounds.
pub fn of_literal(number: f64) -> Result<String, String> {
    if number == 0.0 {
        Ok("0.0".into())
    } else if number.abs() <= SMALLEST || number.abs() >= LARGEST {
        Err("a-tree's decimals do not reach so large or so small a float".into())
    } else if number.fract() == 0.0 {
        Ok(format!("{number}.0"))
    } else {
        Ok(number.to_string())
    }
}
