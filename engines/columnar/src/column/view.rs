//! Reads a column whose type the caller knows, and compares its rows.

use std::cmp::Ordering;

use bytemuck::cast_slice;
use cepbench_sdk::{Column, Values};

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

/// Compares rows of two columns of one type. Neither row is null.
#[inline(always)]
pub fn compare_values(
    (left, a): (&Column<'_>, usize),
    (right, b): (&Column<'_>, usize),
) -> Ordering {
    match (&left.values, &right.values) {
        (Values::Int(left), Values::Int(right)) => left[a].cmp(&right[b]),
        (Values::Float(left), Values::Float(right)) => ordinal(left[a]).cmp(&ordinal(right[b])),
        (Values::Text(left), Values::Text(right)) => left.get(a).cmp(right.get(b)),
        (Values::Boolean(left), Values::Boolean(right)) => left[a].cmp(&right[b]),
        _ => unreachable!("both columns have one type"),
    }
}

/// Compares two rows of a column as keys, so that null is first.
#[inline]
pub fn compare_rows(column: &Column<'_>, a: usize, b: usize) -> Ordering {
    match (column.is_null(a), column.is_null(b)) {
        (false, false) => compare_values((column, a), (column, b)),
        (a_is_null, b_is_null) => b_is_null.cmp(&a_is_null),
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
