//! The one order in which everything happens.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::occurrence::Occurrence;
use crate::model::Value;
use crate::query::Source;

pub enum Item {
    Event(Rc<Occurrence>),
    /// The clock passes the last instant of one of the query's spans.
    Deadline {
        last_ns: i64,
        query: u32,
    },
}

/// Sorts after every event's id.
const NO_TRIGGER: u64 = u64::MAX;

struct Entry {
    /// Time; then trigger; then raw events, and the queries in the order declared.
    moment: (i64, u64, Source),
    item: Item,
}

impl Entry {
    /// Values, then target. A deadline comes before the results that it will give.
    fn tie_break(&self) -> Option<(&[Value], u64)> {
        match &self.item {
            Item::Event(event) => Some((&event.values, event.target)),
            Item::Deadline { .. } => None,
        }
    }
}

impl Ord for Entry {
    fn cmp(&self, other: &Entry) -> Ordering {
        self.moment.cmp(&other.moment).then_with(|| self.tie_break().cmp(&other.tie_break()))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Entry) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

/// A query reads only earlier ones, so whatever an item gives rise to sorts after that item.
#[derive(Default)]
pub struct Agenda(BinaryHeap<Reverse<Entry>>);

impl Agenda {
    pub fn add_event(&mut self, event: Occurrence) {
        let moment = (event.time_ns, event.trigger.unwrap_or(NO_TRIGGER), event.source);
        self.0.push(Reverse(Entry { moment, item: Item::Event(Rc::new(event)) }));
    }

    pub fn add_deadline(&mut self, last_ns: i64, query: u32) {
        let moment = (last_ns, NO_TRIGGER, Source::Derived(query));
        self.0.push(Reverse(Entry { moment, item: Item::Deadline { last_ns, query } }));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The first item, if no event yet to arrive can come before it. No watermark is an infinite one.
    pub fn next(&mut self, watermark_ns: Option<i64>) -> Option<Item> {
        let (time_ns, trigger, _) = self.0.peek()?.0.moment;
        if watermark_ns.is_some_and(|watermark_ns| (time_ns, trigger) >= (watermark_ns, NO_TRIGGER))
        {
            return None;
        }
        self.0.pop().map(|Reverse(entry)| entry.item)
    }
}
