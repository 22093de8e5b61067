//! A paced run that a person watches, and may pause, speed up or stop.
//!
//! Steering changes only when batches are sent. Even the next phase is reached by sending the rest
//! of this one flat out, so the answer can still be checked.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::Result;

use super::driver::{Bench, Driver};
use super::inbox::Reader;
use super::paced::Timing;
use super::schedule::Mark;
use super::snapshot::Snapshot;
use crate::format::Command;
use crate::worker::{Message, send};

const BETWEEN_SNAPSHOTS_NS: u64 = 500_000_000;
/// Commands are taken until this long before a batch is due; the usual wait does the rest.
const HANDOVER_NS: u64 = 3_000_000;
const MOST_SLEEP_NS: u64 = 20_000_000;

pub(super) struct Steering<'a> {
    pub obeyed: Vec<Command>,
    bench: &'a Bench<'a>,
    commands: &'a Receiver<Command>,
    timeline: Timeline,
    /// Events before this id are sent without waiting.
    hurry_until: u64,
    last_due_ns: u64,
    /// When the last snapshot was taken, and how many events had been sent.
    last_snapshot: (u64, u64),
}

/// Ties the schedule's time to the run's: they met at one point, and go on in a fixed proportion.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Timeline {
    schedule_ns: f64,
    run_ns: u64,
    factor: f64,
    is_paused: bool,
}

impl Timeline {
    const UNSTEERED: Timeline =
        Timeline { schedule_ns: 0.0, run_ns: 0, factor: 1.0, is_paused: false };

    fn run_time_of(self, schedule_ns: u64) -> u64 {
        (self.run_ns as f64 + (schedule_ns as f64 - self.schedule_ns) / self.factor) as u64
    }

    /// The same timeline, tied at `run_ns`, so that it can be changed from there on.
    fn tied_at(self, run_ns: u64) -> Timeline {
        let passed_ns = if self.is_paused {
            0.0
        } else {
            run_ns.saturating_sub(self.run_ns) as f64 * self.factor
        };
        Timeline { schedule_ns: self.schedule_ns + passed_ns, run_ns, ..self }
    }
}

impl<'a> Steering<'a> {
    pub fn new(bench: &'a Bench<'a>, commands: &'a Receiver<Command>) -> Steering<'a> {
        let timeline = Timeline::UNSTEERED;
        Steering {
            obeyed: Vec::new(),
            bench,
            commands,
            timeline,
            hurry_until: 0,
            last_due_ns: 0,
            last_snapshot: (0, 0),
        }
    }

    /// Waits until a batch is nearly due, and moves its marks to when they were. False on a stop.
    pub fn attend<R: Reader>(
        &mut self,
        driver: &mut Driver<Timing<R>>,
        marks: &mut [Mark],
    ) -> Result<bool> {
        let origin_ns = driver.inbox().reader.recorder.origin_ns;
        let scheduled_ns = marks.last().map_or(0, |mark| mark.due_ns);
        loop {
            let now_ns = self.bench.clock.now_ns().saturating_sub(origin_ns);
            while let Ok(command) = self.commands.try_recv() {
                self.obey(command, now_ns, driver.run.events);
            }
            // A run needs one batch to have anything to report.
            if self.obeyed.contains(&Command::Stop) && driver.run.events > 0 {
                return Ok(false);
            }
            if now_ns >= self.last_snapshot.0 + BETWEEN_SNAPSHOTS_NS {
                send(&Message::Snapshot(self.snapshot(driver, now_ns)?));
            }
            if driver.run.events < self.hurry_until && !self.timeline.is_paused {
                self.timeline =
                    Timeline { schedule_ns: scheduled_ns as f64, run_ns: now_ns, ..self.timeline };
            }
            let due_ns = if self.timeline.is_paused {
                u64::MAX
            } else {
                self.timeline.run_time_of(scheduled_ns)
            };
            match due_ns.checked_sub(now_ns + HANDOVER_NS) {
                Some(spare_ns) => {
                    std::thread::sleep(Duration::from_nanos(spare_ns.min(MOST_SLEEP_NS)))
                }
                None => break,
            }
        }
        for mark in marks {
            self.last_due_ns = self.last_due_ns.max(self.timeline.run_time_of(mark.due_ns));
            mark.due_ns = self.last_due_ns;
        }
        Ok(true)
    }

    fn obey(&mut self, command: Command, now_ns: u64, events: u64) {
        let before = (self.timeline.tied_at(now_ns), self.hurry_until);
        self.timeline = before.0;
        match command {
            Command::Pause | Command::Resume => self.timeline.is_paused = command == Command::Pause,
            Command::Rate(factor) => self.timeline.factor = factor,
            Command::NextPhase => {
                let mut starts =
                    self.bench.feed.input.survey.phases.iter().map(|phase| phase.first_id);
                self.hurry_until = starts.find(|id| *id > events.max(before.1)).unwrap_or(before.1);
            }
            Command::Stop => {}
        }
        // A key that changed nothing does not cost the run its rank.
        if command == Command::Stop || before != (self.timeline, self.hurry_until) {
            self.obeyed.push(command);
        }
    }

    fn snapshot<R: Reader>(
        &mut self,
        driver: &mut Driver<Timing<R>>,
        now_ns: u64,
    ) -> Result<Snapshot> {
        let (feed, events) = (self.bench.feed, driver.run.events);
        let (before_ns, events_before) =
            std::mem::replace(&mut self.last_snapshot, (now_ns, events));
        let (overall, by_query) = {
            let mut inbox = driver.inbox();
            inbox.read_all()?;
            inbox.reader.recorder.take_recent()
        };
        let phase = feed.input.survey.phases.iter().rfind(|phase| phase.first_id <= events);
        Ok(Snapshot {
            events,
            all_events: feed.input.events(),
            phase: phase.map(|phase| phase.name.clone()),
            rate_factor: self.timeline.factor,
            is_paused: self.timeline.is_paused,
            is_steered: !self.obeyed.is_empty(),
            memory_bytes: driver.memory_bytes(),
            heap: driver.run.trace.last().and_then(|sample| sample.heap),
            span_ns: now_ns - before_ns,
            new_events: events - events_before,
            overall,
            by_query: feed
                .network
                .queries
                .iter()
                .map(|query| query.name.clone())
                .zip(by_query)
                .collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_factor_replaces_the_one_before() {
        let doubled = Timeline { factor: 2.0, ..Timeline::UNSTEERED.tied_at(100) };
        assert_eq!(doubled.run_time_of(300), 200);
        let tripled = Timeline { factor: 3.0, ..doubled.tied_at(200) };
        assert_eq!(tripled.run_time_of(600), 300);
    }

    #[test]
    fn a_pause_delays_the_rest_of_the_schedule_by_its_length() {
        let paused = Timeline { is_paused: true, ..Timeline::UNSTEERED.tied_at(100) };
        let resumed = Timeline { is_paused: false, ..paused.tied_at(1100) };
        assert_eq!(resumed.run_time_of(150), 1150);
    }
}
