use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::keyed::pop_expired;

/// A partition's rows from the start of the search on, and those before it that `PREV` can reach.
///
/// An *offset* counts rows from the start.
#[derive(Serialize, Deserialize)]
pub struct Rows<R> {
    events: VecDeque<R>,
    /// The place of the start in `events`.
    start: usize,
    dropped: u64,
}

impl<R> Default for Rows<R> {
    fn default() -> Self {
        Rows { events: VecDeque::new(), start: 0, dropped: 0 }
    }
}

impl<R> Rows<R> {
    pub fn push(&mut self, row: R) {
        self.events.push_back(row);
    }

    /// The row from which the search goes on, if it has come.
    pub fn start(&self) -> Option<&R> {
        self.get(0)
    }

    pub fn newest(&self) -> Option<&R> {
        self.events.back()
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut R> {
        self.events.iter_mut()
    }

    /// How many rows there are from the start on.
    pub fn available(&self) -> usize {
        self.events.len() - self.start
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    pub fn get(&self, offset: usize) -> Option<&R> {
        self.events.get(self.start + offset)
    }

    /// A row that has been bound.
    pub fn bound(&self, offset: usize) -> &R {
        &self.events[self.start + offset]
    }

    /// The row that is `back` rows before an offset.
    pub fn before(&self, offset: usize, back: u32) -> Option<&R> {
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
