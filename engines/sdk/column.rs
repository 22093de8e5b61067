//! Views of the columns in a batch or a table of results. Nothing is copied.

use std::borrow::Cow;

use bytemuck::Pod;

use crate::Value;
use crate::queries::ValueType;

/// One field of every row of a table.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    /// Bit `r % 64` of word `r / 64` is 0 when row `r` is null. Without it, no row is null.
    pub validity: Option<&'a [u64]>,
    pub values: Values<'a>,
}

/// A column's values. In a batch, a null row holds zero or the empty string.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    Int(&'a [i64]),
    Float(&'a [f64]),
    Text(Texts<'a>),
    /// 0 or 1.
    Boolean(&'a [u8]),
}

/// Row `r` is the UTF-8 text from `offsets[r]` to `offsets[r + 1]` of `bytes`.
#[derive(Clone, Copy, Debug)]
pub struct Texts<'a> {
    pub offsets: &'a [u32],
    pub bytes: &'a [u8],
}

impl<'a> Texts<'a> {
    #[inline]
    pub fn get(&self, row: usize) -> &'a [u8] {
        &self.bytes[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

impl<'a> Column<'a> {
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.validity.is_some_and(|words| (words[row / 64] >> (row % 64)) & 1 == 0)
    }

    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn get(&self, row: usize) -> Value<'a> {
        if self.is_null(row) {
            return Value::Null;
        }
        match self.values {
            Values::Int(numbers) => Value::Int(numbers[row]),
            Values::Float(numbers) => Value::Float(numbers[row]),
            Values::Boolean(flags) => Value::Boolean(flags[row] != 0),
            Values::Text(texts) => Value::Text(Cow::Borrowed(as_text(texts.get(row)))),
        }
    }

    pub fn value_type(&self) -> ValueType {
        match self.values {
            Values::Int(_) => ValueType::Int,
            Values::Float(_) => ValueType::Float,
            Values::Text(_) => ValueType::Text,
            Values::Boolean(_) => ValueType::Boolean,
        }
    }
}

/// Reads the lines of a layout, each of which starts at a multiple of 8 bytes.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn array<T: Pod>(&mut self, length: usize) -> &'a [T] {
        let size = length * size_of::<T>();
        let (line, rest) = self.0.split_at(size.next_multiple_of(8));
        self.0 = rest;
        bytemuck::cast_slice(&line[..size])
    }

    /// A line of two numbers of 32 bits.
    #[inline]
    pub fn pair(&mut self) -> (u32, usize) {
        let pair = self.array::<u32>(2);
        (pair[0], pair[1] as usize)
    }

    pub fn column(&mut self, rows: usize) -> Column<'a> {
        let (type_code, has_bitmap) = self.pair();
        let validity = (has_bitmap == 1).then(|| self.array(rows.div_ceil(64)));
        let values = match type_code {
            0 => Values::Int(self.array(rows)),
            1 => Values::Float(self.array(rows)),
            2 => {
                let offsets = self.array::<u32>(rows + 1);
                Values::Text(Texts { offsets, bytes: self.array(offsets[rows] as usize) })
            }
            3 => Values::Boolean(self.array(rows)),
            _ => panic!("a column has the unknown type {type_code}"),
        };
        Column { validity, values }
    }
}

/// Most text is short and ASCII, and a call to check it in full would cost more than the rest.
#[inline]
fn as_text(bytes: &[u8]) -> &str {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        return unsafe { str::from_utf8_unchecked(bytes) };
    }
    str::from_utf8(bytes).expect("text is UTF-8")
}
