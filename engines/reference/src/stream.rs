use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use crate::Event;

/// One stream's events on their way to the queries that read it.
#[derive(Default)]
pub struct Stream {
    /// How many queries take its events as they arrive, and how many in order.
    pub eager_readers: usize,
    pub ordered_readers: usize,
    /// The events that came in this call.
    pub arrived: Vec<Rc<Event>>,
    /// The events that the watermark reached in this call.
    pub settled: Vec<Rc<Event>>,
    /// The events above the watermark, which a later arrival may still overtake.
    unsettled: BinaryHeap<Reverse<Rc<Event>>>,
}

impl Stream {
    pub fn is_read(&self) -> bool {
        self.eager_readers + self.ordered_readers > 0
    }

    /// Sorts `arrived` and fills `settled`, once all of this call's events have come.
    pub fn settle(&mut self, watermark_ns: i64) {
        self.arrived.sort();
        if self.ordered_readers == 0 {
            self.unsettled = BinaryHeap::new();
            return;
        }
        while self.unsettled.peek().is_some_and(|first| first.0.time_ns() <= watermark_ns) {
            self.settled.extend(self.unsettled.pop().map(|first| first.0));
        }
        let reached = self.arrived.partition_point(|event| event.time_ns() <= watermark_ns);
        self.settled.extend_from_slice(&self.arrived[..reached]);
        self.settled.sort();
        self.unsettled.extend(self.arrived[reached..].iter().cloned().map(Reverse));
    }

    pub fn end_call(&mut self) {
        self.arrived.clear();
        self.settled.clear();
    }
}
