//! The steps of a pass with crashes, and the time that each takes.

use anyhow::{Result, bail};

use super::ledger::Ledger;
use crate::drive::bench::Bench;
use crate::drive::driver::{Driver, Finished};
use crate::drive::feed::{Parcel, Parcels};
use crate::drive::frontier::Frontier;
use crate::drive::inbox::Stamp;
use crate::drive::latency::Recorder;
use crate::drive::reader::{Intake, ResultReader};
use crate::drive::rewind::Position;
use crate::drive::schedule::Schedule;
use crate::drive::watch::Call;
use crate::format::{Checkpointing, Crash, Failure, Pacing, Recovery, Run, Status};

/// Of the curve of response times.
const MOST_POINTS: usize = 250;

pub(super) struct RecoveryPass<'a> {
    bench: &'a Bench<'a>,
    driver: Driver<'a, ()>,
    parcels: Parcels,
    parcel: Parcel,
    ledger: Ledger,
    pace: Option<Pace>,
    checkpointing: Checkpointing,
    /// The start of the input, and then the latest checkpoints.
    checkpoints: Vec<Checkpoint>,
    /// Of the checkpoints whose size is known.
    sizes_bytes: Vec<u64>,
    recovery: Recovery,
    /// The reading of the engine's clock at the start, plus the time that does not count as work.
    discounted_ns: u64,
}

struct Pace {
    schedule: Schedule,
    recorder: Recorder,
    /// Of the latest batch.
    due_ns: u64,
}

struct Checkpoint {
    /// The start of the input is 0.
    number: u64,
    position: Position,
    parcels: Parcels,
    ledger_bytes: u64,
    /// Only a snapshot is in the host's hands.
    state: Option<Vec<u8>>,
}

/// A result's response time runs to when it was first emitted, and not to its repeat after a crash.
#[derive(Clone, Copy, PartialEq)]
enum Emitted {
    First,
    Again,
}

