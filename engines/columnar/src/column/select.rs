//! Narrows selections, without a branch that depends on the data.

use std::cell::Cell;

use cepbench_sdk::{Column, Texts};

/// Text up to this many bytes is compared as one word.
pub const SHORT_TEXT: usize = 8;

/// The ints from `low` to `high`, both included. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    #[inline]
    pub fn width(self) -> u64 {
        self.high.wrapping_sub(self.low) as u64
    }

    #[inline]
    pub fn contains(self, value: i64) -> bool {
        value.wrapping_sub(self.low) as u64 <= self.width()
    }

    /// Bit `n` says whether it contains `values[n]`.
    #[cfg(target_feature = "simd128")]
    #[inline]
    pub fn mask(self, values: &[i64; 4]) -> usize {
        use std::arch::wasm32::{
            i32x4_bitmask, i32x4_shuffle, i64x2_gt, i64x2_splat, i64x2_sub, v128,
        };
        // There is no unsigned comparison, so both sides are moved by half the range.
        let (low, width) = (self.low ^ i64::MIN, self.width() as i64 ^ i64::MIN);
        let outside = |pair| i64x2_gt(i64x2_sub(pair, i64x2_splat(low)), i64x2_splat(width));
        let [first, second]: [v128; 2] = bytemuck::cast(*values);
        usize::from(
            i32x4_bitmask(i32x4_shuffle::<0, 2, 4, 6>(outside(first), outside(second))) ^ 15,
        )
    }

    /// Bit `n` says whether it contains `values[n]`.
    #[cfg(not(target_feature = "simd128"))]
    #[inline]
    pub fn mask(self, values: &[i64; 4]) -> usize {
        (0..4).fold(0, |mask, lane| mask | usize::from(self.contains(values[lane])) << lane)
    }
}

/// For each mask of four bits, the places of those that are set.
static SET_BITS: [[u32; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut entry = 0;
    while entry < 64 {
        let (mask, bit) = (entry / 4usize, entry % 4);
        if mask >> bit & 1 == 1 {
            table[mask][(mask & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        }
        entry += 1;
    }
    table
};

/// Makes `selection` the rows whose values lie in the interval.
pub fn scan(values: &[i64], interval: Interval, selection: &mut Vec<u32>) {
    selection.resize(values.len(), 0);
    let (quads, rest) = values.as_chunks::<4>();
    let mut kept = 0;
    for (first, quad) in (0u32..).step_by(4).zip(quads) {
        let mask = interval.mask(quad);
        selection[kept..][..4].copy_from_slice(&SET_BITS[mask].map(|lane| first + lane));
        kept += mask.count_ones() as usize;
    }
    for (row, &value) in (4 * quads.len() as u32..).zip(rest) {
        selection[kept] = row;
        kept += usize::from(interval.contains(value));
    }
    selection.truncate(kept);
}

/// Gives `visit` one of `items` for each row, and whether the row equals a short text.
#[inline(always)]
pub fn compare_short<T>(
    texts: &Texts<'_>,
    text: &[u8],
    mut items: impl Iterator<Item = T>,
    mut visit: impl FnMut(T, bool),
) {
    let word_of = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    let (word, mask) = (word_of(text), word_of(&[0xff; SHORT_TEXT][..text.len()]));
    let mut row = 0;
    if let Some(last_start) = texts.bytes.len().checked_sub(SHORT_TEXT) {
        let mut start = texts.offsets[0] as usize;
        for &end in &texts.offsets[1..] {
            if start > last_start {
                break;
            }
            let Some(item) = items.next() else { return };
            // SAFETY: the eight bytes from `start` were just found to be within the text.
            let found = u64::from_le(unsafe {
                texts.bytes.as_ptr().add(start).cast::<u64>().read_unaligned()
            });
            let other_length = (end as usize).wrapping_sub(start) ^ text.len();
            visit(item, ((found & mask) ^ word) | other_length as u64 == 0);
            (start, row) = (end as usize, row + 1);
        }
    }
    items.zip(row..).for_each(|(item, row)| visit(item, texts.get(row) == text));
}

/// Makes `selection` the rows that equal a short text.
#[inline(never)]
pub fn scan_text(texts: &Texts<'_>, text: &[u8], selection: &mut Vec<u32>) {
    let rows = texts.offsets.len() - 1;
    selection.resize(rows, 0);
    let (room, mut kept) = (selection.as_mut_slice(), 0);
    compare_short(texts, text, 0..rows as u32, |row, is_equal| {
        room[kept] = row;
        kept += usize::from(is_equal);
    });
    selection.truncate(kept);
}

/// Keeps the rows whose flags, which are 0 or 1 and in the selection's order, are set.
#[inline(never)]
pub fn narrow_by_flags(selection: &mut Vec<u32>, flags: &[u8]) {
    let rows = Cell::from_mut(selection.as_mut_slice()).as_slice_of_cells();
    let mut kept = 0;
    for (row, &flag) in rows.iter().zip(flags) {
        rows[kept].set(row.get());
        kept += usize::from(flag);
    }
    selection.truncate(kept);
}

/// Keeps the rows that pass `test`, which gets a row's place in the selection and the row.
#[inline]
pub fn narrow(selection: &mut Vec<u32>, test: impl Fn(usize, usize) -> bool) {
    let rows = selection.as_mut_slice();
    let mut kept = 0;
    for place in 0..rows.len() {
        let row = rows[place];
        rows[kept] = row;
        kept += usize::from(test(place, row as usize));
    }
    selection.truncate(kept);
}

/// Adds to `selection` those of `rows` that pass `test`.
#[inline]
pub fn append_if(selection: &mut Vec<u32>, rows: &[u32], test: impl Fn(usize) -> bool) {
    let mut kept = selection.len();
    selection.resize(kept + rows.len(), 0);
    let room = selection.as_mut_slice();
    for &row in rows {
        room[kept] = row;
        kept += usize::from(test(row as usize));
    }
    selection.truncate(kept);
}

/// How many of the rising `values` are at most `limit`, where that is likely to be few.
#[inline]
pub fn count_up_to(values: &[u32], limit: u32) -> usize {
    let mut passed = 0;
    while let Some(next) = values[passed..].first_chunk::<16>() {
        if next[15] > limit {
            return passed + count_among(next, limit);
        }
        passed += 16;
    }
    passed + values[passed..].iter().take_while(|&&value| value <= limit).count()
}

#[cfg(target_feature = "simd128")]
#[inline]
fn count_among(values: &[u32; 16], limit: u32) -> usize {
    use std::arch::wasm32::{
        i8x16_bitmask, i8x16_narrow_i16x8, i16x8_narrow_i32x4, u32x4_le, u32x4_splat, v128,
    };
    let [a, b, c, d]: [v128; 4] = bytemuck::cast(*values);
    let test = |quad| u32x4_le(quad, u32x4_splat(limit));
    let (first, second) =
        (i16x8_narrow_i32x4(test(a), test(b)), i16x8_narrow_i32x4(test(c), test(d)));
    i8x16_bitmask(i8x16_narrow_i16x8(first, second)).count_ones() as usize
}

#[cfg(not(target_feature = "simd128"))]
#[inline]
fn count_among(values: &[u32; 16], limit: u32) -> usize {
    values.iter().map(|&value| u32::from(value <= limit)).sum::<u32>() as usize
}

pub fn drop_nulls(selection: &mut Vec<u32>, column: &Column<'_>) {
    if column.validity.is_some() {
        narrow(selection, |_, row| !column.is_null(row));
    }
}
