//! Runs an engine on a number of threads. One thread is treated exactly as several are, so that
//! their times can be compared.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, anyhow, ensure};

use super::gate::Gate;
use super::lane::{Lane, Lap, Race};
use super::share::{Merging, Share};
use super::total::total;
use crate::drive::bench::Bench;
use crate::drive::driver::{Driver, Finished};
use crate::drive::flat_out::{repeat_for, run_flat_out};
use crate::drive::pinning;
use crate::drive::reader::ResultReader;
use crate::engine::{Launcher, ProcessGroup};
use crate::format::{Failure, Spread};
use crate::query::Split;

/// Of a result with three columns.
const USUAL_RESULT_BYTES: usize = 48;
/// As a main thread has. Lowering a query recurses as deep as its expressions.
const STACK_BYTES: usize = 8 << 20;

pub(crate) struct Team<'a> {
    pub launcher: &'a Launcher<'a>,
    pub threads: u32,
    /// Of the sandbox's randomness.
    pub seed: u64,
    /// For all instances together.
    pub most_memory_bytes: u64,
    /// Memory for so many results is readied before the clock starts.
    pub room_for_results: u64,
}

impl Team<'_> {
    /// As [`run_flat_out`], but by the wall clock across all threads.
    pub fn run_flat_out(
        &self,
        bench: &Bench,
        least_time_ns: u64,
        mut reader: impl ResultReader + Send,
    ) -> Result<Finished> {
        if self.launcher.offer_threads(self.threads) {
            return Ok(self.spread_by_engine(run_flat_out(bench, least_time_ns, reader)?));
        }
        let (lanes, spread) = self.split(bench)?;
        let mut pass = |warms_up| self.pass(bench, &lanes, &spread, warms_up, &mut reader);
        let first = pass(true)?;
        // A program gets new processes for each repeat, and a component's code stays warm.
        repeat_for(bench, least_time_ns, first, || pass(bench.method.instances_share_memory()))
    }

    /// Makes a pass whose timings do not matter.
    pub fn run_untimed(
        &self,
        bench: &Bench,
        mut reader: impl ResultReader + Send,
    ) -> Result<Finished> {
        if self.launcher.offer_threads(self.threads) {
            return Ok(self.spread_by_engine(Driver::open(bench, reader)?.untimed()?));
        }
        let (lanes, spread) = self.split(bench)?;
        self.pass(bench, &lanes, &spread, false, &mut reader)
    }

    fn spread_by_engine(&self, mut finished: Finished) -> Finished {
        let spread = Spread { threads: self.threads, split: None, instances: Vec::new() };
        finished.run.spread = Some(spread);
        finished
    }

    fn split(&self, bench: &Bench) -> Result<(Vec<Lane>, Spread)> {
        let network = &bench.feed.network;
        let split = Split::of(network);
        let shares = Share::all(bench.feed, &split, self.threads as usize)?;
        let largest = (0..shares.len()).max_by_key(|&place| shares[place].event_count());
        let is_program = self.launcher.compiled().is_none();
        let mut cores = if is_program { Vec::new() } else { pinning::cores() }.into_iter().cycle();
        let lanes = shares.into_iter().enumerate().map(|(place, share)| Lane {
            share,
            watch: bench.watch.for_another_thread(),
            core: cores.next(),
            shows_progress: Some(place) == largest,
        });
        let split = Some(split.explain(network));
        Ok((lanes.collect(), Spread { threads: self.threads, split, instances: Vec::new() }))
    }

    fn pass(
        &self,
        bench: &Bench,
        lanes: &[Lane],
        spread: &Spread,
        warms_up: bool,
        reader: &mut (impl ResultReader + Send),
    ) -> Result<Finished> {
        // Each thread starts its own process of a program, and no other may count in the figures.
        ProcessGroup::end_current();
        let race = &Race {
            launch: self.launcher.for_other_threads(),
            options: bench.options,
            seed: self.seed,
            clock: bench.clock.clone(),
            progress: bench.watch,
            instances: lanes.len(),
            result_bytes: self.room_for_results as usize * USUAL_RESULT_BYTES,
        };
        let (whole_network, shared_reader) = (&*bench.feed.network, &Mutex::new(&mut *reader));
        let laps = on_a_thread_each(lanes, |lane, gate| {
            let merging = Merging { share: &lane.share, whole_network, reader: shared_reader };
            lane.run(race, gate, warms_up, merging)
        })?;
        reader.end_pass();

        let finished = total(bench.feed, lanes, &laps, spread.clone());
        let fits = finished.run.memory_peak_bytes <= self.most_memory_bytes;
        ensure!(fits, Failure::beyond_memory(self.most_memory_bytes));
        Ok(finished)
    }
}

fn on_a_thread_each(
    lanes: &[Lane],
    run: impl Fn(&Lane, &Gate) -> Result<Lap> + Sync,
) -> Result<Vec<Lap>> {
    let gate = Gate::new(lanes.len());
    let run_or_fail = |lane| {
        let outcome = catch_unwind(AssertUnwindSafe(|| run(lane, &gate)));
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("a thread of the worker panicked")));
        outcome.map_err(|error| gate.fail(error)).ok()
    };
    let laps = thread::scope(|scope| {
        let mut threads = Vec::new();
        for lane in lanes {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            match builder.spawn_scoped(scope, move || run_or_fail(lane)) {
                Ok(thread) => threads.push(thread),
                Err(error) => gate.fail(anyhow!("cannot start a thread: {error}; lower --threads")),
            }
        }
        threads.into_iter().filter_map(|thread| thread.join().ok()?).collect()
    });
    gate.outcome().map(|()| laps)
}
