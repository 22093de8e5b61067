use super::{Type, Value};

/// A field of a stream, or a column of a query's results.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Empty for a column that has no name.
    pub name: String,
    pub ty: Type,
}

/// A raw stream. Its number is its place in the workload.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stream {
    pub name: String,
    pub fields: Vec<Field>,
    /// The columns that its sources read their times from.
    pub time_columns: Vec<String>,
}

/// A raw event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The arrival number, from 0, across all streams.
    pub id: u64,
    pub stream: u32,
    /// Event time, since 1970 UTC.
    pub time_ns: i64,
    /// When it arrives on the input's own clock: 0 for the first event, and never falling. Only a
    /// replay's pacing reads this; engines never see it.
    pub arrival_ns: u64,
    /// One for each field of the stream, of that field's type or null.
    pub values: Vec<Value>,
}

/// Events in arrival order, and the promise that no later event has a time below the watermark.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// Never empty, and with consecutive ids.
    pub events: Vec<Event>,
    pub watermark_ns: i64,
}
