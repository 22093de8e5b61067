use bytemuck::cast_slice;
use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Column, Texts, Value, Values};
use serde::{Deserialize, Serialize};

use super::gather::{self, TEXT_SLACK};
use super::view::{length, words};

/// Stands for the row of an event that is missing.
pub const NO_ROW: u32 = u32::MAX;

/// A column that can grow. A null row may hold any value.
#[derive(Serialize, Deserialize)]
pub struct Vector {
    #[serde(with = "StoredType")]
    value_type: ValueType,
    rows: usize,
    /// Empty while no row is null.
    validity: Vec<u64>,
    /// Of ints and floats.
    words: Vec<u64>,
    /// Of text, and empty until there is some.
    offsets: Vec<u32>,
    /// Of text and booleans.
    bytes: Vec<u8>,
}

/// Serde cannot be derived on the generated type itself.
#[derive(Serialize, Deserialize)]
#[serde(remote = "ValueType")]
enum StoredType {
    Int,
    Float,
    Text,
    Boolean,
}

impl Vector {
    pub fn new(value_type: ValueType) -> Vector {
        let (validity, words, offsets, bytes) = Default::default();
        Vector { value_type, rows: 0, validity, words, offsets, bytes }
    }

    /// `validity` is empty if no row is null.
    pub fn of_words(value_type: ValueType, words: Vec<u64>, validity: Vec<u64>) -> Vector {
        Vector { rows: words.len(), validity, words, ..Vector::new(value_type) }
    }

    pub fn of_flags(bytes: Vec<u8>, validity: Vec<u64>) -> Vector {
        Vector { rows: bytes.len(), validity, bytes, ..Vector::new(ValueType::Boolean) }
    }

    pub fn of_texts(offsets: Vec<u32>, bytes: Vec<u8>, validity: Vec<u64>) -> Vector {
        Vector { rows: offsets.len() - 1, validity, offsets, bytes, ..Vector::new(ValueType::Text) }
    }

    pub fn of_nulls(value_type: ValueType, rows: usize) -> Vector {
        let mut vector = Vector::new(value_type);
        vector.extend_with_nulls(rows);
        vector
    }

