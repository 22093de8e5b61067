//! Workload and suite files, with their templates, generators and inline events.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use cepbench::fuzzing::{Definition, Survey, Workload, select};

use super::query::is_of_type;
use super::{frozen_event_files, frozen_workloads, tomls_under};

const EVENTS: u64 = 100;

/// All that a fuzzed workload can open.
static FILES: LazyLock<BTreeMap<String, PathBuf>> = LazyLock::new(|| {
    let files = frozen_event_files().into_iter();
    files.map(|path| (format!("data/{}", path.file_name().unwrap().display()), path)).collect()
});

pub fn seeds() -> Vec<Vec<u8>> {
    let shrink = |text: &String| {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        Vec::from_iter(lines).join("\n").replace("\nsize = 1 ", "\nsize = 0.001 ").into_bytes()
    };
    [tomls_under("workloads"), frozen_workloads()].concat().iter().map(shrink).collect()
}

pub fn run(input: &[u8]) -> Result<()> {
    let text = str::from_utf8(input)?;
    if text.contains("[[entry]]") {
        return unfold(text);
    }
    let definition = Definition { files: Some(FILES.clone()), ..Definition::from_text("w", text) };
    let mut workload = Workload::load(&definition)?;
    workload.truncate(EVENTS);
    play(&workload).map(drop)
}

/// Surveys an input, and insists that its batches are what the survey and the contract promise.
pub fn play(workload: &Workload) -> Result<Survey> {
    let survey = workload.survey()?;
    let (mut events, mut watermark_ns) = (0, i64::MIN);
    for batch in workload.batches(&survey, 7) {
        let batch = batch.expect("a second pass is like the first");
        for event in &batch.events {
            assert!(event.id == events && event.time_ns >= watermark_ns, "{event:?}");
            let fields = &workload.network.streams[event.stream as usize].fields;
            assert_eq!(event.values.len(), fields.len());
            for (value, field) in event.values.iter().zip(fields) {
                assert!(is_of_type(value, field.ty), "{value:?} in {field:?}");
            }
            events += 1;
        }
        assert!(batch.watermark_ns >= watermark_ns);
        watermark_ns = batch.watermark_ns;
    }
    Ok(survey)
}

fn unfold(text: &str) -> Result<()> {
    let suite: toml::Table = text.parse()?;
    let entries = suite.get("entry").and_then(toml::Value::as_array);
    let stays_inside = |entry: &toml::Value| {
        let path = entry.get("workload").and_then(toml::Value::as_str).unwrap_or_default();
        Path::new(path).components().all(|step| matches!(step, Component::Normal(_)))
    };
    ensure!(entries.is_some_and(|all| all.iter().all(stays_inside)), "it leaves its folder");
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("suite.toml");
    fs::write(&path, text)?;
    select(path.to_str().unwrap()).map(drop)
}
