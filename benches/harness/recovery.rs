//! How recovery time grows with the checkpoint interval, and a checkpoint with the state.

use anyhow::{Result, ensure};

use crate::{program, summary};

const RUN: &str = "run scale/state -e reference --set query=aggregate --set events=1000000 \
                   --crashes 10 --runs 5 --no-pace --no-fuel --out set";
/// Each with its heading, and what its values are divided by.
const METRICS: [(&str, &str, f64); 5] = [
    ("recovery_time", "recovery, ms", 1e6),
    ("replayed_events", "events replayed", 1.0),
    ("checkpoint_pause", "pause, ms", 1e6),
    ("checkpoint_bytes", "size, KiB", 1024.0),
    ("checkpoint_cost", "cost, %", 0.01),
];

/// # Errors
/// If either does not grow.
pub fn report() -> Result<()> {
    sweep("--checkpoint-every 4000,20000,100000,500000", "recovery_time")?;
    sweep("--sweep window=1000,10000,100000", "checkpoint_bytes")
}

/// Prints a row for each scenario of a sweep, along which one metric must rise.
fn sweep(flags: &str, rising_metric: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    program::run(folder.path(), &format!("{RUN} {flags}"))?;
    let figures = summary::rows(&folder.path().join("set"))?;
    let value = |params, metric| program::figure(&figures, params, metric).map(|[value, ..]| value);

    let headings = METRICS.map(|(_, heading, _)| heading).join(" | ");
    println!("\n| scenario | {headings} |\n|---|{}", "--:|".repeat(METRICS.len()));
    let mut rising = Vec::new();
    for params in figures.iter().filter(|it| it.metric == "throughput").map(|it| &it.params) {
        print!("| {params} |");
        for (metric, _, divisor) in METRICS {
            print!(" {:.2} |", value(params, metric)? / divisor);
        }
        println!();
        rising.push(value(params, rising_metric)?);
    }
    ensure!(rising.is_sorted_by(|a, b| a < b), "`{rising_metric}` does not grow: {rising:?}");
    Ok(())
}
