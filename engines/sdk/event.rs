use std::cmp::Ordering;

use crate::queries::{Attribute, Operation, Source};
use crate::{NO_TRIGGER, Row, Scope, Stamp, Value};

/// An event that outlives its batch: a raw one, or a result that other queries read.
///
/// Events sort in the order in which queries see them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Event {
    pub source: Source,
    /// A raw event is its own trigger and target.
    pub stamp: Stamp,
    /// The fields, in the stream's order.
    pub values: Box<[Value<'static>]>,
}

impl From<Row<'_>> for Event {
    #[inline]
    fn from(row: Row<'_>) -> Event {
        let values = row.values().map(Value::into_owned).collect();
        Event { source: Source::Raw(row.stream()), stamp: row.stamp(), values }
    }
}

impl Event {
    /// A result of `query`, as its readers see it.
    pub fn derived<'a>(query: u32, stamp: Stamp, values: impl Iterator<Item = Value<'a>>) -> Event {
        let values = values.map(Value::into_owned).collect();
        Event { source: Source::Derived(query), stamp, values }
    }

    #[inline]
    pub fn time_ns(&self) -> i64 {
        self.stamp.time_ns
    }

    #[inline]
    pub fn get(&self, attribute: Attribute) -> Value<'_> {
        match attribute {
            Attribute::Field(field) => self.values[field as usize].borrowed(),
            Attribute::Time => Value::Int(self.time_ns()),
        }
    }

    /// The stamp of a result that this event completes. `target` is another event's `stamp.target`.
    #[inline]
    pub fn completes(&self, target: u64) -> Stamp {
        Stamp { target, ..self.stamp }
    }
}

impl Ord for Event {
    #[inline]
    fn cmp(&self, other: &Event) -> Ordering {
        let trigger = |event: &Event| event.stamp.trigger.unwrap_or(NO_TRIGGER);
        (self.time_ns().cmp(&other.time_ns()))
            .then_with(|| trigger(self).cmp(&trigger(other)))
            .then_with(|| self.source.cmp(&other.source))
            .then_with(|| self.values.cmp(&other.values))
            .then_with(|| self.stamp.target.cmp(&other.stamp.target))
    }
}

impl PartialOrd for Event {
    #[inline]
    fn partial_cmp(&self, other: &Event) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Scope for Event {
    #[inline]
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Current(attribute) => self.get(*attribute),
            // An expression may read just one side of a join, which is then this event.
            Operation::Bound(bound) => self.get(bound.attribute),
            _ => unreachable!("an expression on one event reads only that event"),
        }
    }
}
