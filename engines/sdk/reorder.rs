use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::rc::Rc;

use crate::{Batch, Event};

/// An event beside its time, so that most comparisons follow no pointer.
type Timed = (i64, Rc<Event>);

/// Holds events until the watermark reaches them, and gives them back in the order that queries see.
///
/// An event that arrives in order costs constant time. Only one that arrives after a later one, and
/// has to wait, goes through a heap.
#[derive(Default)]
pub struct Reorder {
    /// The events that were added since the last release, in any order.
    added: Vec<Timed>,
    /// The events above the watermark that came by rising time.
    in_order: VecDeque<Timed>,
    /// The other events above the watermark.
    overtaken: BinaryHeap<Reverse<Timed>>,
}

impl Reorder {
    #[inline]
    pub fn add(&mut self, event: Rc<Event>) {
        self.added.push((event.time_ns(), event));
    }

    /// Copies and adds all the events of a batch.
    pub fn add_batch(&mut self, batch: &Batch<'_>) {
        self.added.reserve(batch.order.len());
        batch.for_each_row(|row| self.add(Rc::new(Event::from(row))));
    }

    /// Takes out the events with times up to and including the watermark, in order. At the end of
    /// the input, give it `i64::MAX`.
    pub fn release(&mut self, watermark_ns: i64) -> impl Iterator<Item = Rc<Event>> {
        for timed in self.added.extract_if(.., |timed| timed.0 > watermark_ns) {
            if self.in_order.back().is_none_or(|latest| latest.0 <= timed.0) {
                self.in_order.push_back(timed);
            } else {
                self.overtaken.push(Reverse(timed));
            }
        }
        let due = &mut self.added;
        while let Some(timed) = self.in_order.pop_front_if(|first| first.0 <= watermark_ns) {
            due.push(timed);
        }
        if self.in_order.is_empty() {
            // The latest of all was in that queue, so the whole heap is due and needs no popping.
            due.extend(self.overtaken.drain().map(|Reverse(timed)| timed));
        }
        while self.overtaken.peek().is_some_and(|Reverse(first)| first.0 <= watermark_ns) {
            due.extend(self.overtaken.pop().map(|Reverse(timed)| timed));
        }
        // The stable sort merges runs that are already in order, as most of these are.
        due.sort();
        due.drain(..).map(|(_, event)| event)
    }
}

/// A snapshot holds just the events. They are sorted again by the next release.
#[cfg(feature = "snapshots")]
mod stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Reorder;
    use crate::Event;
    use crate::snapshot::Rc;

    impl Serialize for Reorder {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let overtaken = self.overtaken.iter().map(|reversed| &reversed.0);
            let all = self.in_order.iter().chain(overtaken).chain(&self.added);
            all.map(|(_, event)| Rc(event.clone())).collect::<Vec<_>>().serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for Reorder {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Reorder, D::Error> {
            let mut reorder = Reorder::default();
            for event in Vec::<Rc<Event>>::deserialize(deserializer)? {
                reorder.add(event.0);
            }
            Ok(reorder)
        }
    }
}
