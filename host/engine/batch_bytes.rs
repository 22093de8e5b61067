//! A batch in the layout that `engine.push` in the contract documents.

use anyhow::{Result, ensure};

use crate::model::{Batch, Event, Stream, Type, Value};

const MOST_BATCH_BYTES: usize = 1 << 30;

/// A column's type, at the place of its number in the layout.
pub(super) const COLUMN_TYPES: [Type; 4] = [Type::Int, Type::Float, Type::String, Type::Bool];

/// Replaces the contents of `bytes`.
///
/// # Errors
/// If the batch is too big for an engine's 32-bit memory.
pub fn encode_batch(streams: &[Stream], batch: &Batch, bytes: &mut Vec<u8>) -> Result<()> {
    let mut by_stream: Vec<&Event> = batch.events.iter().collect();
    by_stream.sort_by_key(|event| event.stream);
    let tables: Vec<&[&Event]> = by_stream.chunk_by(|a, b| a.stream == b.stream).collect();

    bytes.clear();
    let mut out = Writer(bytes);
    out.line([batch.events[0].id.to_le_bytes(), batch.watermark_ns.to_le_bytes()]);
    out.counts([batch.events.len(), tables.len()]);
    out.counts(
        batch.events.iter().map(|e| tables.partition_point(|rows| rows[0].stream < e.stream)),
    );
    for rows in &tables {
        out.table(&streams[rows[0].stream as usize], rows);
    }
    let events = batch.events.len();
    ensure!(
        bytes.len() <= MOST_BATCH_BYTES,
        "a batch of {events} events takes over 1 GiB; choose a smaller batch size"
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
        encode_batch(&streams, &Batch { events, watermark_ns: 50 }, &mut bytes).unwrap();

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
