use bytemuck::cast_slice;
use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Column, Texts, Value, Values};

use super::gather::{self, TEXT_SLACK};
use super::view::{length, words};

/// Stands for the row of an event that is missing.
pub const NO_ROW: u32 = u32::MAX;

/// A column that can grow. A null row may hold any value.
pub struct Vector {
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

    /// Adds UTF-8 text, or a null.
    #[inline]
    pub fn push_text(&mut self, text: Option<&[u8]>) {
        self.start_offsets();
        self.bytes.extend_from_slice(text.unwrap_or_default());
        self.offsets.push(self.bytes.len() as u32);
        self.count_row(text.is_none());
    }

    pub fn push(&mut self, value: &Value<'_>) {
        match (value, self.value_type) {
            (Value::Int(number), _) => self.push_word(Some(*number as u64)),
            (Value::Float(number), _) => self.push_word(Some(number.to_bits())),
            (Value::Text(text), _) => self.push_text(Some(text.as_bytes())),
            (Value::Null, ValueType::Int | ValueType::Float) => self.push_word(None),
            (Value::Null, ValueType::Text) => self.push_text(None),
            (Value::Boolean(_), _) | (Value::Null, ValueType::Boolean) => {
                self.bytes.push(value.is_true().into());
                self.count_row(value.is_null());
            }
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
        for &row in rows {
            self.push(&if row == NO_ROW { Value::Null } else { column.get(row as usize) });
        }
    }

    /// Adds all the rows of a column.
    pub fn extend(&mut self, column: &Column<'_>) {
        match column.values {
            Values::Int(_) | Values::Float(_) => self.words.extend_from_slice(words(column)),
            Values::Boolean(flags) => self.bytes.extend_from_slice(flags),
            Values::Text(source) => {
                self.start_offsets();
                let start = self.bytes.len() as u32;
                self.offsets.extend(source.offsets[1..].iter().map(|end| start + end));
                self.bytes.extend_from_slice(source.bytes);
            }
        }
        self.count_rows(column, 0..length(column));
    }

    /// Drops the first `count` rows.
    pub fn drop_front(&mut self, count: usize) {
        if self.validity.is_empty() && matches!(self.value_type, ValueType::Int | ValueType::Float)
        {
            self.words.drain(..count);
            self.rows -= count;
        } else {
            self.keep(&Vec::from_iter(count as u32..self.rows as u32));
        }
    }

    /// Drops all but these rows, and keeps the memory.
    pub fn keep(&mut self, rows: &[u32]) {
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
        if is_null || !self.validity.is_empty() {
            self.validity.resize(self.rows / 64 + 1, u64::MAX);
            let (word, bit) = (&mut self.validity[self.rows / 64], self.rows % 64);
            *word = *word & !(1 << bit) | u64::from(!is_null) << bit;
        }
        self.rows += 1;
    }

    fn count_rows(&mut self, source: &Column<'_>, rows: impl ExactSizeIterator<Item = usize>) {
        if source.validity.is_none() && self.validity.is_empty() {
            self.rows += rows.len();
        } else {
            rows.for_each(|row| self.count_row(source.is_null(row)));
        }
    }
}
