//! The passes of an engine over its input.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::message::{Message, SentResult, send};
use crate::drive::{Bench, Driver, Frontier, History, Parcel, Reader, Stamp, run_paced};
use crate::engine::{Launcher, ResultTable};
use crate::format::{Failure, Pacing, Run};
use crate::verify::{GivenPass, Spool, Transcript};

/// A short input is run again for a profile, until one of these is reached.
const PROFILED_NS: u64 = 1_000_000_000;
const MOST_PROFILING_NS: u64 = 5_000_000_000;
/// A component's warm-up ends at whichever comes first.
const WARM_UP_EVENTS: u64 = 50_000;
const WARM_UP_NS: u64 = 100_000_000;

/// The kinds of pass. An engine cannot tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    FlatOut,
    Paced(Pacing),
    Fuel,
    /// Only for its answer, so without a warm-up.
    Untimed,
}

/// A run that is not verified yet.
#[derive(Serialize, Deserialize)]
pub(crate) struct Measured {
    pub run: Run,
    pub given: Vec<GivenPass>,
    pub premature: Option<Failure>,
}

struct Tallying {
    transcript: Transcript,
    history: History,
}

impl Reader for Tallying {
    fn expect(&mut self, frontier: Frontier) {
        self.history.expect(frontier);
    }

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<(), Failure> {
        self.transcript.add(table);
        self.history.record(table, stamp);
        Ok(())
    }
}

pub(crate) fn measure(bench: &Bench, mode: Mode, spool: &Spool) -> Result<Measured> {
    if matches!(mode, Mode::FlatOut | Mode::Paced(_)) {
        warm_up(bench)?;
    }
    let transcript = Transcript::create(&bench.feed.network, spool)?;
    let tallying = Tallying { transcript, history: History::new(bench.feed) };
    let conclude = |run: &Run, tallying: &mut Tallying, premature: Option<Failure>| {
        let results_by_query = tallying.transcript.end_pass().results_by_query();
        let mut run = Run { results_by_query, ..run.clone() };
        if mode == Mode::FlatOut && !bench.is_asynchronous() {
            run.information = tallying.history.report();
        } else {
            run.trace.clear();
        }
        Measured { run, given: tallying.transcript.finish(), premature }
    };
    if let Mode::Paced(pacing) = mode {
        let driver = run_paced(bench, &pacing, tallying)?;
        let inbox = &mut *driver.inbox();
        Ok(conclude(&driver.run, &mut inbox.reader.inner, inbox.premature.clone()))
    } else {
        let mut driver = Driver::open(bench, tallying)?;
        driver.flat_out()?;
        let inbox = &mut *driver.inbox();
        Ok(conclude(&driver.run, &mut inbox.reader, inbox.premature.clone()))
    }
}

/// Brings the code into memory and caches with an instance of its own, so that the timed one
/// starts empty and sees every event.
fn warm_up(bench: &Bench) -> Result<()> {
    let clock = &*bench.clock;
    // A program is warmed by time with events flowing, and its starts may take at most twice that.
    let mut lacking_ns = bench.native_warm_up_ns.unwrap_or(0);
    let latest_ns = clock.now_ns() + 3 * lacking_ns;
    let mut parcel = Parcel::default();
    loop {
        let mut driver = Driver::open(bench, ())?;
        let end_ns = clock.now_ns() + lacking_ns;
        for batch in bench.feed.batches() {
            bench.feed.pack(&batch?, &mut parcel)?;
            driver.deliver(&parcel)?;
            let is_warm = match bench.native_warm_up_ns {
                Some(_) => clock.now_ns() >= end_ns,
                None => driver.run.events >= WARM_UP_EVENTS || driver.run.engine_ns >= WARM_UP_NS,
            };
            if is_warm {
                break;
            }
        }
        driver.finish()?;
        lacking_ns = end_ns.saturating_sub(clock.now_ns());
        if lacking_ns == 0 || clock.now_ns() >= latest_ns {
            return Ok(());
        }
    }
}

pub(super) fn profile(bench: &Bench, launcher: &Launcher) -> Result<String> {
    let mut engine_ns = 0;
    while engine_ns == 0 || (engine_ns < PROFILED_NS && bench.clock.now_ns() < MOST_PROFILING_NS) {
        let mut driver = Driver::open(bench, ())?;
        driver.flat_out()?;
        engine_ns += driver.run.engine_ns.max(1);
    }
    launcher.compiled().context("only a sandboxed engine can be profiled")?.finish_profile()
}

struct Sending;

impl Reader for Sending {
    fn read(&mut self, table: &ResultTable, _: Stamp) -> Result<(), Failure> {
        const ROWS_IN_MESSAGE: usize = 4096;
        for first in (0..table.rows()).step_by(ROWS_IN_MESSAGE) {
            let rows = first..table.rows().min(first + ROWS_IN_MESSAGE);
            send(&Message::Results(rows.map(|row| SentResult(table.result(row))).collect()));
        }
        Ok(())
    }
}

/// Returns the first premature result's fault, if there is one.
pub(super) fn send_results(bench: &Bench) -> Result<Option<Failure>> {
    let mut driver = Driver::open(bench, Sending)?;
    driver.flat_out()?;
    Ok(driver.inbox().premature.clone())
}
