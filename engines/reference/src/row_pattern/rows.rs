use std::collections::VecDeque;
use std::rc::Rc;

use cepbench_sdk::Event;

use crate::keyed::pop_expired;

/// A partition's rows from the start of the search on, and those before it that `PREV` can reach.
///
/// An *offset* counts rows from the start.
#[derive(Default)]
pub struct Rows {
    events: VecDeque<Rc<Event>>,
    /// The place of the start in `events`.
    start: usize,
    dropped: u64,
}

impl Rows {
    pub fn push(&mut self, event: &Rc<Event>) {
        self.events.push_back(Rc::clone(event));
    }

    /// How many rows there are from the start on.
    pub fn available(&self) -> usize {
        self.events.len() - self.start
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    pub fn get(&self, offset: usize) -> Option<&Event> {
        self.events.get(self.start + offset).map(Rc::as_ref)
    }

    /// A row that has been bound.
    pub fn bound(&self, offset: usize) -> &Event {
        &self.events[self.start + offset]
    }

    /// The row that is `back` rows before an offset.
    pub fn before(&self, offset: usize, back: u32) -> Option<&Event> {
        let place = (self.start + offset).checked_sub(back as usize)?;
        Some(&self.events[place])
    }

    /// A row's number, which does not change as the start moves.
    pub fn number(&self, offset: usize) -> u64 {
        self.dropped + (self.start + offset) as u64
    }

    /// Moves the start, and keeps `history` rows before it.
    pub fn skip(&mut self, offset: usize, history: usize) {
        self.start += offset;
        while self.start > history {
            pop_expired(&mut self.events, |_| true);
            self.start -= 1;
            self.dropped += 1;
        }
    }
}
