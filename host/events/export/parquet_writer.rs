//! Writes events as Parquet.

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampNanosecondArray, UInt64Array,
};
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::file::properties::WriterProperties;
use parquet::schema::types::ColumnPath;

use super::columns::TypedColumns;
use crate::model::{Event, Stream, Type, Value};

/// Events are turned into columns once they hold about this much.
const BATCH_BYTES: usize = 4 << 20;
const ROW_GROUP_BYTES: usize = 64 << 20;

/// One table for all streams: `id`, `stream`, `time`, `arrival_ns`, then every field name.
pub struct ParquetWriter<W: Write + Send> {
    writer: ArrowWriter<W>,
    schema: SchemaRef,
    stream_names: Vec<String>,
    columns: TypedColumns,
    waiting: Vec<Event>,
    waiting_bytes: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// # Errors
    /// Those of the output.
    pub fn new(output: W, streams: &[Stream]) -> Result<Self> {
        let columns = TypedColumns::new(streams);
        let schema = Arc::new(columns.schema());
        let mut properties =
            WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
        // Ids and times rise in small steps, so their differences take almost no room.
        for rising in [0, 2, 3] {
            let column = ColumnPath::from(schema.field(rising).name().as_str());
            properties = properties
                .set_column_dictionary_enabled(column.clone(), false)
                .set_column_encoding(column, Encoding::DELTA_BINARY_PACKED);
        }
        Ok(ParquetWriter {
            writer: ArrowWriter::try_new(output, schema.clone(), Some(properties.build()))?,
            schema,
            stream_names: streams.iter().map(|stream| stream.name.clone()).collect(),
            columns,
            waiting: Vec::new(),
            waiting_bytes: 0,
        })
    }

    /// # Errors
    /// Those of the output.
    pub fn write(&mut self, event: &Event) -> Result<()> {
        self.waiting_bytes += self.schema.fields().len() * size_of::<Value>();
        for value in &event.values {
            if let Value::String(text) = value {
                self.waiting_bytes += text.len();
            }
        }
        self.waiting.push(event.clone());
        if self.waiting_bytes >= BATCH_BYTES {
            self.write_waiting()?;
        }
        Ok(())
    }

    /// Writes the footer, without which the file cannot be read.
    ///
    /// # Errors
    /// Those of the output.
    pub fn finish(mut self) -> Result<()> {
        self.write_waiting()?;
        Ok(self.writer.into_inner()?.flush()?)
    }

    fn write_waiting(&mut self) -> Result<()> {
        let events = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let streams = events.iter().map(|event| &self.stream_names[event.stream as usize]);
        let times = events.iter().map(|event| event.time_ns);
        let mut arrays: Vec<ArrayRef> = vec![
            Arc::new(UInt64Array::from_iter_values(events.iter().map(|event| event.id))),
            Arc::new(StringArray::from_iter_values(streams)),
            Arc::new(TimestampNanosecondArray::from_iter_values(times).with_timezone("UTC")),
            Arc::new(UInt64Array::from_iter_values(events.iter().map(|event| event.arrival_ns))),
        ];
        let mut columns = vec![vec![&Value::Null; events.len()]; self.columns.types.len()];
        for (row, event) in events.iter().enumerate() {
            for (value, column) in
                event.values.iter().zip(&self.columns.places[event.stream as usize])
            {
                columns[*column][row] = value;
            }
        }
        for (values, ty) in columns.iter().zip(self.columns.types.values()) {
            arrays.push(array_of(values, *ty));
        }
        self.writer.write(&RecordBatch::try_new(self.schema.clone(), arrays)?)?;
        if self.writer.in_progress_size() >= ROW_GROUP_BYTES {
            self.writer.flush()?;
        }
        Ok(())
    }
}

fn array_of(values: &[&Value], ty: Type) -> ArrayRef {
    let values = values.iter();
    match ty {
        Type::Int => Arc::new(Int64Array::from_iter(values.map(|value| match value {
            Value::Int(number) => Some(*number),
            _ => None,
        }))),
        Type::Float => Arc::new(Float64Array::from_iter(values.map(|value| match value {
            Value::Float(number) => Some(*number),
            _ => None,
        }))),
        Type::String => Arc::new(StringArray::from_iter(values.map(|value| match value {
            Value::String(text) => Some(&**text),
            _ => None,
        }))),
        Type::Bool => Arc::new(BooleanArray::from_iter(values.map(|value| match value {
            Value::Bool(flag) => Some(*flag),
            _ => None,
        }))),
    }
}
