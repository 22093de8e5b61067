use cepbench_sdk::Column;
use cepbench_sdk::queries::ValueType;

use super::evaluator::Operand;
use crate::column::{Vector, length, texts};
use crate::keys::{Dictionary, Keys};

/// It starts afresh once it holds this many texts, or bytes of them.
const MOST_TEXTS: usize = 4096;
const MOST_BYTES: usize = 256 << 10;

/// What a slow function of one text gave for recent texts. Commands, addresses and paths recur.
pub struct Memo {
    texts: Dictionary,
    bytes: usize,
    /// By a text's number.
    results: Vector,
}

impl Memo {
    pub fn new(value_type: ValueType) -> Memo {
        Memo { texts: Dictionary::default(), bytes: 0, results: Vector::of_nulls(value_type, 1) }
    }

    /// The function's value for each row. `compute` is given the texts that are new.
    pub fn apply(
        &mut self,
        column: Column<'_>,
        compute: impl FnOnce(Column<'_>) -> Vector,
    ) -> Vector {
        let mut numbers = Vec::new();
        let known = self.texts.bound();
        self.texts.insert(
            &Keys::new([Operand::Borrowed(column)].into_iter(), length(&column)),
            &mut numbers,
        );
        // Numbers are given in turn, since none is ever freed.
        let mut new_rows = Vec::new();
        for (row, &number) in (0..).zip(&numbers) {
            if number as usize == known + new_rows.len() {
                new_rows.push(row);
            }
        }
        if !new_rows.is_empty() {
            let new_texts = Vector::gathered(&column, &new_rows);
            self.bytes += texts(&new_texts.view()).bytes.len();
            self.results.extend(&compute(new_texts.view()).view());
        }
        let results = Vector::gathered(&self.results.view(), &numbers);
        if self.texts.bound() > MOST_TEXTS || self.bytes > MOST_BYTES {
            *self = Memo::new(results.value_type());
        }
        results
    }
}
