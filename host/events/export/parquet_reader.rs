//! Reads back exactly the events that [`ParquetWriter`](super::ParquetWriter) wrote.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, TimestampNanosecondType, UInt64Type};
use arrow_array::{Array, RecordBatch};
use foldhash::HashMap;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};

use super::columns::{LEADING, TypedColumns};
use crate::events::decoder_panics::without_panic;
use crate::model::{Event, Stream, Type, Value};
use crate::text::excerpt;

/// An iterator over the events of a file, which ends after an error.
pub struct ParquetEvents {
    name: String,
    /// None once it has ended.
    batches: Option<ParquetRecordBatchReader>,
    columns: TypedColumns,
    stream_numbers: HashMap<String, u32>,
    ready: std::vec::IntoIter<Event>,
}

impl ParquetEvents {
    /// # Errors
    /// If the file cannot be read, or its columns are not those of these streams.
    pub fn open(path: &Path, streams: &[Stream]) -> Result<ParquetEvents> {
        let name = path.display().to_string();
        let columns = TypedColumns::new(streams);
        let batches = without_panic(|| {
            let builder = ParquetRecordBatchReaderBuilder::try_new(File::open(path)?)?;
            ensure!(
                builder.schema().fields() == columns.schema().fields(),
                "its columns are not those of the workload's streams"
            );
            Ok(builder.build()?)
        });
        Ok(ParquetEvents {
            batches: Some(batches.with_context(|| format!("cannot read {name}"))?),
            name,
            columns,
            stream_numbers: streams.iter().map(|stream| stream.name.clone()).zip(0..).collect(),
            ready: Vec::new().into_iter(),
        })
    }

    fn events_of(&self, batch: &RecordBatch) -> Result<Vec<Event>> {
        let ids = batch.column(0).as_primitive::<UInt64Type>();
        let stream_names = batch.column(1).as_string::<i32>();
        let times = batch.column(2).as_primitive::<TimestampNanosecondType>();
        let arrivals = batch.column(3).as_primitive::<UInt64Type>();
        let mut events = Vec::with_capacity(batch.num_rows());
        for row in 0..batch.num_rows() {
            let name = stream_names.value(row);
            let stream = self.stream_numbers.get(name);
            let stream =
                *stream.with_context(|| format!("`{}` is no stream", excerpt(name, 60)))?;
            let values = self.columns.places[stream as usize].iter().map(|place| {
                value_at(batch.column(LEADING.len() + place), row, self.columns.types[*place])
            });
            events.push(Event {
                id: ids.value(row),
                stream,
                time_ns: times.value(row),
                arrival_ns: arrivals.value(row),
                values: values.collect::<Result<_>>()?,
            });
        }
        Ok(events)
    }
}

fn value_at(array: &dyn Array, row: usize, ty: Type) -> Result<Value> {
    if array.is_null(row) {
        return Ok(Value::Null);
    }
    Ok(match ty {
        Type::Int => Value::Int(array.as_primitive::<Int64Type>().value(row)),
        Type::Float => {
            let number = array.as_primitive::<Float64Type>().value(row);
            ensure!(number.is_finite(), "it holds the float {number}, which no event can have");
            Value::Float(number)
        }
        Type::String => Value::String(array.as_string::<i32>().value(row).into()),
        Type::Bool => Value::Bool(array.as_boolean().value(row)),
    })
}

impl Iterator for ParquetEvents {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Result<Event>> {
        loop {
            if let Some(event) = self.ready.next() {
                return Some(Ok(event));
            }
            let mut batches = self.batches.take()?;
            let events = without_panic(|| match batches.next() {
                Some(batch) => self.events_of(&batch?).map(Some),
                None => Ok(None),
            });
            match events.transpose()? {
                Ok(events) => self.ready = events.into_iter(),
                Err(error) => {
                    return Some(Err(error.context(format!("cannot read {}", self.name))));
                }
            }
            self.batches = Some(batches);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::ParquetWriter;
    use crate::model::Field;

    fn streams() -> Vec<Stream> {
        let stream = |name: &str, fields: &[(&str, Type)]| Stream {
            name: name.into(),
            time_columns: Vec::new(),
            fields: fields
                .iter()
                .map(|(name, ty)| Field { name: (*name).into(), ty: *ty })
                .collect(),
        };
        vec![
            stream("A", &[("id", Type::Int), ("x", Type::String), ("B.x", Type::Bool)]),
            stream("B", &[("x", Type::Float), ("id", Type::Int)]),
        ]
    }

    fn events(count: u64) -> Vec<Event> {
        let event = |id: u64| {
            let values = match id % 3 {
                0 => vec![Value::Int(i64::MIN), Value::String("".into()), Value::Bool(true)],
                1 => vec![Value::Float(id as f64 / 7.0), Value::Null],
                _ => vec![Value::Null, Value::String(format!("é{id}").into()), Value::Null],
            };
            let stream = u32::from(id % 3 == 1);
            Event { id, stream, time_ns: 5 - id as i64, arrival_ns: id / 2, values }
        };
        (0..count).map(event).collect()
    }

    fn written(events: &[Event]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = ParquetWriter::new(&mut bytes, &streams()).unwrap();
        events.iter().for_each(|event| writer.write(event).unwrap());
        writer.finish().unwrap();
        bytes
    }

    fn read(bytes: &[u8], streams: &[Stream]) -> Result<Vec<Event>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytes)?;
        ParquetEvents::open(file.path(), streams)?.collect()
    }

    #[test]
    fn what_is_written_is_read_back_exactly() {
        for count in [0, 1, 40_000] {
            let bytes = written(&events(count));
            assert_eq!(read(&bytes, &streams()).unwrap(), events(count));
            assert_eq!(bytes, written(&events(count)));
        }
    }

    #[test]
    fn a_file_of_other_streams_or_with_a_float_that_is_not_finite_is_refused() {
        let error = read(&written(&events(3)), &streams()[..1]).unwrap_err();
        assert!(format!("{error:#}").contains("not those of the workload's streams"));
        let mut events = events(3);
        events[1].values[0] = Value::Float(f64::NAN);
        let error = read(&written(&events), &streams()).unwrap_err();
        assert!(format!("{error:#}").contains("the float NaN"));
    }

    #[test]
    fn a_damaged_file_causes_no_panic() {
        let bytes = written(&events(20));
        let mut refused = 0;
        for place in (0..bytes.len()).step_by(5) {
            assert!(read(&bytes[..place], &streams()).is_err());
            let mut damaged = bytes.clone();
            damaged[place] ^= 0x55;
            refused += usize::from(read(&damaged, &streams()).is_err());
        }
        assert!(refused > 0);
    }
}
