//! A batch in the layout that `engine.push` in the contract documents.

use anyhow::{Result, ensure};

use crate::model::{Event, Stream, Type, Value};

const MOST_BATCH_BYTES: usize = 1 << 30;

/// A column's type, at the place of its number in the layout.
pub const COLUMN_TYPES: [Type; 4] = [Type::Int, Type::Float, Type::String, Type::Bool];

/// Replaces the contents of `bytes`. The watermark is left for [`set_watermark`].
///
/// # Errors
/// If the batch is too big for an engine's 32-bit memory.
pub fn encode_batch(streams: &[Stream], events: &[Event], bytes: &mut Vec<u8>) -> Result<()> {
    let mut by_stream: Vec<&Event> = events.iter().collect();
    by_stream.sort_by_key(|event| event.stream);
    let tables: Vec<&[&Event]> = by_stream.chunk_by(|a, b| a.stream == b.stream).collect();

    bytes.clear();
    let mut out = Writer(bytes);
    out.line([events[0].id.to_le_bytes(), [0; 8]]);
    out.counts([events.len(), tables.len()]);
    out.counts(events.iter().map(|e| tables.partition_point(|rows| rows[0].stream < e.stream)));
    for rows in &tables {
        out.table(&streams[rows[0].stream as usize], rows);
    }
    ensure!(
        bytes.len() <= MOST_BATCH_BYTES,
        "a batch of {} events takes over 1 GiB; choose a smaller batch size",
        events.len()
    );
    Ok(())
}

struct Writer<'a>(&'a mut Vec<u8>);

impl Writer<'_> {
    fn table(&mut self, stream: &Stream, rows: &[&Event]) {
        let start = self.0.len();
        self.counts([rows[0].stream as usize, rows.len(), stream.fields.len(), 0]);
        self.line(rows.iter().map(|event| event.time_ns.to_le_bytes()));
        self.line(rows.iter().map(|event| event.id.to_le_bytes()));
        for (place, field) in stream.fields.iter().enumerate() {
            self.column(
                field.ty,
                &rows.iter().map(|event| &event.values[place]).collect::<Vec<_>>(),
            );
        }
        let size = (self.0.len() - start) as u32;
        self.0[start + 12..start + 16].copy_from_slice(&size.to_le_bytes());
    }

    fn column(&mut self, ty: Type, values: &[&Value]) {
        let has_nulls = values.iter().any(|value| value.is_null());
        let number = COLUMN_TYPES.iter().position(|&each| each == ty).expect("all are listed");
        self.counts([number, has_nulls.into()]);
        if has_nulls {
            self.line(values.chunks(64).map(|word| {
                let bits = word.iter().rev().fold(0, |bits, v| bits << 1 | u64::from(!v.is_null()));
                bits.to_le_bytes()
            }));
        }
        match ty {
            Type::Int | Type::Float => self.line(values.iter().map(|value| match value {
                Value::Int(number) => number.to_le_bytes(),
                Value::Float(number) => number.to_le_bytes(),
                _ => [0; 8],
            })),
            Type::Bool => self.line(values.iter().map(|v| [matches!(v, Value::Bool(true)).into()])),
            Type::String => {
                let texts = values.iter().map(|value| match value {
                    Value::String(text) => text.as_bytes(),
                    _ => &[],
                });
                let ends = texts.clone().scan(0, |end, text| {
                    *end += text.len();
                    Some(*end)
                });
                self.counts([0].into_iter().chain(ends));
                self.line(texts);
            }
        }
    }

    fn counts(&mut self, counts: impl IntoIterator<Item = usize>) {
        self.line(counts.into_iter().map(|count| (count as u32).to_le_bytes()));
    }

    /// One line of the layout, with its padding.
    fn line(&mut self, items: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        for item in items {
            self.0.extend_from_slice(item.as_ref());
        }
        self.0.resize(self.0.len().next_multiple_of(8), 0);
    }
}

/// Fills in the watermark of an encoded batch.
pub fn set_watermark(bytes: &mut [u8], watermark_ns: i64) {
    bytes[8..16].copy_from_slice(&watermark_ns.to_le_bytes());
}

/// The events of a batch that [`encode_batch`] wrote. Other bytes may cause a panic.
pub(super) fn decode_batch(bytes: &[u8], arrivals_ns: &[[u8; 8]]) -> Vec<Event> {
    let (first_id, tables) = tables_of(bytes);
    let mut events = Vec::with_capacity(arrivals_ns.len());
    for (id, arrival_ns) in (first_id..).zip(arrivals_ns) {
        let arrival_ns = u64::from_le_bytes(*arrival_ns);
        events.push(Event { id, stream: 0, time_ns: 0, arrival_ns, values: Vec::new() });
    }
    for mut table in tables {
        let places = table.ids.iter().map(|id| (u64::from_le_bytes(*id) - first_id) as usize);
        for (place, time_ns) in places.clone().zip(table.times_ns) {
            let event = &mut events[place];
            event.stream = table.stream;
            event.time_ns = i64::from_le_bytes(*time_ns);
            event.values.reserve_exact(table.columns);
        }
        for _ in 0..table.columns {
            let column = table.rest.column(table.ids.len());
            for (row, place) in places.clone().enumerate() {
                events[place].values.push(column.value(row));
            }
        }
    }
    events
}

