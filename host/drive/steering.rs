//! A paced run that a person watches, and may pause, speed up or stop.
//!
//! Steering changes only when batches are sent. Even the next phase is reached by sending the rest
//! of this one flat out, so the answer can still be checked.

use std::time::Duration;

use anyhow::Result;

use super::bench::Bench;
use super::driver::Driver;
use super::latency::Recorder;
use super::reader::ResultReader;
use super::schedule::Mark;
use super::snapshot::{Snapshot, Viewer};
use crate::format::Command;

const BETWEEN_SNAPSHOTS_NS: u64 = 500_000_000;
/// Commands are taken until this long before a batch is due; the usual wait does the rest.
const HANDOVER_NS: u64 = 3_000_000;
const MOST_SLEEP_NS: u64 = 20_000_000;

pub(super) struct Steering<'a> {
    pub obeyed: Vec<Command>,
    bench: &'a Bench<'a>,
    viewer: &'a dyn Viewer,
    timeline: Timeline,
    /// Events before this id are sent without waiting.
    hurry_until: u64,
    last_due_ns: u64,
    last_snapshot_ns: u64,
    events_at_last_snapshot: u64,
}

/// Maps the schedule's time to the run's. `schedule_ns` corresponds to `run_ns`, and from there the
/// schedule goes `factor` times as fast.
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
    pub fn new(bench: &'a Bench<'a>, viewer: &'a dyn Viewer) -> Steering<'a> {
        Steering {
            obeyed: Vec::new(),
            bench,
            viewer,
            timeline: Timeline::UNSTEERED,
            hurry_until: 0,
            last_due_ns: 0,
            last_snapshot_ns: 0,
            events_at_last_snapshot: 0,
        }
    }

    /// Obeys commands until a batch is nearly due, and changes its marks to the steered times.
    /// Returns false if the run is to stop.
    pub fn attend<R: ResultReader>(
        &mut self,
        driver: &mut Driver<(Recorder, R)>,
        marks: &mut [Mark],
    ) -> Result<bool> {
        let scheduled_ns = marks.last().map_or(0, |mark| mark.due_ns);
        loop {
            let now_ns = self.bench.clock.now_ns().saturating_sub(driver.origin_ns);
            while let Some(command) = self.viewer.take_command() {
                self.obey(command, now_ns, driver.events());
            }
            // A run needs one batch to have anything to report.
            if self.obeyed.contains(&Command::Stop) && driver.events() > 0 {
                return Ok(false);
            }
            if now_ns >= self.last_snapshot_ns + BETWEEN_SNAPSHOTS_NS {
                let snapshot = self.snapshot(driver, now_ns)?;
                self.viewer.show(snapshot);
            }
            if driver.events() < self.hurry_until && !self.timeline.is_paused {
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
        self.timeline = self.timeline.tied_at(now_ns);
        let before = (self.timeline, self.hurry_until);
        match command {
            Command::Pause => self.timeline.is_paused = true,
            Command::Resume => self.timeline.is_paused = false,
            Command::Rate(factor) => self.timeline.factor = factor,
            Command::NextPhase => {
                let reached = events.max(self.hurry_until);
                let phases = &self.bench.feed.input.survey.phases;
                if let Some(next) = phases.iter().find(|phase| phase.first_id > reached) {
                    self.hurry_until = next.first_id;
                }
            }
            Command::Stop => {}
        }
        // A key that changed nothing does not cost the run its rank.
        if command == Command::Stop || before != (self.timeline, self.hurry_until) {
            self.obeyed.push(command);
        }
    }

    fn snapshot<R: ResultReader>(
        &mut self,
        driver: &mut Driver<(Recorder, R)>,
        now_ns: u64,
    ) -> Result<Snapshot> {
        let feed = self.bench.feed;
        let events = driver.events();
        let before_ns = std::mem::replace(&mut self.last_snapshot_ns, now_ns);
        let events_before = std::mem::replace(&mut self.events_at_last_snapshot, events);
        driver.read_results()?;
        let (recorder, _) = &mut driver.reader;
        let (overall, by_query) = recorder.take_recent();
        let names = feed.network.queries.iter().map(|query| query.name.clone());
        let phase = feed.input.survey.phases.iter().rfind(|phase| phase.first_id <= events);
        Ok(Snapshot {
            events,
            all_events: feed.input.events(),
            phase: phase.map(|phase| phase.name.clone()),
            rate_factor: self.timeline.factor,
            is_paused: self.timeline.is_paused,
            is_steered: !self.obeyed.is_empty(),
            memory_bytes: driver.memory_bytes(),
            heap: driver.last_sample().and_then(|sample| sample.heap),
            span_ns: now_ns - before_ns,
            new_events: events - events_before,
            overall,
            by_query: names.zip(by_query).collect(),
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
