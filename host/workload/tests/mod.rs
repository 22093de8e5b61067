//! Loads workloads from text, for the tests here and for those of `events`.

mod built_in;
mod event_files;
mod frozen;
mod generator;
mod sources;
mod suites;
mod workload_files;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::model::{Batch, Event, Value};
use crate::oracle::Oracle;
use crate::workload::{Definition, Survey, Workload};

pub const MS: i64 = 1_000_000;
pub const SECOND: i64 = 1_000_000_000;

pub struct Loaded {
    pub workload: Workload,
    pub survey: Survey,
    pub events: Vec<Event>,
}

pub fn try_load(definition: &Definition) -> Result<Loaded> {
    let workload = Workload::load(definition)?;
    let survey = workload.survey()?;
    let events = workload.events(&survey).collect::<Result<_>>()?;
    Ok(Loaded { workload, survey, events })
}

pub fn with(mut definition: Definition, set: &[(&str, &str)]) -> Definition {
    definition.set.extend(set.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    definition
}

#[track_caller]
pub fn load(text: &str) -> Loaded {
    load_with(text, &[])
}

#[track_caller]
pub fn load_with(text: &str, set: &[(&str, &str)]) -> Loaded {
    try_load(&with(Definition::from_text("w.toml", text), set)).unwrap()
}

/// Asserts that the outcome is an error that holds each of the parts.
#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, parts: &[&str]) {
    let Err(error) = outcome else { panic!("accepted, where {parts:?} was due") };
    let message = format!("{error:#}");
    assert!(parts.iter().all(|part| message.contains(part)), "no {parts:?} in: {message}");
}

#[track_caller]
pub fn refuses(text: &str, parts: &[&str]) {
    assert_refused(try_load(&Definition::from_text("w.toml", text)), parts);
}

impl Loaded {
    pub fn times_ns(&self) -> Vec<i64> {
        self.events.iter().map(|event| event.time_ns).collect()
    }

    /// A field of every event, as JSON joined by spaces.
    pub fn column(&self, field: usize) -> String {
        let json = |event: &Event| serde_json::to_string(&event.values[field]).unwrap();
        self.events.iter().map(json).collect::<Vec<_>>().join(" ")
    }

    pub fn numbers(&self, field: usize) -> Vec<f64> {
        let number = |event: &Event| match event.values[field] {
            Value::Int(number) => number as f64,
            Value::Float(number) => number,
            ref other => panic!("{other:?} is no number"),
        };
        self.events.iter().map(number).collect()
    }

    /// How many results the oracle gives for each query that emits.
    pub fn result_counts(&self) -> Vec<u64> {
        let network = &self.workload.network;
        let mut counts = vec![0; network.queries.len()];
        let mut oracle = Oracle::new(network, self.survey.earliest_ns);
        let batch = Batch { events: self.events.clone(), watermark_ns: i64::MIN };
        oracle.push(&batch, &mut |result| counts[result.query as usize] += 1).unwrap();
        oracle.finish(&mut |result| counts[result.query as usize] += 1).unwrap();
        counts.into_iter().zip(&network.queries).filter(|(_, q)| q.emit).map(|(n, _)| n).collect()
    }
}

/// The mean events a second by the input's own clock.
pub fn rate(survey: &Survey) -> f64 {
    (survey.events - 1) as f64 * 1e9 / survey.last_arrival_ns as f64
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A scratch folder for the files that a workload reads.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Folder {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }
}
