//! Profiles and result logs. Each has a pass of its own, so that it slows no timed run.

use std::io::{BufWriter, Seek, Write};

use anyhow::Result;

use super::step::{Observer, Step};
use super::supplies::Supplies;
use crate::engine::Engine;
use crate::files::write_within;
use crate::format::{ResultLine, Status};
use crate::record::ResultSet;
use crate::text::slug;
use crate::verify::Sampling;
use crate::worker::{Finding, Harness};
use crate::workload::Input;

/// Writes `profiles/*.json` for the Firefox profiler, and returns their paths within the set.
///
/// # Errors
/// If an input has gone bad, or the set cannot be written.
pub fn write_profiles(
    harness: &Harness,
    set: &ResultSet,
    supplies: &Supplies,
    observer: Observer,
) -> Result<Vec<String>> {
    each_cell(set, supplies, "profiles", "json", observer, |engine, input, threads, name| {
        if !engine.is_sandboxed() || threads > Some(1) {
            return Ok(false);
        }
        let profile = told(engine, harness.profile(engine, input)?);
        profile
            .map(|json| set.write(name, json.as_bytes()))
            .transpose()
            .map(|written| written.is_some())
    })
}

/// Writes `logs/*.jsonl` as `cepbench results` would, and returns their paths within the set.
///
/// # Errors
/// If an input has gone bad, or the set cannot be written.
pub fn write_logs(
    harness: &Harness,
    set: &ResultSet,
    supplies: &Supplies,
    sampling: Sampling,
    observer: Observer,
) -> Result<Vec<String>> {
    each_cell(set, supplies, "logs", "jsonl", observer, |engine, input, threads, name| {
        let harness = Harness { threads, ..harness.clone() };
        let network = input.network()?;
        let mut log = BufWriter::new(tempfile::tempfile_in(set.folder())?);
        let finding = harness.each_result(engine, input, &mut |result| {
            if sampling.takes(&result) {
                writeln!(log, "{}", ResultLine::new(&network, result))?;
            }
            Ok(())
        })?;
        told(engine, finding);
        let mut log = log.into_inner()?;
        log.rewind()?;
        write_within(set.folder(), name, log).map(|()| true)
    })
}

fn told<T>(engine: &Engine, finding: Finding<T>) -> Option<T> {
    finding
        .inspect_err(|failure| {
            tracing::warn!("warning: in an extra pass, {}: {failure}", engine.label)
        })
        .ok()
}

/// Visits the cells whose engine answers and got to the end of the input, rightly or not.
fn each_cell(
    set: &ResultSet,
    supplies: &Supplies,
    folder: &str,
    extension: &str,
    observer: Observer,
    write: impl Fn(&Engine, &Input, Option<u32>, &str) -> Result<bool>,
) -> Result<Vec<String>> {
    let engines = supplies.engines(set);
    let mut names = Vec::new();
    for (index, scenario) in set.manifest.scenarios.iter().enumerate() {
        for (place, (engine, record)) in engines.iter().zip(&set.manifest.engines).enumerate() {
            let worst = set.rounds_of(index, place).map(|round| round.status()).max();
            let has_run = matches!(worst, Some(Status::Ok | Status::Unverified | Status::Wrong));
            let Some(engine) = engine.as_ref().filter(|_| has_run && !record.is_baseline()) else {
                continue;
            };
            let cell = format!("{} {}", scenario.title(), engine.label);
            observer(Step::preparing(format!("{folder}: {cell}")));
            let name = format!("{folder}/s{index}-e{place}-{}.{extension}", slug(&cell));
            if write(engine, &supplies.input(set, index)?, scenario.threads, &name)? {
                names.push(name);
            }
        }
    }
    Ok(names)
}
