//! Loops over columns of text, which work on its bytes and allocate nothing for a row.

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Column, like};

use crate::column::{Vector, length, text_at};

/// A part of each text, or null.
#[inline]
pub fn map_texts<'a>(
    column: &Column<'a>,
    mut part: impl FnMut(&'a [u8]) -> Option<&'a [u8]>,
) -> Vector {
    let mut vector = Vector::new(ValueType::Text);
    (0..length(column)).for_each(|row| vector.push_text(text_at(column, row).and_then(&mut part)));
    vector
}

/// Whether each text passes, or null.
#[inline]
pub fn test_texts(column: &Column<'_>, mut test: impl FnMut(&[u8]) -> Option<bool>) -> Vector {
    let mut vector = Vector::new(ValueType::Boolean);
    (0..length(column)).for_each(|row| vector.push_flag(text_at(column, row).and_then(&mut test)));
    vector
}

/// `LIKE` with a constant pattern. Most are one piece of text with a `%` at either end or both.
pub fn like_constant(column: &Column<'_>, pattern: &[u8]) -> Vector {
    let after_start = pattern.strip_prefix(b"%");
    let rest = after_start.unwrap_or(pattern);
    let before_end = rest.strip_suffix(b"%");
    let piece = before_end.unwrap_or(rest);
    if piece.contains(&b'%') || piece.contains(&b'_') {
        return test_texts(column, |text| Some(like(text, pattern)));
    }
    match (after_start, before_end) {
        (None, None) => test_texts(column, |text| Some(text == piece)),
        (None, Some(_)) => test_texts(column, |text| Some(text.starts_with(piece))),
        (Some(_), None) => test_texts(column, |text| Some(text.ends_with(piece))),
        (Some(_), Some(_)) => {
            let finder = memchr::memmem::Finder::new(piece);
            test_texts(column, |text| Some(finder.find(text).is_some()))
        }
    }
}
