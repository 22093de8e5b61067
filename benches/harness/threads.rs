//! What a second thread gives `reference` on a partitioned pattern.

use std::process::Command;

use anyhow::{Context, Result, ensure};

const LEAST_SPEED_UP: f64 = 1.6;

/// # Errors
/// If the speed-up is below the least, which needs two idle physical cores.
pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let output = Command::new(super::binary())
        .args(
            "run patterns/keys -e reference --threads 1,2 --runs 10 --no-pace --out set".split(' '),
        )
        .current_dir(&folder)
        .output()?;
    let warnings = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{warnings}");
    warnings
        .lines()
        .filter(|line| line.starts_with("warning"))
        .for_each(|line| eprintln!("{line}"));

    let mut summary = csv::Reader::from_path(folder.path().join("set/summary.csv"))?;
    let rows: Vec<csv::StringRecord> = summary.records().collect::<Result<_, _>>()?;
    let figure = |threads: u32, metric: &str| -> Result<[f64; 3]> {
        let params = format!("threads={threads}");
        let row = rows.iter().find(|row| row[1] == params && &row[4] == metric);
        let row = row.with_context(|| format!("`{metric}` is missing"))?;
        // An exact value has no interval.
        let value: f64 = row[5].parse()?;
        Ok([5, 6, 7].map(|column| row[column].parse().unwrap_or(value)))
    };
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
