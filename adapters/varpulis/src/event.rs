//! Events in the library's form, and back.

use std::fmt::Write;
use std::sync::Arc;

use cepbench_sdk::queries::{Attribute, StreamSchema};
use cepbench_sdk::{Row, Value};
use chrono::DateTime;
use varpulis_core::{Event, Value as Stored};
use varpulis_sase::SharedEvent;

const ID_FIELD: &str = "id";

/// For each stream of a pattern, the places of its `PARTITION BY` fields.
pub type Partitioning = Vec<(u32, Vec<u32>)>;

pub struct Encoder {
    id_field: Arc<str>,
    /// By stream number.
    event_types: Vec<Arc<str>>,
    /// By place in any stream.
    fields: Vec<Arc<str>>,
    /// The library partitions by one field, and takes null for the empty string. So each distinct
    /// partitioning gets a field of its own, which spells out the key.
    keys: Vec<(Partitioning, Arc<str>)>,
}

impl Encoder {
    pub fn new(streams: &[StreamSchema]) -> Encoder {
        let widest = streams.iter().map(|stream| stream.fields.len()).max().unwrap_or(0);
        Encoder {
            id_field: ID_FIELD.into(),
            event_types: streams.iter().map(|stream| stream.name.as_str().into()).collect(),
            fields: (0..widest).map(|place| format!("f{place}").into()).collect(),
            keys: Vec::new(),
        }
    }

    pub fn event_type(&self, stream: u32) -> String {
        self.event_types[stream as usize].to_string()
    }

    pub fn field(&self, place: u32) -> &str {
        &self.fields[place as usize]
    }

    /// The field that holds this key in events encoded from now on.
    pub fn key_field(&mut self, partitioning: Partitioning) -> String {
        if let Some((_, name)) = self.keys.iter().find(|(known, _)| *known == partitioning) {
            return name.to_string();
        }
        let name = format!("k{}", self.keys.len());
        self.keys.push((partitioning, name.as_str().into()));
        name
    }

    /// A null field is left out, so that it fails every comparison.
    pub fn encode(&self, row: Row<'_>) -> SharedEvent {
        let mut event = Event::with_capacity_at(
            self.event_types[row.stream() as usize].clone(),
            1 + row.table.columns.len() + self.keys.len(),
            DateTime::from_timestamp_nanos(row.time_ns()),
        );
        event.data.insert(self.id_field.clone(), Stored::Int(row.id() as i64));
        for (name, value) in self.fields.iter().zip(row.values()) {
            if let Some(value) = stored(value) {
                event.data.insert(name.clone(), value);
            }
        }
        for (partitioning, name) in &self.keys {
            if let Some((_, fields)) = partitioning.iter().find(|(of, _)| *of == row.stream()) {
                event.data.insert(name.clone(), Stored::Str(key(row, fields).into()));
            }
        }
        Arc::new(event)
    }

    pub fn read<'a>(&self, event: &'a Event, attribute: Attribute) -> Value<'a> {
        let Attribute::Field(place) = attribute else { return Value::Int(time_ns(event)) };
        match event.get(self.field(place)) {
            Some(Stored::Int(number)) => Value::Int(*number),
            Some(Stored::Float(number)) => Value::Float(*number),
            Some(Stored::Str(text)) => Value::Text((**text).into()),
            Some(Stored::Bool(flag)) => Value::Boolean(*flag),
            _ => Value::Null,
        }
    }
}

pub fn stored(value: Value<'_>) -> Option<Stored> {
    match value {
        Value::Null => None,
        Value::Int(number) => Some(Stored::Int(number)),
        Value::Float(number) => Some(Stored::Float(number)),
        Value::Text(text) => Some(Stored::Str(text.into())),
        Value::Boolean(flag) => Some(Stored::Bool(flag)),
    }
}

pub fn id(event: &Event) -> u64 {
    event.get_int(ID_FIELD).expect("every event has an id") as u64
}

pub fn time_ns(event: &Event) -> i64 {
    event.timestamp.timestamp_nanos_opt().expect("it was made from nanoseconds")
}

fn key(row: Row<'_>, fields: &[u32]) -> String {
    let mut key = String::new();
    for &field in fields {
        match row.get(Attribute::Field(field)) {
            Value::Null => write!(key, ","),
            Value::Int(number) => write!(key, "{number},"),
            // -0.0 + 0.0 is 0.0.
            Value::Float(number) => write!(key, "{},", (number + 0.0).to_bits()),
            Value::Text(text) => write!(key, "{}:{text}", text.len()),
            Value::Boolean(flag) => write!(key, "{flag},"),
        }
        .expect("a string takes any text");
    }
    key
}
