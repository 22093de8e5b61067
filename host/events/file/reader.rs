//! From rows to events.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::binding::BoundRows;
use super::cell::has_value;
use super::description::EventFile;
use super::time::Calendar;
use super::values::NamedCell;
use crate::model::{Event, Stream, Type, Value};

/// The events of a source's files, in the order written.
pub struct Reader<'a> {
    bound: BoundRows<'a>,
    calendar: Calendar,
    joined_time: String,
    pool: StringPool,
}

/// Recent strings, which events share.
#[derive(Default)]
struct StringPool(HashSet<Arc<str>>);

impl<'a> Reader<'a> {
    pub fn open(file: &'a EventFile, streams: &'a [Stream]) -> Result<Reader<'a>> {
        Ok(Reader {
            bound: BoundRows::open(file, streams)?,
            calendar: file.calendar.clone(),
            joined_time: String::new(),
            pool: StringPool::default(),
        })
    }

    /// The next event, whose time is 0 if the file has none.
    pub fn next(&mut self) -> Result<Option<Event>> {
        if !self.bound.advance()? {
            return Ok(None);
        }
        let bound = &self.bound;
        let mut time_ns = 0;
        if bound.file.has_times() {
            let (column, cell) = bound.time(&mut self.joined_time)?;
            let name = bound.file.time_columns.first().map_or("", String::as_str);
            time_ns = NamedCell { bound, name, column, cell }.time_ns(&mut self.calendar)?;
        }

        let fields = &bound.streams[bound.stream].fields;
        let mut time_fields = bound.file.time_fields[bound.stream].iter().peekable();
        let mut values = Vec::with_capacity(fields.len());
        for (place, field) in fields.iter().enumerate() {
            let is_time = time_fields.next_if_eq(&&place).is_some();
            let Some((column, cell)) = bound.field(place) else {
                values.push(Value::Null);
                continue;
            };
            let named = NamedCell { bound, name: &field.name, column, cell };
            values.push(match cell {
                _ if is_time && !has_value(Some(cell)) => Value::Null,
                // On a copy, since only the rows' own times say how far the file has come.
                _ if is_time => Value::Int(named.time_ns(&mut self.calendar.clone())?),
                _ if field.ty == Type::String => Value::String(self.pool.share(&cell.text())),
                _ => named.value(field.ty)?,
            });
        }
        Ok(Some(Event { id: 0, stream: bound.stream as u32, time_ns, arrival_ns: 0, values }))
    }
}

impl StringPool {
    fn share(&mut self, text: &str) -> Arc<str> {
        const MOST_POOLED: usize = 4_096;
        const LONGEST_POOLED: usize = 64;
        if text.len() > LONGEST_POOLED {
            return text.into();
        }
        if let Some(shared) = self.0.get(text) {
            return shared.clone();
        }
        if self.0.len() == MOST_POOLED {
            self.0.clear();
        }
        let shared: Arc<str> = text.into();
        self.0.insert(shared.clone());
        shared
    }
}
