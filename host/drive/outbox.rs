//! Batches that wait for their time.

use std::collections::VecDeque;

use anyhow::Result;

use super::feed::{Feed, Parcel, Parcels};
use super::schedule::{Mark, Schedule};
use crate::format::Pacing;

/// Batches are loaded ahead of time up to this, so that loading does not make the harness late.
const MOST_LOADED_BYTES: usize = 256 << 20;

/// A batch, and when its events are due.
type Scheduled = (Parcel, Vec<Mark>);

pub(super) struct Outbox {
    parcels: Parcels,
    schedule: Schedule,
    loaded: VecDeque<Scheduled>,
    loaded_bytes: usize,
}

impl Outbox {
    pub fn new(feed: &Feed, pacing: &Pacing) -> Outbox {
        let schedule = Schedule::new(pacing);
        Outbox { parcels: feed.parcels(), schedule, loaded: VecDeque::new(), loaded_bytes: 0 }
    }

    pub fn load_while(&mut self, has_time: impl Fn() -> bool) -> Result<()> {
        while self.loaded_bytes < MOST_LOADED_BYTES && has_time() {
            let Some(scheduled) = self.load()? else { break };
            self.loaded_bytes += held_bytes(&scheduled);
            self.loaded.push_back(scheduled);
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Scheduled>> {
        let Some(scheduled) = self.loaded.pop_front() else { return self.load() };
        self.loaded_bytes -= held_bytes(&scheduled);
        Ok(Some(scheduled))
    }

    fn load(&mut self) -> Result<Option<Scheduled>> {
        let mut parcel = Parcel::default();
        if !self.parcels.read(&mut parcel)? {
            return Ok(None);
        }
        let marks = self.schedule.marks(parcel.moments());
        parcel.arrivals_ns = Vec::new();
        Ok(Some((parcel, marks)))
    }
}

fn held_bytes((parcel, marks): &Scheduled) -> usize {
    size_of::<Scheduled>() + parcel.bytes.capacity() + marks.capacity() * size_of::<Mark>()
}
