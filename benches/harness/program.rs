//! Runs the program, and finds figures in the summary of a result set that it wrote.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::summary::Row;

pub fn binary() -> PathBuf {
    std::env::var_os("CEPBENCH").map_or(env!("CARGO_BIN_EXE_cepbench").into(), PathBuf::from)
}

/// Runs the program in a folder, and returns its standard error.
pub fn run(folder: &Path, words: &str) -> Result<String> {
    succeed(Command::new(binary()).args(words.split_whitespace()).current_dir(folder))
}

/// Returns the command's standard error.
pub fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "{command:?}: {errors}");
    Ok(errors)
}

/// A metric's value in the scenario with these params, and the ends of its interval.
pub fn figure(rows: &[Row], params: &str, metric: &str) -> Result<[f64; 3]> {
    let row = rows.iter().find(|row| row.params == params && row.metric == metric);
    let row = row.with_context(|| format!("`{metric}` is missing"))?;
    let value = row.value.with_context(|| format!("`{metric}` has no value"))?;
    // An exact value has no interval.
    Ok([value, row.low.unwrap_or(value), row.high.unwrap_or(value)])
}
