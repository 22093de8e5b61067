//! Writes tables of results in the layout of `host.emit`, a column at a time.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::queries::ValueType;
use crate::{Column, ResultTable, Values, host};

/// The most that one `emit` may carry.
const MAX_EMIT_WORDS: usize = (16 << 20) / 8;
/// The buffer is emitted once it has this size. The cost of the call then no longer shows, and the
/// buffer still fits in the processor's first cache.
const EMIT_AT_WORDS: usize = (8 << 10) / 8;
/// A table of this size that several queries share is emitted for each, which is cheaper than a copy.
const LARGE_TABLE_WORDS: usize = (2 << 10) / 8;

/// Finished tables that wait to be emitted.
#[derive(Default)]
pub(crate) struct Buffer {
    /// Never shortened, so that writing to it needs no zeroing.
    words: Vec<u64>,
    used: usize,
}

impl Buffer {
    pub fn emit(&mut self) {
        if self.used > 0 {
            host::emit(cast_slice(&self.words[..self.used]));
            self.used = 0;
        }
    }

    /// These words of the buffer, which grows to have them.
    #[inline]
    fn space(&mut self, words: Range<usize>) -> &mut [u64] {
        if self.words.len() < words.end {
            self.words.resize(words.end, 0);
        }
        &mut self.words[words]
    }
}

/// One table of results, written in place: the stamps, each column in turn, then `finish`.
///
/// The slices that it hands out hold leftovers, so every row must be written.
#[must_use = "a table is emitted only by `finish`"]
pub struct TableWriter<'a> {
    buffer: &'a mut Buffer,
    rows: usize,
    columns: usize,
    end: usize,
}

/// Two numbers of 32 bits as one word of a layout.
fn pair(low: usize, high: usize) -> u64 {
    low as u64 | ((high as u64) << 32)
}

impl<'a> TableWriter<'a> {
    #[inline]
    pub(crate) fn new(buffer: &'a mut Buffer, rows: usize) -> TableWriter<'a> {
        let end = buffer.used + 2 + 3 * rows;
        buffer.space(end..end);
        TableWriter { buffer, rows, columns: 0, end }
    }

    /// The times, triggers and targets. A trigger may be [`crate::NO_TRIGGER`].
    #[inline]
    pub fn stamps(&mut self) -> (&mut [i64], &mut [u64], &mut [u64]) {
        let words = &mut self.buffer.words[self.buffer.used + 2..][..3 * self.rows];
        let (times, rest) = words.split_at_mut(self.rows);
        let (triggers, targets) = rest.split_at_mut(self.rows);
        (cast_slice_mut(times), triggers, targets)
    }

    /// Starts a column, whose values come next. The bitmap to fill is empty unless `nullable`.
    #[inline]
    pub fn begin_column(&mut self, value_type: ValueType, nullable: bool) -> &mut [u64] {
        self.columns += 1;
        let bitmap_words = if nullable { self.rows.div_ceil(64) } else { 0 };
        let words = self.line::<u64>(1 + bitmap_words);
        words[0] = pair(value_type as usize, nullable.into());
        &mut words[1..]
    }

    /// The values of the column just begun: `i64`, `f64`, or `u8` for booleans.
    #[inline]
    pub fn values<T: Pod>(&mut self) -> &mut [T] {
        self.line(self.rows)
    }

    /// The text of the column just begun. `write` fills the `rows + 1` offsets, and up to
    /// `most_bytes` of text; the last offset says how much it used.
    #[inline]
    pub fn texts(&mut self, most_bytes: usize, write: impl FnOnce(&mut [u32], &mut [u8])) {
        let offset_words = (self.rows + 1).div_ceil(2);
        let words = self.buffer.space(self.end..self.end + offset_words + most_bytes.div_ceil(8));
        let (offsets, bytes) = words.split_at_mut(offset_words);
        let offsets = &mut cast_slice_mut::<u64, u32>(offsets)[..=self.rows];
        write(offsets, cast_slice_mut(bytes));
        self.end += offset_words + (offsets[self.rows] as usize).div_ceil(8);
    }

    /// Adds a whole column, copied from the rows of `column` that start at `first_row`.
    pub fn copy_column(&mut self, column: &Column<'_>, first_row: usize) {
        let rows = first_row..first_row + self.rows;
        let bitmap = self.begin_column(column.value_type(), column.validity.is_some());
        if let Some(validity) = column.validity {
            let (source, shift) = (&validity[first_row / 64..], first_row % 64);
            for (index, word) in bitmap.iter_mut().enumerate() {
                let next = source.get(index + 1).copied().unwrap_or(0);
                *word = (source[index] >> shift) | next.unbounded_shl(64 - shift as u32);
            }
        }
        match column.values {
            Values::Int(numbers) => self.values().copy_from_slice(&numbers[rows]),
            Values::Float(numbers) => self.values().copy_from_slice(&numbers[rows]),
            Values::Boolean(flags) => self.values().copy_from_slice(&flags[rows]),
            Values::Text(texts) => {
                let (start, end) = (texts.offsets[rows.start], texts.offsets[rows.end]);
                let text = &texts.bytes[start as usize..end as usize];
                self.texts(text.len(), |offsets, bytes| {
                    for (offset, source) in offsets.iter_mut().zip(&texts.offsets[rows.start..]) {
                        *offset = source - start;
                    }
                    bytes[..text.len()].copy_from_slice(text);
                });
            }
        }
    }

    /// Fills the whole table with the rows of `source` that start at `first_row`.
    pub(crate) fn copy_rows(&mut self, source: &ResultTable<'_>, first_row: usize) {
        let rows = first_row..first_row + self.rows;
        let (times, triggers, targets) = self.stamps();
        times.copy_from_slice(&source.times_ns[rows.clone()]);
        triggers.copy_from_slice(&source.triggers[rows.clone()]);
        targets.copy_from_slice(&source.targets[rows]);
        for column in &source.columns {
            self.copy_column(column, first_row);
        }
    }

    /// The table as written so far, whose query is not yet set.
    pub fn view(&mut self) -> ResultTable<'_> {
        let table = self.write_header();
        let bytes = cast_slice(&self.buffer.words[table]);
        ResultTable::read_all(bytes).next().expect("a table has a header")
    }

