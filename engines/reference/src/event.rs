use std::cmp::Ordering;

use cepbench_sdk::queries::{Attribute, Operation};
use cepbench_sdk::{Row, Scope, Stamp, Value, queries};

/// A stream of events. Its order is that in which streams are seen at one time and trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Raw(u32),
    Derived(u32),
}

impl From<queries::Source> for Origin {
    fn from(source: queries::Source) -> Origin {
        match source {
            queries::Source::Raw(stream) => Origin::Raw(stream),
            queries::Source::Derived(query) => Origin::Derived(query),
        }
    }
}

/// A raw event, or a result that other queries read. Events sort in the order that queries see.
#[derive(Debug, PartialEq, Eq)]
pub struct Event {
    pub(crate) origin: Origin,
    /// A raw event is its own trigger and target.
    pub(crate) stamp: Stamp,
    pub(crate) values: Box<[Value<'static>]>,
}

impl Event {
    pub(crate) fn raw(row: Row<'_>) -> Event {
        Event {
            origin: Origin::Raw(row.stream()),
            stamp: Stamp { time_ns: row.time_ns(), trigger: Some(row.id()), target: row.id() },
            values: row.values().map(Value::into_owned).collect(),
        }
    }

    /// A result of `query`, as its readers see it.
    pub fn derived<'a>(query: u32, stamp: Stamp, values: impl Iterator<Item = Value<'a>>) -> Event {
        let values = values.map(Value::into_owned).collect();
        Event { origin: Origin::Derived(query), stamp, values }
    }

    pub(crate) fn time_ns(&self) -> i64 {
        self.stamp.time_ns
    }

    #[inline]
    pub(crate) fn get(&self, attribute: Attribute) -> Value<'_> {
        match attribute {
            Attribute::Field(field) => self.values[field as usize].borrowed(),
            Attribute::Time => Value::Int(self.time_ns()),
        }
    }

    /// The stamp of a result that this event completes.
    pub(crate) fn completes(&self, target: u64) -> Stamp {
        Stamp { target, ..self.stamp }
    }
}

/// The stamp of a result that the clock completes, for a span that ends at `end_ns`.
pub(crate) fn closes(end_ns: i64, target: u64) -> Stamp {
    Stamp { time_ns: end_ns - 1, trigger: None, target }
}

impl Ord for Event {
    #[inline]
    fn cmp(&self, other: &Event) -> Ordering {
        let place = |event: &Event| {
            (event.time_ns(), event.stamp.trigger.unwrap_or(u64::MAX), event.origin)
        };
        (place(self).cmp(&place(other)))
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
            // A join's key reads one side only, which is then this event.
            Operation::Bound(bound) => self.get(bound.attribute),
            _ => unreachable!("an expression on one event reads only that event"),
        }
    }
}
