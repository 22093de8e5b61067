//! Writes events as CSV that a workload can read back.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::columns::leading_name;
use crate::model::{Event, Stream, Value};

/// One table for all streams: `id`, `stream`, `time` in nanoseconds, then every field name.
pub struct CsvWriter<'a, W> {
    output: W,
    streams: &'a [Stream],
    /// For each stream, which of its fields stands in each column.
    layouts: Vec<Vec<Option<usize>>>,
}

impl<'a, W: Write> CsvWriter<'a, W> {
    /// Writes the header. A leading column whose name a field has too is prefixed with `event_`.
    ///
    /// # Errors
    /// Those of the output.
    pub fn new(mut output: W, streams: &'a [Stream]) -> io::Result<Self> {
        let fields = streams.iter().flat_map(|stream| &stream.fields);
        let names: IndexSet<&str> = fields.map(|field| field.name.as_str()).collect();
        let own = ["id", "stream", "time"].map(|own| leading_name(own, |it| names.contains(it)));
        write!(output, "{}", own.join(","))?;
        for name in &names {
            write_text(&mut output, name)?;
        }
        writeln!(output)?;
        let layout = |stream: &Stream| {
            let mut layout = vec![None; names.len()];
            for (place, field) in stream.fields.iter().enumerate() {
                layout[names.get_index_of(field.name.as_str()).unwrap_or(0)] = Some(place);
            }
            layout
        };
        Ok(CsvWriter { output, streams, layouts: streams.iter().map(layout).collect() })
    }

    /// # Errors
    /// Those of the output.
    pub fn write(&mut self, event: &Event) -> io::Result<()> {
        let (output, stream) = (&mut self.output, event.stream as usize);
        write!(output, "{}", event.id)?;
        write_text(output, &self.streams[stream].name)?;
        write!(output, ",{}", event.time_ns)?;
        for field in &self.layouts[stream] {
            match field.map_or(&Value::Null, |field| &event.values[field]) {
                Value::Null => output.write_all(b",")?,
                Value::Bool(flag) => write!(output, ",{flag}")?,
                Value::Int(number) => write!(output, ",{number}")?,
                Value::Float(number) => write!(output, ",{number:?}")?,
                Value::String(text) => write_text(output, text)?,
            }
        }
        output.write_all(b"\n")
    }
}

/// A comma and a cell. Quotes also keep spaces at its ends, and tell empty text from null.
fn write_text(output: &mut impl Write, text: &str) -> io::Result<()> {
    if text.is_empty() || text.trim() != text || text.contains([',', '"', '\n', '\r']) {
        write!(output, ",\"{}\"", text.replace('"', "\"\""))
    } else {
        write!(output, ",{text}")
    }
}
