//! Where a result set keeps what, and reading one such file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use crate::format::{InputFile, RoundId, Scenario, StoredEvents};

pub(super) const MANIFEST: &str = "manifest.json";
/// All that is measured or needed to measure again. The reports beside them are derived.
pub(super) const DATA_FOLDERS: [&str; 5] = ["engines", "workloads", "queries", "inputs", "runs"];

pub(super) fn engine_file(sha256: &str) -> String {
    format!("engines/{sha256}.wasm")
}

pub(super) fn workload_file(scenario: &Scenario) -> String {
    format!("workloads/{}.toml", scenario.workload_sha256)
}

pub(super) fn queries_file(scenario: &Scenario) -> String {
    format!("queries/{}.json", scenario.queries_sha256)
}

pub(super) fn events_file(events: &StoredEvents) -> String {
    format!("inputs/{}.parquet", events.sha256)
}

pub(super) fn whole_input_file(input: &InputFile) -> String {
    format!("inputs/{}", input.sha256)
}

pub(super) fn round_file(id: RoundId, extension: &str) -> String {
    format!("runs/s{}-e{}-r{}.{extension}", id.scenario, id.engine, id.round)
}

pub(super) fn damaged(path: &Path) -> String {
    format!("{} is damaged, so get a fresh copy of the result set", path.display())
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| damaged(path))
}
