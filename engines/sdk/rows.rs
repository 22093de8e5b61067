//! Turns one query's results from rows into columns.

use crate::queries::ValueType;
use crate::table_writer::Buffer;
use crate::{NO_TRIGGER, Stamp, TableWriter, Value};

/// Results that wait to become a table. Its vectors are reused, so a row allocates nothing.
#[derive(Default)]
pub(crate) struct Rows {
    types: Vec<ValueType>,
    /// For each row its time, trigger and target, and a word for each value.
    cells: Vec<u64>,
    /// The places in `cells` of the nulls.
    nulls: Vec<usize>,
    /// The cell of a text holds its start here and its length, in 32 bits each.
    text: Vec<u8>,
}

const STAMP_CELLS: usize = 3;

impl Rows {
    pub fn new(types: Vec<ValueType>) -> Rows {
        Rows { types, ..Rows::default() }
    }

    pub fn size_bytes(&self) -> usize {
        self.cells.len() * 8 + self.text.len()
    }

    #[inline]
    pub fn push<'a>(&mut self, stamp: Stamp, values: impl IntoIterator<Item = Value<'a>>) {
        let end = self.cells.len() + STAMP_CELLS + self.types.len();
        let trigger = stamp.trigger.unwrap_or(NO_TRIGGER);
        self.cells.extend_from_slice(&[stamp.time_ns as u64, trigger, stamp.target]);
        for (value, &value_type) in values.into_iter().zip(&self.types) {
            let cell = match (&value, value_type) {
                (Value::Int(number), ValueType::Int) => *number as u64,
                (Value::Float(number), ValueType::Float) => number.to_bits(),
                (Value::Boolean(flag), ValueType::Boolean) => u64::from(*flag),
                (Value::Text(text), ValueType::Text) => {
                    let start = self.text.len();
                    self.text.extend_from_slice(text.as_bytes());
                    ((start as u64) << 32) | text.len() as u64
                }
                (Value::Null, _) => {
                    self.nulls.push(self.cells.len());
                    0
                }
                _ => panic!("a column of {value_type:?} cannot hold {value:?}"),
            };
            self.cells.push(cell);
        }
        assert!(self.cells.len() == end, "a result needs a value for each of its query's columns");
    }

    /// Moves the rows, if there are any, into a table.
    pub fn write(&mut self, query: u32, buffer: &mut Buffer) {
        if self.cells.is_empty() {
            return;
        }
        let width = STAMP_CELLS + self.types.len();
        let cells_at = |place: usize| self.cells.chunks_exact(width).map(move |row| row[place]);
        let mut table = TableWriter::new(buffer, self.cells.len() / width);
        let (times, triggers, targets) = table.stamps();
        fill(times, cells_at(0).map(|cell| cell as i64));
        fill(triggers, cells_at(1));
        fill(targets, cells_at(2));
        for (place, &value_type) in (STAMP_CELLS..).zip(&self.types) {
            let nulls = self.nulls.iter().filter(|&cell| cell % width == place);
            let has_nulls = nulls.clone().next().is_some();
            let bitmap = table.begin_column(value_type, has_nulls);
            bitmap.fill(u64::MAX);
            for row in nulls.map(|cell| cell / width) {
                bitmap[row / 64] &= !(1 << (row % 64));
            }
            match value_type {
                ValueType::Int | ValueType::Float => fill(table.values(), cells_at(place)),
                ValueType::Boolean => fill(table.values(), cells_at(place).map(|cell| cell as u8)),
                ValueType::Text => table.texts(self.text.len(), |offsets, bytes| {
                    let mut end = 0;
                    offsets[0] = 0;
                    for (offset, cell) in offsets[1..].iter_mut().zip(cells_at(place)) {
                        let (start, length) = ((cell >> 32) as usize, cell as u32 as usize);
                        let text = &self.text[start..start + length];
                        bytes[end..][..text.len()].copy_from_slice(text);
                        end += text.len();
                        *offset = end as u32;
                    }
                }),
            }
        }
        table.finish(&[query]);
        self.cells.clear();
        self.nulls.clear();
        self.text.clear();
    }
}

fn fill<T>(slots: &mut [T], values: impl Iterator<Item = T>) {
    for (slot, value) in slots.iter_mut().zip(values) {
        *slot = value;
    }
}
