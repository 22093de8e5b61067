//! A pass in which the engine takes checkpoints, is killed, and recovers.

mod ledger;
mod pass;
mod timetable;

use anyhow::Result;

use self::pass::RecoveryPass;
use self::timetable::Timetable;
use super::bench::Bench;
use super::driver::Finished;
use super::reader::ResultReader;
use super::warm_up::WarmUp;
use crate::format::{Crashes, Pacing};

/// Warms the engine up, and makes such a pass. The bench's feed is already cut to any pacing.
pub(crate) fn run_recovery(
    bench: &Bench,
    crashes: Crashes,
    pacing: Option<Pacing>,
    seed: u64,
    reader: impl ResultReader,
) -> Result<Finished> {
    bench.method.prepare_thread();
    WarmUp::new(bench)?.run(bench)?;
    across_crashes(bench, crashes, pacing, seed, reader)
}

/// The same without a warm-up. The reader gets the results that no crash has set aside.
pub(crate) fn across_crashes(
    bench: &Bench,
    crashes: Crashes,
    pacing: Option<Pacing>,
    seed: u64,
    reader: impl ResultReader,
) -> Result<Finished> {
    let start_instance = |outlet| {
        let mut instance = (bench.start_instance)(outlet)?;
        instance.offer_state_folder()?;
        Ok(instance)
    };
    let bench = Bench { start_instance: &start_instance, clock: bench.clock.clone(), ..*bench };
    let mut timetable = Timetable::new(crashes, bench.feed.input.events(), seed);
    let mut pass = RecoveryPass::open(&bench, pacing)?;
    while let Some(events) = pass.deliver_next()? {
        // The crash comes first, so that there is always a batch to replay.
        for _ in 0..timetable.crashes_due(events) {
            pass.crash()?;
        }
        if timetable.is_checkpoint_due(events) {
            pass.checkpoint()?;
        }
    }
    pass.finish(reader)
}
