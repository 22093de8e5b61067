//! Columns that the engine owns, and the loops that move and test them.
//!
//! A *selection* is a list of rising row numbers. One as long as its table is the whole table.

pub mod gather;
pub mod select;
mod vector;

use bytemuck::cast_slice;
use cepbench_sdk::{Column, Values};

pub use vector::Vector;

/// The bits of a column of ints or floats.
#[inline]
pub fn words<'a>(column: &Column<'a>) -> &'a [u64] {
    match column.values {
        Values::Int(numbers) => cast_slice(numbers),
        Values::Float(numbers) => cast_slice(numbers),
        _ => unreachable!("the column holds numbers"),
    }
}

#[inline]
pub fn ints<'a>(column: &Column<'a>) -> &'a [i64] {
    cast_slice(words(column))
}

#[inline]
pub fn flags<'a>(column: &Column<'a>) -> &'a [u8] {
    match column.values {
        Values::Boolean(flags) => flags,
        _ => unreachable!("the column holds booleans"),
    }
}

#[inline]
pub fn length(column: &Column<'_>) -> usize {
    match column.values {
        Values::Int(_) | Values::Float(_) => words(column).len(),
        Values::Text(texts) => texts.offsets.len() - 1,
        Values::Boolean(flags) => flags.len(),
    }
}

/// An int that sorts as the float does.
#[inline]
pub fn ordinal(number: f64) -> i64 {
    mirror_negative((number + 0.0).to_bits() as i64)
}

/// The bits of the float that has this ordinal, or the other way round.
#[inline]
pub fn mirror_negative(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}