    pub fn of_values<'a>(value_type: ValueType, values: impl Iterator<Item = Value<'a>>) -> Vector {
        let mut vector = Vector::new(value_type);
        values.for_each(|value| vector.push(&value));
        vector
    }

    pub fn gathered(column: &Column<'_>, rows: &[u32]) -> Vector {
        let mut vector = Vector::new(column.value_type());
        vector.gather(column, rows);
        vector
    }

    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    #[inline]
    pub fn view(&self) -> Column<'_> {
        let values = match self.value_type {
            ValueType::Int => Values::Int(cast_slice(&self.words)),
            ValueType::Float => Values::Float(cast_slice(&self.words)),
            ValueType::Boolean => Values::Boolean(&self.bytes),
            ValueType::Text => {
                let offsets = if self.offsets.is_empty() { &[0] } else { self.offsets.as_slice() };
                Values::Text(Texts { offsets, bytes: &self.bytes })
            }
        };
        Column { validity: (!self.validity.is_empty()).then_some(&self.validity), values }
    }

    pub fn clear(&mut self) {
        self.rows = 0;
        self.validity.clear();
        self.words.clear();
        self.offsets.clear();
        self.bytes.clear();
    }

    /// Adds an int or a float by its bits, or a null.
    #[inline]
    pub fn push_word(&mut self, word: Option<u64>) {
        self.words.push(word.unwrap_or(0));
        self.count_row(word.is_none());
    }

    #[inline]
    pub fn push_flag(&mut self, flag: Option<bool>) {
        self.bytes.push(u8::from(flag == Some(true)));
        self.count_row(flag.is_none());
    }

    /// Adds UTF-8 text, or a null.
    #[inline]
    pub fn push_text(&mut self, text: Option<&[u8]>) {
        self.start_offsets();
        self.bytes.extend_from_slice(text.unwrap_or_default());
        self.offsets.push(self.bytes.len() as u32);
        self.count_row(text.is_none());
    }

    /// Adds the text that `piece` begins with. Copying all of it is faster than copying a part.
    #[inline]
    pub fn push_short_text(&mut self, piece: &[u8; TEXT_SLACK], length: usize) {
        self.start_offsets();
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(piece);
        self.bytes.truncate(end);
        self.offsets.push(end as u32);
        self.count_row(false);
    }

    pub fn push(&mut self, value: &Value<'_>) {
        match (value, self.value_type) {
            (Value::Int(number), _) => self.push_word(Some(*number as u64)),
            (Value::Float(number), _) => self.push_word(Some(number.to_bits())),
            (Value::Text(text), _) => self.push_text(Some(text.as_bytes())),
            (Value::Null, ValueType::Int | ValueType::Float) => self.push_word(None),
            (Value::Null, ValueType::Text) => self.push_text(None),
            (Value::Boolean(flag), _) => self.push_flag(Some(*flag)),
            (Value::Null, ValueType::Boolean) => self.push_flag(None),
        }
    }

    /// Adds these rows of a column.
    pub fn gather(&mut self, column: &Column<'_>, rows: &[u32]) {
        match column.values {
            Values::Int(_) | Values::Float(_) => {
                self.words.resize(self.rows + rows.len(), 0);
                gather::values(words(column), rows, &mut self.words[self.rows..]);
            }
            Values::Boolean(flags) => {
                self.bytes.extend(rows.iter().map(|&row| flags[row as usize]))
            }
            Values::Text(source) => {
                self.start_offsets();
                let start = self.bytes.len();
                let end = start + gather::text_bytes(&source, rows);
                self.bytes.resize(end + TEXT_SLACK, 0);
                self.offsets.resize(self.rows + rows.len() + 1, 0);
                let ends = &mut self.offsets[self.rows + 1..];
                gather::texts(&source, rows, ends, &mut self.bytes, start);
                self.bytes.truncate(end);
            }
        }
        self.count_rows(column, rows.iter().map(|&row| row as usize));
    }

    /// As [`Vector::gather`], with a null for each [`NO_ROW`].
    pub fn gather_or_null(&mut self, column: &Column<'_>, rows: &[u32]) {
        if !rows.contains(&NO_ROW) {
            return self.gather(column, rows);
        }
        let Some(&stand_in) = rows.iter().find(|&&row| row != NO_ROW) else {
            return self.extend_with_nulls(rows.len());
        };
        let first = self.rows;
        let present = rows.iter().map(|&row| if row == NO_ROW { stand_in } else { row });
        match column.values {
            // A long text must not be copied for each null.
            Values::Text(texts) => {
                for &row in rows {
                    let is_there = row != NO_ROW && !column.is_null(row as usize);
                    self.push_text(is_there.then(|| texts.get(row as usize)));
                }
            }
            _ => {
                self.gather(column, &present.collect::<Vec<u32>>());
                self.clear_bits(self.rows, std::iter::empty());
                for (row, &source) in (first..).zip(rows) {
                    self.validity[row / 64] &= !(u64::from(source == NO_ROW) << (row % 64));
                }
            }
        }
    }

    fn extend_with_nulls(&mut self, count: usize) {
        let (first, end) = (self.rows, self.rows + count);
        match self.value_type {
            ValueType::Int | ValueType::Float => self.words.resize(end, 0),
            ValueType::Boolean => self.bytes.resize(end, 0),
            ValueType::Text => self.offsets.resize(end + 1, self.bytes.len() as u32),
        }
        self.rows = end;
        let shared_word = first..end.min(first.next_multiple_of(64));
        self.clear_bits(first, shared_word.map(|_| true));
        self.validity[first.div_ceil(64)..].fill(0);
    }

    /// Adds all the rows of a column.
    pub fn extend(&mut self, column: &Column<'_>) {
        match column.values {
            Values::Int(_) | Values::Float(_) => self.words.extend_from_slice(words(column)),
            Values::Boolean(flags) => self.bytes.extend_from_slice(flags),
            Values::Text(source) => {
                self.start_offsets();
                let (first, last) = (source.offsets[0], source.offsets[length(column)]);
                let start = self.bytes.len() as u32;
                self.offsets.extend(source.offsets[1..].iter().map(|end| end - first + start));
                self.bytes.extend_from_slice(&source.bytes[first as usize..last as usize]);
            }
        }
        self.count_rows(column, 0..length(column));
    }

    /// Drops the first `count` rows.
    pub fn drop_front(&mut self, count: usize) {
        if count == self.rows {
            return self.clear();
        }
        match self.value_type {
            ValueType::Int | ValueType::Float => drop(self.words.drain(..count)),
            ValueType::Boolean => drop(self.bytes.drain(..count)),
            ValueType::Text => {
                let start = self.offsets[count];
                self.bytes.drain(..start as usize);
                self.offsets.drain(..count);
                self.offsets.iter_mut().for_each(|offset| *offset -= start);
            }
        }
        self.rows -= count;
        if !self.validity.is_empty() {
            let (skipped, shift) = (count / 64, count as u32 % 64);
            for place in 0..self.rows.div_ceil(64) {
                let next = self.validity.get(skipped + place + 1).copied().unwrap_or(0);
                self.validity[place] =
                    self.validity[skipped + place] >> shift | next.unbounded_shl(64 - shift);
            }
            self.validity.truncate(self.rows.div_ceil(64));
        }
    }

    /// Drops all but these rows, and keeps the memory.
    pub fn keep(&mut self, rows: &[u32]) {
        if rows.is_empty() {
            return self.clear();
        }
        let kept = Vector::gathered(&self.view(), rows);
        self.clear();
        self.extend(&kept.view());
    }

    #[inline]
    fn start_offsets(&mut self) {
        if self.offsets.is_empty() {
            self.offsets.push(0);
        }
    }

    #[inline]
    fn count_row(&mut self, is_null: bool) {
        self.rows += 1;
        if is_null || !self.validity.is_empty() {
            self.clear_bits(self.rows - 1, std::iter::once(is_null));
        }
    }

    fn count_rows(&mut self, source: &Column<'_>, rows: impl ExactSizeIterator<Item = usize>) {
        let first = self.rows;
        self.rows += rows.len();
        if let Some(validity) = source.validity {
            self.clear_bits(first, rows.map(|row| validity[row / 64] >> (row % 64) & 1 == 0));
        } else if !self.validity.is_empty() {
            self.clear_bits(first, std::iter::empty());
        }
    }

    /// Gives the bitmap all the rows, and marks those from `first` on that are null.
    #[inline]
    fn clear_bits(&mut self, first: usize, nulls: impl Iterator<Item = bool>) {
        // A bitmap that was given whole may have any spare bits.
        if let Some(word) = self.validity.get_mut(first / 64) {
            *word |= u64::MAX << (first % 64);
        }
        self.validity.resize(self.rows.div_ceil(64), u64::MAX);
        let validity = self.validity.as_mut_slice();
        for (row, is_null) in (first..).zip(nulls) {
            validity[row / 64] &= !(u64::from(is_null) << (row % 64));
        }
    }
}
