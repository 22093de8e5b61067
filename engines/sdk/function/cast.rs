//! `CAST`. Each gives none where the cast fails.

use crate::Value;

/// 2^63, the least float that is above every int.
const ABOVE_INTS: f64 = -(i64::MIN as f64);

pub fn to_int(value: &Value<'_>) -> Option<i64> {
    match value {
        Value::Float(x) if (-ABOVE_INTS..ABOVE_INTS).contains(x) => Some(*x as i64),
        Value::Text(text) => text.trim_matches(' ').parse().ok(),
        Value::Boolean(flag) => Some(i64::from(*flag)),
        _ => None,
    }
}

pub fn to_float(value: &Value<'_>) -> Option<f64> {
    match value {
        Value::Text(text) => text.trim_matches(' ').parse().ok(),
        Value::Boolean(flag) => Some(f64::from(*flag)),
        _ => None,
    }
}

pub fn to_string(value: &Value<'_>) -> Option<String> {
    match value {
        Value::Int(number) => Some(number.to_string()),
        Value::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}

pub fn to_bool(value: &Value<'_>) -> Option<bool> {
    match value {
        Value::Int(number) => Some(*number != 0),
        Value::Float(number) => Some(*number != 0.0),
        Value::Text(text) => text.trim_matches(' ').to_ascii_lowercase().parse().ok(),
        _ => None,
    }
}
