//! Reads a column whose type the caller knows, and compares its rows.

use std::cmp::Ordering;
use std::ops::Range;

use bytemuck::cast_slice;
use cepbench_sdk::{Column, Texts, Values};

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
pub fn texts<'a>(column: &Column<'a>) -> Texts<'a> {
    match column.values {
        Values::Text(texts) => texts,
        _ => unreachable!("the column holds text"),
    }
}

/// The text of a row that is not null.
#[inline(always)]
pub fn text_at<'a>(column: &Column<'a>, row: usize) -> Option<&'a [u8]> {
    (!column.is_null(row)).then(|| texts(column).get(row))
}

#[inline]
pub fn length(column: &Column<'_>) -> usize {
    match column.values {
        Values::Int(_) | Values::Float(_) => words(column).len(),
        Values::Text(texts) => texts.offsets.len() - 1,
        Values::Boolean(flags) => flags.len(),
    }
}

/// Some of a column's rows, the first of which is a multiple of 64.
pub fn slice<'a>(column: &Column<'a>, rows: Range<usize>) -> Column<'a> {
    assert!(rows.start.is_multiple_of(64), "a bitmap is cut between its words");
    let validity = column.validity.map(|words| &words[rows.start / 64..rows.end.div_ceil(64)]);
    let values = match column.values {
        Values::Int(numbers) => Values::Int(&numbers[rows]),
        Values::Float(numbers) => Values::Float(&numbers[rows]),
        Values::Boolean(flags) => Values::Boolean(&flags[rows]),
        Values::Text(texts) => {
            Values::Text(Texts { offsets: &texts.offsets[rows.start..=rows.end], ..texts })
        }
    };
    Column { validity, values }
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

/// As `as f64`, without the slow call that converts all 128 bits unless it is needed.
#[inline]
pub fn nearest_float(number: i128) -> f64 {
    #[cold]
    #[inline(never)]
    fn wide(number: i128) -> f64 {
        number as f64
    }
    i64::try_from(number).map_or_else(|_| wide(number), |number| number as f64)
}