    #[inline]
    fn write_header(&mut self) -> Range<usize> {
        let table = self.buffer.used..self.end;
        self.buffer.words[table.start] = pair(0, self.rows);
        self.buffer.words[table.start + 1] = pair(self.columns, table.len() * 8);
        table
    }

    /// Gives the table to each of `queries` as its results, split if one `emit` cannot carry it.
    ///
    /// # Panics
    /// If a single result is larger than 16 MiB.
    #[inline]
    pub fn finish(mut self, queries: &[u32]) {
        let mut table = self.write_header();
        let TableWriter { buffer, rows, end, .. } = self;
        if end > MAX_EMIT_WORDS {
            return halve(buffer, table, queries);
        }
        for &query in queries {
            // After the first query, the table is copied to the end of what waits to be emitted.
            if buffer.used != table.start {
                buffer.space(buffer.used..buffer.used + table.len());
                buffer.words.copy_within(table.clone(), buffer.used);
                table = buffer.used..buffer.used + table.len();
            }
            buffer.words[table.start] = pair(query as usize, rows);
            buffer.used = table.end;
            let is_large_and_shared = queries.len() > 1 && table.len() >= LARGE_TABLE_WORDS;
            if buffer.used >= EMIT_AT_WORDS || is_large_and_shared {
                buffer.emit();
            }
        }
    }

    /// Adds a line of the layout, padded to whole words.
    #[inline]
    fn line<T: Pod>(&mut self, length: usize) -> &mut [T] {
        let start = self.end;
        self.end += (length * size_of::<T>()).div_ceil(8);
        &mut cast_slice_mut(self.buffer.space(start..self.end))[..length]
    }
}

/// Writes a table that does not fit in one `emit` again, as two.
#[cold]
fn halve(buffer: &mut Buffer, table: Range<usize>, queries: &[u32]) {
    let words = buffer.words[table].to_vec();
    buffer.emit();
    let whole = ResultTable::read_all(cast_slice(&words)).next().expect("it was just written");
    let rows = whole.times_ns.len();
    assert!(rows > 1 || words.len() <= MAX_EMIT_WORDS, "one result is larger than 16 MiB");
    for half in [0..rows / 2, rows / 2..rows].into_iter().filter(|half| !half.is_empty()) {
        let mut writer = TableWriter::new(buffer, half.len());
        writer.copy_rows(&whole, half.start);
        writer.finish(queries);
    }
}
