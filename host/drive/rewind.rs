//! Takes a driver back to an earlier point of its input, with a new instance if need be.

use anyhow::{Result, bail};

use super::driver::Driver;
use super::frontier::Frontier;
use super::held_input::HeldInput;
use super::reader::ResultReader;
use super::roster::{Change, Roster};
use super::watch::Call;
use crate::engine::Instance;
use crate::format::{Failure, Status};

/// Where a driver stood between two batches.
#[derive(Clone)]
pub(super) struct Position {
    roster: Roster,
    held_input: HeldInput,
    frontier: Frontier,
}

impl<R: ResultReader> Driver<'_, R> {
    pub(super) fn position(&self) -> Position {
        Position {
            roster: self.roster.clone(),
            held_input: self.held_input.clone(),
            frontier: self.frontier,
        }
    }

    /// The next batch is then the one that followed the position. This makes no call.
    pub(super) fn rewind(&mut self, position: Position) {
        Position { roster: self.roster, held_input: self.held_input, frontier: self.frontier } =
            position;
        self.run.events = self.frontier.events;
        self.inbox().advance(self.frontier, self.origin_ns);
    }

    /// Starts a new instance, and repeats the calls that gave the old one its queries up to the
    /// driver's position. Returns the old one, so that the caller can drop it off the clock.
    pub(super) fn replace_instance(&mut self) -> Result<Box<dyn Instance>> {
        let (bench, inbox) = (self.bench, self.inbox.clone());
        let new = self.timed(Call::Start, |_| {
            (bench.restart)()?;
            (bench.start_instance)(inbox)
        })?;
        let old = std::mem::replace(&mut self.instance, new);
        self.run.wordings.clear();
        self.start_clock();

        let streams = &bench.feed.network.streams;
        accepted_again(self.timed(Call::Open, |engine| engine.open(streams, bench.options))?)?;
        for change in self.roster.changes().to_vec() {
            match change {
                Change::Add(id) => accepted_again(self.add_query(id)?)?,
                Change::Start => self.timed(Call::Start, |engine| engine.start())?,
                Change::Remove(id) => {
                    self.timed(Call::RemoveQuery, |engine| engine.remove_query(id))?;
                }
            }
        }
        Ok(old)
    }
}

fn accepted_again(answer: Result<(), String>) -> Result<()> {
    if let Err(reason) = answer {
        let reason = format!("a new instance declined what the first had accepted: {reason}");
        bail!(Failure::new(Status::Crashed, reason));
    }
    Ok(())
}
