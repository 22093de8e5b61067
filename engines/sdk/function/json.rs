//! `array_contains`.

use serde_json::Value as Json;

use crate::Value;

/// None if the text is no JSON array.
pub fn contains(text: &str, wanted: &Value<'_>) -> Option<bool> {
    let elements: Vec<Json> = serde_json::from_str(text).ok()?;
    Some(elements.iter().any(|element| match wanted {
        Value::Int(number) if element.is_i64() => element.as_i64() == Some(*number),
        Value::Int(number) => element.as_f64() == Some(*number as f64),
        Value::Float(number) => element.as_f64() == Some(*number),
        Value::Text(text) => element.as_str() == Some(text),
        Value::Boolean(flag) => element.as_bool() == Some(*flag),
        Value::Null => false,
    }))
}
