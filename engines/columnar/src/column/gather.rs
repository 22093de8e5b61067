//! Copies chosen rows of a column, in any order and any number of times.

use cepbench_sdk::{Column, TableWriter, Texts, Values};

use super::view::words;

/// Text is copied in pieces of this size, so its destination needs as much to spare.
pub const TEXT_SLACK: usize = 16;

/// One vectorised check, in place of a check for each row.
fn assert_below(rows: &[u32], length: usize) {
    let highest = rows.iter().fold(0, |highest, &row| highest.max(row));
    assert!(rows.is_empty() || (highest as usize) < length, "a row is beyond its column");
}

#[inline(never)]
pub fn values<T: Copy>(source: &[T], rows: &[u32], gathered: &mut [T]) {
    assert_below(rows, source.len());
    // SAFETY: every row is below the length.
    let value = |row: u32| unsafe { *source.get_unchecked(row as usize) };
    let (octets, rest) = rows.as_chunks::<8>();
    let (gathered_octets, gathered_rest) = gathered[..rows.len()].as_chunks_mut::<8>();
    for (values, rows) in gathered_octets.iter_mut().zip(octets) {
        values.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = value(row));
    }
    gathered_rest.iter_mut().zip(rest).for_each(|(slot, &row)| *slot = value(row));
}

pub fn text_bytes(source: &Texts<'_>, rows: &[u32]) -> usize {
    rows.iter().map(|&row| source.get(row as usize).len()).sum()
}

/// Writes text into `bytes` from `end` on, and where each row's ends into `ends`.
pub fn texts(source: &Texts<'_>, rows: &[u32], ends: &mut [u32], bytes: &mut [u8], mut end: usize) {
    let mut done = 0;
    assert_below(rows, source.offsets.len().saturating_sub(1));
    while done < rows.len() {
        // SAFETY: every row is below the number of texts.
        done += unsafe { short_texts(source, &rows[done..], &mut ends[done..], bytes, &mut end) };
        for (row_end, &row) in ends[done..].iter_mut().zip(&rows[done..]) {
            let text = source.get(row as usize);
            bytes[end..][..text.len()].copy_from_slice(text);
            end += text.len();
            *row_end = end as u32;
            done += 1;
            if text.len() <= TEXT_SLACK {
                break;
            }
        }
    }
}

/// Copies rows as long as one piece holds each, and says how many. Without a call in it, the loop
/// keeps all that it needs in registers.
///
/// # Safety
/// Every row must be below the number of texts.
#[inline(never)]
unsafe fn short_texts(
    source: &Texts<'_>,
    rows: &[u32],
    ends: &mut [u32],
    bytes: &mut [u8],
    end: &mut usize,
) -> usize {
    let limits = [source.bytes.len(), bytes.len()].map(|length| length.checked_sub(TEXT_SLACK));
    let [Some(last_start), Some(last_end)] = limits else { return 0 };
    let (ends, mut at, mut done) = (&mut ends[..rows.len()], *end, 0);
    while done < rows.len() {
        // SAFETY: a row has an offset on either side.
        let [start, stop] =
            unsafe { *source.offsets.as_ptr().add(rows[done] as usize).cast::<[u32; 2]>() };
        let (start, length) = (start as usize, stop.wrapping_sub(start) as usize);
        if length > TEXT_SLACK || start > last_start || at > last_end {
            break;
        }
        // SAFETY: both pieces were just found to be within their slices.
        unsafe {
            source
                .bytes
                .as_ptr()
                .add(start)
                .copy_to_nonoverlapping(bytes.as_mut_ptr().add(at), TEXT_SLACK)
        };
        at += length;
        ends[done] = at as u32;
        done += 1;
    }
    *end = at;
    done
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
