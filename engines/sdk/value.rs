use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::queries;

/// One field of an event or a result. Text may be borrowed, and a float is always finite.
///
/// It compares and hashes as a key does: null equals null and sorts first, and the two float zeros
/// are equal. [`crate::binary`] compares as SQL does.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub enum Value<'a> {
    Null,
    Int(i64),
    Float(f64),
    Text(Cow<'a, str>),
    Boolean(bool),
}

impl Value<'_> {
    /// A float, or null where it is not finite.
    #[inline]
    pub fn finite(number: f64) -> Value<'static> {
        if number.is_finite() { Value::Float(number) } else { Value::Null }
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        matches!(self, Value::Boolean(true))
    }

    /// The same value, without copying text.
    #[inline]
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Value::Null => Value::Null,
            Value::Int(number) => Value::Int(*number),
            Value::Float(number) => Value::Float(*number),
            Value::Text(text) => Value::Text(Cow::Borrowed(text)),
            Value::Boolean(flag) => Value::Boolean(*flag),
        }
    }

    /// The same value, to keep after its batch has gone.
    #[inline]
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Value::Null => Value::Null,
            Value::Int(number) => Value::Int(number),
            Value::Float(number) => Value::Float(number),
            Value::Text(text) => Value::Text(Cow::Owned(text.into_owned())),
            Value::Boolean(flag) => Value::Boolean(flag),
        }
    }

    fn type_rank(&self) -> u8 {
        match self {
            Value::Null => 0,
            Value::Int(_) => 1,
            Value::Float(_) => 2,
            Value::Text(_) => 3,
            Value::Boolean(_) => 4,
        }
    }
}

impl<'a> From<&'a queries::Value> for Value<'a> {
    #[inline]
    fn from(literal: &'a queries::Value) -> Value<'a> {
        match literal {
            queries::Value::Null => Value::Null,
            queries::Value::Int(number) => Value::Int(*number),
            queries::Value::Float(number) => Value::Float(*number),
            queries::Value::Text(text) => Value::Text(Cow::Borrowed(text)),
            queries::Value::Boolean(flag) => Value::Boolean(*flag),
        }
    }
}

impl From<i64> for Value<'_> {
    #[inline]
    fn from(number: i64) -> Self {
        Value::Int(number)
    }
}

/// As [`Value::finite`].
impl From<f64> for Value<'_> {
    #[inline]
    fn from(number: f64) -> Self {
        Value::finite(number)
    }
}

impl From<String> for Value<'_> {
    #[inline]
    fn from(text: String) -> Self {
        Value::Text(Cow::Owned(text))
    }
}

impl From<bool> for Value<'_> {
    #[inline]
    fn from(flag: bool) -> Self {
        Value::Boolean(flag)
    }
}

/// None is null.
impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, Into::into)
    }
}

impl Ord for Value<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            // Adding 0.0 turns -0.0 into 0.0.
            (Value::Float(a), Value::Float(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Boolean(a), Value::Boolean(b)) => a.cmp(b),
            _ => self.type_rank().cmp(&other.type_rank()),
        }
    }
}

impl PartialOrd for Value<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::Text(a), Value::Text(b)) => a == b,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Value::Null => hasher.write_u8(2),
            Value::Int(number) => hasher.write_i64(*number),
            Value::Float(number) => hasher.write_u64((number + 0.0).to_bits()),
            Value::Text(text) => text.hash(hasher),
            Value::Boolean(flag) => flag.hash(hasher),
        }
    }
}
