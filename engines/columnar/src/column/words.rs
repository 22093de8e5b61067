use cepbench_sdk::queries::ValueType;

use super::vector::Vector;

/// A column of numbers whose length is known, to be filled in any order.
pub struct Words {
    words: Vec<u64>,
    /// Empty while no row is null.
    validity: Vec<u64>,
}

impl Words {
    #[inline]
    pub fn new(rows: usize) -> Words {
        Words { words: vec![0; rows], validity: Vec::new() }
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, bits: Option<u64>) {
        match bits {
            Some(bits) => self.words[row] = bits,
            None => {
                let validity = std::mem::take(&mut self.validity);
                self.validity = with_null(validity, self.words.len(), row);
            }
        }
    }

    #[inline]
    pub fn finish(self, value_type: ValueType) -> Vector {
        Vector::of_words(value_type, self.words, self.validity)
    }
}

/// It takes no reference, so that the caller's loop can keep its column in registers.
#[inline(never)]
fn with_null(mut validity: Vec<u64>, rows: usize, row: usize) -> Vec<u64> {
    validity.resize(rows.div_ceil(64), u64::MAX);
    validity[row / 64] &= !(1 << (row % 64));
    validity
}
