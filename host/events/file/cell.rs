//! A cell of any format, before it has the type of a field.

use std::borrow::Cow;
use std::fmt;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::number;
use crate::text::{scale_decimal, scale_digits};

pub const MIDNIGHT_1970: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// A cell that is not null. Text formats have only `Text`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    /// Bytes that are not text.
    Bytes(&'a [u8]),
    Bool(bool),
    /// `digits / 10^scale`. An int has the scale 0.
    Decimal {
        digits: i128,
        scale: i8,
    },
    /// Always finite.
    Float(f64),
    /// Nanoseconds since 1970 UTC.
    Instant(i128),
    /// A date and time of no zone, as nanoseconds since the start of 1970.
    Local(i128),
    /// The start of a day, likewise.
    Date(i128),
    /// Nanoseconds since midnight.
    Clock(i128),
}

impl<'a> Cell<'a> {
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Cell::Text(text) => Cow::Borrowed(text),
            other => Cow::Owned(other.to_string()),
        }
    }

    /// A typed number times a factor, if that fits in 64 bits, and whether the product is exact.
    pub fn scaled(self, factor: i64) -> Option<(i64, bool)> {
        match self {
            Cell::Decimal { digits, scale } => scale_digits(digits, -i64::from(scale), factor),
            // The shortest decimal is what its writer meant: 0.1 s is 100 ms, and not a little more.
            Cell::Float(number) if factor != 1 => scale_decimal(&format!("{number:e}"), factor),
            Cell::Float(number) => {
                let whole = i64::try_from(number as i128).ok()?;
                Some((whole, number.fract() == 0.0))
            }
            _ => None,
        }
    }

    /// The float nearest to a typed number.
    pub fn float(self) -> Option<f64> {
        match self {
            Cell::Float(number) => Some(number),
            Cell::Decimal { digits, scale: 0 } => Some(digits as f64),
            // Both operands are exact, so the quotient is rounded only once.
            Cell::Decimal { digits, scale: scale @ 1..=22 } if digits.unsigned_abs() <= 1 << 53 => {
                Some(digits as f64 / 10_i128.pow(scale as u32) as f64)
            }
            Cell::Decimal { digits, scale } => {
                format!("{digits}e{}", -i32::from(scale)).parse().ok()
            }
            _ => None,
        }
    }
}

/// Whether there is a cell, and it is no word for null, such as `NA`.
pub fn has_value(cell: Option<Cell<'_>>) -> bool {
    match cell {
        Some(Cell::Text(text)) => !number::is_null(text.trim()),
        cell => cell.is_some(),
    }
}

/// The date and time so long after the start of 1970, if that is before the year 10000.
pub fn civil_time(ns: i128) -> Option<DateTime> {
    MIDNIGHT_1970.checked_add(SignedDuration::try_from_nanos_i128(ns)?).ok()
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Cell::Text(text) => f.write_str(text),
            Cell::Bytes(bytes) => write!(f, "\\x{}", hex::encode(bytes)),
            Cell::Bool(flag) => write!(f, "{flag}"),
            Cell::Float(number) => write!(f, "{number:?}"),
            Cell::Decimal { digits, scale: scale @ ..=0 } => {
                write!(f, "{digits}{}", "0".repeat(scale.unsigned_abs().into()))
            }
            Cell::Decimal { digits, scale } => {
                let (sign, scale) = (if digits < 0 { "-" } else { "" }, scale as usize);
                let padded = format!("{:0>width$}", digits.unsigned_abs(), width = scale + 1);
                let (whole, fraction) = padded.split_at(padded.len() - scale);
                write!(f, "{sign}{whole}.{fraction}")
            }
            Cell::Instant(ns) | Cell::Local(ns) | Cell::Date(ns) | Cell::Clock(ns) => {
                match (self, civil_time(ns)) {
                    (_, None) => write!(f, "{ns} ns"),
                    (Cell::Instant(_), Some(civil)) => write!(f, "{civil}Z"),
                    (Cell::Date(_), Some(civil)) => write!(f, "{}", civil.date()),
                    (Cell::Clock(_), Some(civil)) => write!(f, "{}", civil.time()),
                    (_, Some(civil)) => write!(f, "{civil}"),
                }
            }
        }
    }
}
