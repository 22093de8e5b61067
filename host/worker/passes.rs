//! The passes of an engine over its input, and what each does with the results.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::message::{Message, SentResult, send};
use crate::drive::{
    Bench, Driver, Finished, ResultReader, Stamp, Team, across_crashes, run_flat_out, run_paced,
    run_recovery,
};
use crate::engine::{Launcher, ResultTable};
use crate::format::{Crashes, Failure, Pacing, Run};
use crate::verify::{GivenPass, Spool, Transcript};

/// A short input is run again for a profile, until one of these is reached.
const PROFILED_NS: u64 = 1_000_000_000;
const MOST_PROFILING_NS: u64 = 5_000_000_000;

/// The kinds of pass. An engine cannot tell those without crashes apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    FlatOut,
    Paced(Pacing),
    Fuel,
    /// Only for its answer, so without a warm-up.
    Untimed,
    /// With checkpoints, and with crashes at points that the seed decides.
    Recovery {
        crashes: Crashes,
        pacing: Option<Pacing>,
        seed: u64,
    },
}

/// A run that is not verified yet.
#[derive(Serialize, Deserialize)]
pub(super) struct Measured {
    pub run: Run,
    pub given: Vec<GivenPass>,
    pub premature: Option<Failure>,
}

impl ResultReader for Transcript {
    fn read(&mut self, table: &ResultTable, _: Stamp) -> Result<()> {
        self.add(table);
        Ok(())
    }

    fn end_pass(&mut self) {
        Transcript::end_pass(self);
    }
}

/// Only a scenario with one thread has paced runs, which then need no team.
pub(super) fn measure(
    bench: &Bench,
    team: Option<Team>,
    mode: Mode,
    least_time_ns: u64,
    spool: &Spool,
) -> Result<Measured> {
    let mut transcript = Transcript::create(&bench.feed.network, spool)?;
    let Finished { mut run, premature } = match mode {
        Mode::FlatOut => match team {
            Some(team) => team.run_flat_out(bench, least_time_ns, &mut transcript)?,
            None => run_flat_out(bench, least_time_ns, &mut transcript)?,
        },
        Mode::Paced(pacing) => run_paced(bench, &pacing, &mut transcript)?,
        Mode::Recovery { crashes, pacing, seed } => {
            run_recovery(bench, crashes, pacing, seed, &mut transcript)?
        }
        Mode::Fuel | Mode::Untimed => untimed(bench, team, &mut transcript)?,
    };
    if mode != Mode::FlatOut {
        run.trace.clear();
        // Verifying needs these, and a report takes the rest from the flat-out runs.
        run.wordings.retain(|wording| wording.is_values_only);
    }
    Ok(Measured { run, given: transcript.finish(), premature })
}

fn untimed(
    bench: &Bench,
    team: Option<Team>,
    reader: impl ResultReader + Send,
) -> Result<Finished> {
    match team {
        Some(team) => team.run_untimed(bench, reader),
        None => Driver::open(bench, reader)?.untimed(),
    }
}

pub(super) fn profile(bench: &Bench, launcher: &Launcher) -> Result<String> {
    let mut engine_ns = 0;
    while engine_ns == 0 || (engine_ns < PROFILED_NS && bench.clock.now_ns() < MOST_PROFILING_NS) {
        engine_ns += Driver::open(bench, ())?.untimed()?.run.engine_ns.max(1);
    }
    launcher.compiled().context("only a sandboxed engine can be profiled")?.finish_profile()
}

struct Sending;

impl ResultReader for Sending {
    fn read(&mut self, table: &ResultTable, _: Stamp) -> Result<()> {
        const ROWS_IN_MESSAGE: usize = 4096;
        for first in (0..table.rows()).step_by(ROWS_IN_MESSAGE) {
            let rows = first..table.rows().min(first + ROWS_IN_MESSAGE);
            send(&Message::Results(rows.map(|row| SentResult(table.result(row))).collect()));
        }
        Ok(())
    }
}

/// Returns the first premature result's fault, if there is one.
pub(super) fn send_results(bench: &Bench, team: Option<Team>) -> Result<Option<Failure>> {
    Ok(untimed(bench, team, Sending)?.premature)
}

/// As [`send_results`], with the crashes that the first round of `run --crashes` would have.
pub(super) fn send_results_across_crashes(bench: &Bench, count: u32) -> Result<Option<Failure>> {
    let crashes = Crashes::usual(count, bench.feed.input.events());
    Ok(across_crashes(bench, crashes, None, 0, Sending)?.premature)
}