/// The time of each event in a batch that [`encode_batch`] wrote, in arrival order.
pub fn decode_times_ns(bytes: &[u8]) -> Vec<i64> {
    let (first_id, tables) = tables_of(bytes);
    let mut times_ns = vec![0; tables.iter().map(|table| table.ids.len()).sum()];
    for table in tables {
        for (id, time_ns) in table.ids.iter().zip(table.times_ns) {
            times_ns[(u64::from_le_bytes(*id) - first_id) as usize] = i64::from_le_bytes(*time_ns);
        }
    }
    times_ns
}

struct Table<'a> {
    stream: u32,
    columns: usize,
    times_ns: &'a [[u8; 8]],
    ids: &'a [[u8; 8]],
    /// At its first column.
    rest: Cursor<'a>,
}

/// The id of a batch's first event, and its tables.
fn tables_of(bytes: &[u8]) -> (u64, Vec<Table<'_>>) {
    let mut batch = Cursor(bytes);
    let first_id = u64::from_le_bytes(batch.line(2)[0]);
    let [events, table_count] = batch.counts();
    batch.line::<4>(events);
    let mut tables = Vec::with_capacity(table_count);
    for _ in 0..table_count {
        let mut rest = batch;
        let [stream, rows, columns, size] = rest.counts();
        let (times_ns, ids) = (rest.line(rows), rest.line(rows));
        tables.push(Table { stream: stream as u32, columns, times_ns, ids, rest });
        batch.line::<1>(size);
    }
    (first_id, tables)
}

struct Column<'a> {
    /// Empty if no row is null.
    bitmap: &'a [u8],
    cells: Cells<'a>,
}

enum Cells<'a> {
    Ints(&'a [[u8; 8]]),
    Floats(&'a [[u8; 8]]),
    Bools(&'a [[u8; 1]]),
    Texts { offsets: &'a [[u8; 4]], text: &'a str },
}

impl Column<'_> {
    fn value(&self, row: usize) -> Value {
        if self.bitmap.get(row / 8).is_some_and(|bits| bits >> (row % 8) & 1 == 0) {
            return Value::Null;
        }
        match self.cells {
            Cells::Ints(cells) => Value::Int(i64::from_le_bytes(cells[row])),
            Cells::Floats(cells) => Value::Float(f64::from_le_bytes(cells[row])),
            Cells::Bools(cells) => Value::Bool(cells[row] == [1]),
            Cells::Texts { offsets, text } => {
                Value::String(text[count(offsets[row])..count(offsets[row + 1])].into())
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn column(&mut self, rows: usize) -> Column<'a> {
        let [type_number, has_bitmap] = self.counts();
        let bitmap = self.line::<8>(has_bitmap * rows.div_ceil(64)).as_flattened();
        let cells = match COLUMN_TYPES[type_number] {
            Type::Int => Cells::Ints(self.line(rows)),
            Type::Float => Cells::Floats(self.line(rows)),
            Type::Bool => Cells::Bools(self.line(rows)),
            Type::String => {
                let offsets = self.line(rows + 1);
                let bytes = self.line::<1>(count(offsets[rows])).as_flattened();
                Cells::Texts { offsets, text: str::from_utf8(bytes).expect("it was text") }
            }
        };
        Column { bitmap, cells }
    }

    fn counts<const N: usize>(&mut self) -> [usize; N] {
        let line = self.line(N);
        std::array::from_fn(|place| count(line[place]))
    }

    /// Takes a line of so many items of `SIZE` bytes, and its padding.
    fn line<const SIZE: usize>(&mut self, items: usize) -> &'a [[u8; SIZE]] {
        let (line, rest) = self.0.split_at((items * SIZE).next_multiple_of(8));
        self.0 = rest;
        &line.as_chunks().0[..items]
    }
}

fn count(bytes: [u8; 4]) -> usize {
    u32::from_le_bytes(bytes) as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Field;

    #[test]
    fn a_batch_has_the_documented_layout() {
        let stream = |ty| Stream {
            name: "S".into(),
            fields: vec![Field { name: "f".into(), ty }],
            time_columns: Vec::new(),
        };
        let event = |id, stream, value| Event {
            id,
            stream,
            time_ns: 100 + id as i64,
            arrival_ns: 0,
            values: vec![value],
        };
        let events = vec![
            event(7, 2, Value::Null),
            event(8, 0, Value::Int(-1)),
            event(9, 2, Value::String("hi".into())),
        ];
        let mut bytes = Vec::new();
        let streams = [stream(Type::Int), stream(Type::Bool), stream(Type::String)];
        encode_batch(&streams, &events, &mut bytes).unwrap();
        set_watermark(&mut bytes, 50);
        assert_eq!(decode_times_ns(&bytes), [107, 108, 109]);

        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|w| u32::from_le_bytes(*w)).collect();
        let expected = [
            &[7, 0, 50, 0, 3, 2, 1, 0, 1, 0][..],
            &[0, 1, 1, 48, 108, 0, 8, 0, 0, 0, u32::MAX, u32::MAX],
            &[2, 2, 1, 88, 107, 0, 109, 0, 7, 0, 9, 0, 2, 1, 0b10, 0, 0, 0, 2, 0],
            &[u32::from_le_bytes(*b"hi\0\0"), 0],
        ];
        assert_eq!(words, expected.concat());
    }
}
