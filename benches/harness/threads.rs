//! What a second thread gives `reference` on a partitioned pattern.

use anyhow::{Result, ensure};

use crate::{program, summary};

const RUN: &str = "run patterns/keys -e reference --threads 1,2 --runs 10 --no-pace --out set";
const LEAST_SPEED_UP: f64 = 1.6;

/// # Errors
/// If the speed-up is below the least, which needs two idle physical cores.
pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let warnings = program::run(folder.path(), RUN)?;
    warnings
        .lines()
        .filter(|line| line.starts_with("warning"))
        .for_each(|line| eprintln!("{line}"));

    let figures = summary::rows(&folder.path().join("set"))?;
    let figure =
        |threads: u32, metric| program::figure(&figures, &format!("threads={threads}"), metric);
    println!("| threads | events/s | speed-up | 95% interval | skew |\n|--:|--:|--:|--:|--:|");
    for threads in [1, 2] {
        let millions = figure(threads, "throughput")?[0] / 1e6;
        let ([speed_up, low, high], skew) =
            (figure(threads, "speed_up")?, figure(threads, "skew")?[0]);
        println!(
            "| {threads} | {millions:.2}M | {speed_up:.2} | {low:.2} to {high:.2} | {skew:.2} |"
        );
    }
    let [speed_up, ..] = figure(2, "speed_up")?;
    ensure!(speed_up >= LEAST_SPEED_UP, "two threads gave less than {LEAST_SPEED_UP} times one");
    Ok(())
}