impl<'a> RecoveryPass<'a> {
    pub fn open(bench: &'a Bench<'a>, pacing: Option<Pacing>) -> Result<RecoveryPass<'a>> {
        let pace = pacing.map(|pacing| Pace {
            schedule: Schedule::new(&pacing),
            recorder: Recorder::new(&bench.feed.network, &pacing),
            due_ns: 0,
        });
        let (ledger, driver) = (Ledger::create()?, Driver::open(bench, ())?);
        let mut pass = RecoveryPass {
            bench,
            checkpointing: driver.instance.checkpointing(),
            driver,
            parcels: bench.feed.parcels(),
            parcel: Parcel::default(),
            ledger,
            pace,
            checkpoints: Vec::new(),
            sizes_bytes: Vec::new(),
            recovery: Recovery::default(),
            discounted_ns: 0,
        };
        pass.keep_checkpoint(None);
        pass.driver.origin_ns = bench.clock.now_ns();
        pass.discounted_ns = pass.engine_clock_ns();
        Ok(pass)
    }

    /// Gives the number of events so far, or none at the end of the input.
    pub fn deliver_next(&mut self) -> Result<Option<u64>> {
        if !self.parcels.read(&mut self.parcel)? {
            return Ok(None);
        }
        if let Some(pace) = &mut self.pace {
            let marks = pace.schedule.marks(self.parcel.moments());
            pace.due_ns = pace.recorder.expect_batch(self.parcel.frontier, &marks);
            self.bench.clock.wait_until(self.driver.origin_ns + pace.due_ns);
        }
        self.deliver(Emitted::First)?;
        self.driver.sample_if_due()?;
        Ok(Some(self.driver.events()))
    }

    pub fn checkpoint(&mut self) -> Result<()> {
        if self.checkpointing == Checkpointing::None {
            return Ok(());
        }
        self.catch_up()?;
        self.recovery.checkpoints += 1;
        let number = self.recovery.checkpoints;
        let began_ns = self.engine_clock_ns();
        let mut state = None;
        if self.checkpointing == Checkpointing::Own {
            let bytes = self.driver.timed(Call::Checkpoint, |engine| engine.checkpoint(number))?;
            self.sizes_bytes.extend(bytes);
        } else {
            let snapshot = self.driver.timed(Call::Snapshot, |engine| engine.snapshot())?;
            self.sizes_bytes.push(snapshot.len() as u64);
            state = Some(snapshot);
        }
        self.recovery.pause_ns += self.engine_clock_ns() - began_ns;
        self.off_the_clock(|pass| {
            pass.read_results(Emitted::First)?;
            pass.driver.instance.release_output();
            pass.keep_checkpoint(state);
            Ok(())
        })
    }

    pub fn crash(&mut self) -> Result<()> {
        self.catch_up()?;
        let events = self.driver.events();
        let work_ns = self.work_ns();
        if self.checkpointing == Checkpointing::Own {
            self.fail_task()?;
        } else {
            self.replace_instance()?;
        }
        let replayed_events = events - self.driver.events();
        while self.driver.events() < events && self.parcels.read(&mut self.parcel)? {
            self.deliver(Emitted::Again)?;
        }
        self.catch_up()?;
        let recovery_ns = self.work_ns() - work_ns;
        self.discounted_ns += recovery_ns;
        let due_ns = self.pace.as_ref().map(|pace| pace.due_ns);
        self.recovery.crashes.push(Crash { events, replayed_events, recovery_ns, due_ns });
        self.off_the_clock(|pass| pass.read_results(Emitted::Again))
    }

    /// Ends the input, and gives the reader the results that stand.
    pub fn finish(mut self, mut reader: impl ResultReader) -> Result<Finished> {
        self.driver.end_input()?;
        let engine_ns = self.work_ns();
        self.driver.inbox().close();
        self.read_results(Emitted::First)?;
        let Finished { run, premature } = self.driver.conclude()?;

        // The driver has checked each result against the input that had arrived when it came.
        let frontier = Frontier { events: u64::MAX, watermark_ns: i128::MAX };
        let mut intake = Intake::new(&self.bench.feed.network);
        intake.is_values_only.clone_from(&self.driver.intake.is_values_only);
        self.ledger
            .read(|emitted| intake.take(Stamp { at_ns: 0, frontier }, emitted, &mut reader))?;
        reader.end_pass();

        let all_bytes = self.sizes_bytes.iter().fold(0, |sum: u64, &it| sum.saturating_add(it));
        let responses_ns = self.pace.map(|pace| pace.recorder.longest_responses_ns(MOST_POINTS));
        let recovery = Recovery {
            checkpoint_bytes: all_bytes.checked_div(self.sizes_bytes.len() as u64),
            responses_ns: responses_ns.unwrap_or_default(),
            ..self.recovery
        };
        let run = Run {
            timing: run.timing,
            repeats: 1,
            events: run.events,
            results: intake.results,
            setup_ns: run.setup_ns,
            engine_ns,
            measured_ns: engine_ns,
            wordings: run.wordings,
            recovery: Some(recovery),
            ..Run::default()
        };
        Ok(Finished { run, premature })
    }

    /// Kills the instance, and has a new one take up the latest snapshot, if there is one.
    fn replace_instance(&mut self) -> Result<()> {
        self.off_the_clock(|pass| {
            pass.driver.instance.kill();
            pass.go_back_to(pass.checkpoints.len() - 1)
        })?;
        let old = self.driver.replace_instance()?;
        self.off_the_clock(|_| {
            drop(old);
            Ok(())
        })?;
        let latest = self.checkpoints.last().and_then(|latest| latest.state.as_ref());
        if let Some(state) = latest
            && let Err(reason) = self.driver.timed(Call::Restore, |engine| engine.restore(state))?
        {
            bail!(Failure::new(Status::Crashed, format!("refused its own snapshot: {reason}")));
        }
        Ok(())
    }

    /// Has a program fail, and restart itself from one of its own checkpoints.
    fn fail_task(&mut self) -> Result<()> {
        let number = self.driver.timed(Call::Fail, |engine| engine.fail())?;
        let Some(place) = self.checkpoints.iter().position(|kept| kept.number == number) else {
            let reason = format!(
                "broke the protocol: it restored checkpoint {number}, which is not one of its latest two"
            );
            bail!(Failure::new(Status::Crashed, reason));
        };
        self.off_the_clock(|pass| {
            pass.go_back_to(place)?;
            pass.driver.instance.release_output();
            Ok(())
        })
    }

    /// Sets aside the results since this one of the checkpoints, and winds the input back to it.
    fn go_back_to(&mut self, place: usize) -> Result<()> {
        self.read_results(Emitted::First)?;
        self.checkpoints.truncate(place + 1);
        let checkpoint = &self.checkpoints[place];
        self.ledger.cut_to(checkpoint.ledger_bytes)?;
        self.parcels = checkpoint.parcels.fork();
        self.driver.rewind(checkpoint.position.clone());
        Ok(())
    }

    fn keep_checkpoint(&mut self, state: Option<Vec<u8>>) {
        // A program's latest checkpoint may be incomplete when it fails, and it then needs the one before.
        let most_kept = if self.checkpointing == Checkpointing::Own { 3 } else { 2 };
        if self.checkpoints.len() == most_kept {
            self.checkpoints.remove(1);
        }
        self.checkpoints.push(Checkpoint {
            number: self.recovery.checkpoints,
            position: self.driver.position(),
            parcels: self.parcels.fork(),
            ledger_bytes: self.ledger.bytes(),
            state,
        });
    }

    fn deliver(&mut self, emitted: Emitted) -> Result<()> {
        self.driver.deliver(&self.parcel)?;
        if self.bench.method.is_idle_between_calls() {
            self.off_the_clock(|pass| pass.read_results(emitted))?;
        }
        Ok(())
    }

    /// Waits for a program to work through its backlog, which is no part of a pause or a recovery.
    fn catch_up(&mut self) -> Result<()> {
        if !self.bench.method.is_idle_between_calls() {
            self.driver.timed(Call::Statistics, |engine| engine.statistics())?;
        }
        Ok(())
    }

    fn read_results(&mut self, emitted: Emitted) -> Result<()> {
        let RecoveryPass { driver, ledger, pace, .. } = self;
        let mut inbox = driver.inbox.lock().expect("a panic ends the worker");
        let read = |stamp, bytes: &[u8]| {
            match pace.as_mut().filter(|_| emitted == Emitted::First) {
                Some(pace) => driver.intake.take(stamp, bytes, &mut pace.recorder)?,
                None => driver.intake.take(stamp, bytes, &mut ())?,
            }
            ledger.add(bytes)
        };
        inbox.read_while(|_| true, read)
    }

    /// Stops the engine's clock and the schedule for the host's own work. The engine must be idle.
    fn off_the_clock(&mut self, chore: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (before_ns, engine_before_ns) = (self.bench.clock.now_ns(), self.engine_clock_ns());
        chore(self)?;
        self.discounted_ns += self.engine_clock_ns() - engine_before_ns;
        self.driver.origin_ns += self.bench.clock.now_ns() - before_ns;
        Ok(())
    }

    /// The engine's time so far, without the recoveries that are over.
    fn work_ns(&self) -> u64 {
        self.engine_clock_ns() - self.discounted_ns
    }

    /// As in a flat-out run: the time inside a component's calls, or the wall clock for a program.
    fn engine_clock_ns(&self) -> u64 {
        if self.bench.method.is_idle_between_calls() {
            self.driver.in_calls_ns()
        } else {
            self.bench.clock.now_ns()
        }
    }
}
