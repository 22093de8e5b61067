//! Runs the program, and reads the summary of a result set that it wrote.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

/// A row of `summary.csv`.
#[derive(Deserialize)]
pub struct Figure {
    pub workload: String,
    pub params: String,
    pub engine: String,
    pub status: String,
    pub metric: String,
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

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

pub fn summary(set: &Path) -> Result<Vec<Figure>> {
    let mut reader = csv::Reader::from_path(set.join("summary.csv"))?;
    Ok(reader.deserialize().collect::<Result<_, _>>()?)
}
