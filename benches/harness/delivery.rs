//! What the harness costs: on an engine's clock, to hand it a batch, and off it, for a whole pass.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::program;

const RUNS: usize = 7;
/// What a further pass may cost the harness, for each event.
const MOST_PASS_NS: f64 = 50.0;

/// `floor` does nothing with a batch, so its time is that of the delivery.
pub fn report() -> Result<()> {
    println!("| batch size | `floor`, ns a batch | plain copy, ns a batch | ratio |");
    println!("|--:|--:|--:|--:|");
    for (batch_size, batches) in [(1, 200_000), (100, 5_000), (20_000, 50)] {
        let params = [("batch_size", batch_size), ("batches", batches), ("queries", 1)];
        let runs = measure("floor", &params)?;
        let floor_ns = median(runs.iter().map(|run| run.engine_ns / batches as f64));
        let batch_bytes = runs[0].input_bytes as usize / batches;
        let copy_ns = median((0..RUNS).map(|_| copy_ns(batch_bytes, batches)));
        println!("| {batch_size} | {floor_ns:.0} | {copy_ns:.0} | {:.2} |", floor_ns / copy_ns);
    }
    Ok(())
}

/// The time from one stored round to the next, less the engine's measured time. It takes in
/// starting the worker, warming up, reading the tape, verifying and storing.
pub fn report_pass() -> Result<()> {
    println!("| engine | events | engine, ns an event | harness, ns an event |");
    println!("|---|--:|--:|--:|");
    let mut dearest_ns: f64 = 0.0;
    for engine in ["floor", "columnar", "reference"] {
        let runs = measure(engine, &[("queries", 10)])?;
        let mut costs_ns = Vec::new();
        for (before, run) in runs.iter().zip(&runs[1..]) {
            let round_ns = run.stored_at.duration_since(before.stored_at)?.as_nanos() as f64;
            costs_ns.push((round_ns - run.engine_ns * run.repeats) / (run.events * run.repeats));
        }
        let harness_ns = median(costs_ns.into_iter());
        let engine_ns = median(runs.iter().map(|run| run.engine_ns / run.events));
        println!("| `{engine}` | {} | {engine_ns:.1} | {harness_ns:.1} |", runs[0].events);
        dearest_ns = dearest_ns.max(harness_ns);
    }
    ensure!(dearest_ns <= MOST_PASS_NS, "a pass costs the harness over {MOST_PASS_NS} ns an event");
    Ok(())
}

/// A flat-out run, as its round's file has it.
struct Run {
    stored_at: SystemTime,
    events: f64,
    input_bytes: f64,
    /// Of one pass.
    engine_ns: f64,
    repeats: f64,
}

/// Runs `cepben/filter`.
fn measure(engine: &str, params: &[(&str, usize)]) -> Result<Vec<Run>> {
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(program::binary());
    command.args(["run", "cepben/filter", "--no-pace", "--no-fuel", "-e", engine]);
    command.args(params.iter().map(|(key, value)| format!("--set={key}={value}")));
    program::succeed(command.arg(format!("--runs={RUNS}")).arg("--out").arg(folder.path()))?;
    let path_of = |round| folder.path().join(format!("runs/s0-e0-r{round}.json"));
    (0..RUNS).map(|round| read_run(&path_of(round))).collect()
}

fn read_run(path: &Path) -> Result<Run> {
    let round: Value = serde_json::from_slice(&fs::read(path)?)?;
    let run = &round["passes"][0]["run"];
    let number = |key: &str| run[key].as_f64().with_context(|| format!("a run has no `{key}`"));
    Ok(Run {
        stored_at: path.metadata()?.modified()?,
        events: number("events")?,
        input_bytes: number("input_bytes")?,
        engine_ns: number("engine_ns")?,
        repeats: number("repeats")?,
    })
}

/// Each copy is of bytes that were just written, as a batch's are, into memory that is in use
/// already. As for an engine, its time takes in one reading of the clock.
fn copy_ns(bytes: usize, copies: usize) -> f64 {
    let (mut batch, mut copy) = (vec![0_u8; bytes], vec![1_u8; bytes]);
    let mut total_ns = 0;
    for number in 0..copies {
        batch.fill(number as u8);
        let started = Instant::now();
        black_box(&mut copy).copy_from_slice(black_box(&batch));
        total_ns += started.elapsed().as_nanos();
    }
    total_ns as f64 / copies as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
