//! Narrows selections, without a branch that depends on the data.

use cepbench_sdk::Column;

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

pub fn drop_nulls(selection: &mut Vec<u32>, column: &Column<'_>) {
    if column.validity.is_some() {
        narrow(selection, |_, row| !column.is_null(row));
    }
}
