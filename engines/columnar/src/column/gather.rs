//! Copies chosen rows of a column, in any order and any number of times.

use cepbench_sdk::{Column, TableWriter, Texts, Values};

use super::words;

/// Text is copied in pieces of this size, so its destination needs as much to spare.
pub const TEXT_SLACK: usize = 16;

#[inline]
pub fn values<T: Copy>(source: &[T], rows: &[u32], gathered: &mut [T]) {
    for (value, &row) in gathered.iter_mut().zip(rows) {
        *value = source[row as usize];
    }
}

pub fn text_bytes(source: &Texts<'_>, rows: &[u32]) -> usize {
    rows.iter().map(|&row| source.get(row as usize).len()).sum()
}

/// Writes text into `bytes` from `end` on, and where each row's ends into `ends`.
pub fn texts(source: &Texts<'_>, rows: &[u32], ends: &mut [u32], bytes: &mut [u8], mut end: usize) {
    for (row_end, &row) in ends.iter_mut().zip(rows) {
        let bounds = &source.offsets[row as usize..][..2];
        let (start, length) = (bounds[0] as usize, (bounds[1] - bounds[0]) as usize);
        match source.bytes.get(start..start + TEXT_SLACK) {
            Some(piece) if length <= TEXT_SLACK => {
                bytes[end..][..TEXT_SLACK].copy_from_slice(piece)
            }
            _ => bytes[end..][..length].copy_from_slice(&source.bytes[start..][..length]),
        }
        end += length;
        *row_end = end as u32;
    }
}

/// Adds a selection's rows of `column` to a table of results.
pub fn into_table(column: &Column<'_>, selection: &[u32], table: &mut TableWriter<'_>) {
    let bitmap = table.begin_column(column.value_type(), column.validity.is_some());
    for (word, rows) in bitmap.iter_mut().zip(selection.chunks(64)) {
        let bits = rows.iter().map(|&row| u64::from(!column.is_null(row as usize)));
        *word = bits.enumerate().fold(0, |word, (place, bit)| word | bit << place);
    }
    match column.values {
        Values::Int(_) | Values::Float(_) => values(words(column), selection, table.values()),
        Values::Boolean(flags) => values(flags, selection, table.values()),
        Values::Text(source) => {
            let (first, last) = (selection[0] as usize, selection[selection.len() - 1] as usize);
            let most_bytes = (source.offsets[last + 1] - source.offsets[first]) as usize;
            table.texts(most_bytes + TEXT_SLACK, |offsets, bytes| {
                offsets[0] = 0;
                texts(&source, selection, &mut offsets[1..], bytes, 0);
            });
        }
    }
}
