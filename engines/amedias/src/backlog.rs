//! Filtered events that wait for the watermark, since sequences need them in order.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use cepbench_sdk::Value;
use smallvec::SmallVec;

use crate::pool::ProfileId;

pub struct Event {
    pub time_ns: i64,
    pub id: u64,
    /// By field. One that no sequence reads is null, or missing from the end.
    pub values: Box<[Value<'static>]>,
}

impl Event {
    /// Queries see events in the order of this.
    pub fn place(&self) -> (i64, u64) {
        (self.time_ns, self.id)
    }
}

/// An event, and the profiles of sequences' steps that it matched.
pub struct Filtered {
    pub event: Rc<Event>,
    pub stream: usize,
    pub profiles: SmallVec<[ProfileId; 4]>,
}

#[derive(Default)]
pub struct Backlog {
    in_order: VecDeque<Filtered>,
    /// Each of these comes before the last of `in_order`.
    stragglers: BTreeMap<(i64, u64), Filtered>,
}

impl Backlog {
    pub fn push(&mut self, filtered: Filtered) {
        let place = filtered.event.place();
        if self.in_order.back().is_none_or(|last| last.event.place() < place) {
            self.in_order.push_back(filtered);
        } else {
            self.stragglers.insert(place, filtered);
        }
    }

    /// The first event, if no other can still come before it.
    pub fn pop(&mut self, watermark_ns: i64) -> Option<Filtered> {
        let front = self.in_order.front()?.event.place();
        match self.stragglers.first_entry().filter(|first| *first.key() < front) {
            Some(first) => (first.key().0 <= watermark_ns).then(|| first.remove()),
            None => self.in_order.pop_front_if(|_| front.0 <= watermark_ns),
        }
    }
}
