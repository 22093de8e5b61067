//! Takes engines in turn through one input, and times them.

use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use cepbench::internals::analysis::median;
use cepbench::internals::engine::encode_batch;
use cepbench::internals::measure::thread_cpu_ns;
use cepbench::internals::query::Network;
use cepbench::internals::workload::{Workload, select_one};

use crate::contenders::{Contender, Tally};

/// Events are timed in laps of this many, whatever the batch size.
const LAP_EVENTS: usize = 20_000;
/// The first laps fill windows and memory, and are not counted.
const WARM_UP_LAPS: usize = 5;
const TIMED_LAPS: usize = 15;
pub const EVENTS: usize = (WARM_UP_LAPS + TIMED_LAPS) * LAP_EVENTS;

pub struct Input {
    pub network: Network,
    pub earliest_ns: i64,
    /// Each lap's encoded batch.
    laps: Vec<Vec<u8>>,
}

impl Input {
    /// The start of a built-in workload. `params` is as `key=value key=value`.
    pub fn new(name: &str, params: &str) -> Result<Input> {
        let mut definition = select_one(name)?;
        let params = params.split_whitespace().filter_map(|param| param.split_once('='));
        definition.set.extend(params.map(|(key, value)| (key.to_owned(), value.to_owned())));
        let mut workload = Workload::load(&definition)?;
        workload.truncate(EVENTS as u64);
        let survey = workload.survey()?;
        ensure!(survey.events == EVENTS as u64, "{name} has fewer than {EVENTS} events");
        let mut laps = vec![Vec::new(); EVENTS / LAP_EVENTS];
        for (batch, bytes) in workload.batches(&survey, LAP_EVENTS).zip(&mut laps) {
            encode_batch(&workload.network.streams, &batch?, bytes)?;
        }
        Ok(Input { network: workload.network, earliest_ns: survey.earliest_ns, laps })
    }

    /// One pass: what was emitted, and the nanoseconds that each lap took.
    pub fn run(&self, contender: &dyn Contender, tally: Tally) -> Result<(Tally, Vec<u64>)> {
        let tally = Arc::new(Mutex::new(tally));
        let mut running = contender.start(self, Arc::clone(&tally))?;
        let (mut staged, mut laps_ns) = (Vec::new(), Vec::new());
        for lap in &self.laps {
            // In `cepbench run` a batch has just been written, and so lies in the caches.
            staged.clone_from(lap);
            let start_ns = thread_cpu_ns();
            running.push(&staged)?;
            laps_ns.push(thread_cpu_ns() - start_ns);
        }
        let tally = *tally.lock().expect("a panic ends the program");
        Ok((tally, laps_ns))
    }
}

pub struct Bench {
    pub passes: u32,
    pub only: String,
    pub has_reference: bool,
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub event_ns: f64,
    pub results: u64,
}

impl Bench {
    /// A lap's time is its median over the passes.
    pub fn race(&self, runs: &[(&Input, &dyn Contender)]) -> Result<Vec<Timing>> {
        let mut passes = vec![(0, Vec::new()); runs.len()];
        for _ in 0..self.passes {
            for (&(input, contender), (results, passes_ns)) in runs.iter().zip(&mut passes) {
                let (tally, laps_ns) = input.run(contender, Tally::default())?;
                *results = tally.results;
                passes_ns.push(laps_ns);
            }
        }
        let timing = |(results, passes_ns): (u64, Vec<Vec<u64>>)| {
            let median_ns =
                |lap: usize| median(passes_ns.iter().map(|ns| ns[lap] as f64).collect());
            let timed_laps = WARM_UP_LAPS..WARM_UP_LAPS + TIMED_LAPS;
            let total_ns: f64 = timed_laps.filter_map(median_ns).sum();
            Timing { event_ns: total_ns / (TIMED_LAPS * LAP_EVENTS) as f64, results }
        };
        Ok(passes.into_iter().map(timing).collect())
    }
}
