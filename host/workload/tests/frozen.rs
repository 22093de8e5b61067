//! The settings of the workloads under `tests/frozen`, which every release must read alike.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::repository;
use crate::workload::{Definition, Pace, Tempo, Workload, built_ins, select, select_one};

/// What a workload means, besides its events and results.
fn settings(workload: &Workload) -> Result<String, std::fmt::Error> {
    let mut text = format!("{}\n", workload.description);
    for (name, value) in &workload.params {
        writeln!(text, "param {name} = {value}")?;
    }
    let Pace { tempo, due, batch_size, duration_ns } = workload.pace;
    let tempo = tempo.map_or("by default".into(), |tempo| match tempo {
        Tempo::Interval { mean_ns, random } => format!("every {mean_ns} ns, random {random}"),
        Tempo::Rate { per_second, random } => format!("{per_second} a second, random {random}"),
        Tempo::Replay { speed } => format!("at speed {speed}"),
    });
    writeln!(
        text,
        "paced {tempo}, due {due:?}, in batches {batch_size:?}, for {duration_ns:?} ns"
    )?;
    let survey = workload.survey().unwrap();
    writeln!(text, "{} events and {} late, hash {}", survey.events, survey.late, survey.sha256)?;
    for phase in &survey.phases {
        writeln!(text, "phase {} from event {}", phase.name, phase.first_id)?;
    }
    writeln!(text, "batches of {}", workload.batch_size)?;
    for batch in workload.batches(&survey, workload.batch_size).map(Result::unwrap) {
        let arrival_ns = batch.events.last().unwrap().arrival_ns;
        writeln!(text, "  arrives at {arrival_ns} ns with watermark {}", batch.watermark_ns)?;
    }
    Ok(text + &queries(workload))
}

fn queries(workload: &Workload) -> String {
    let queries = workload.network.queries.iter();
    queries.map(|query| format!("query {}: {}\n", query.name, query.text)).collect()
}

/// Release 0.1 guessed the encoding of one file. Naming it is the one step of upgrading.
fn upgraded(mut definition: Definition) -> Definition {
    definition.encodings.insert("data/western.csv".into(), "windows-1252".into());
    definition
}

/// Each workload of a suite, with its sweep and its settings at the first value of each.
fn unfolded(suite: &Path) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for selection in select(suite.to_str().unwrap()).unwrap() {
        let mut definition = upgraded(selection.definition);
        writeln!(text, "== {}", definition.name)?;
        for (param, values) in selection.sweep {
            writeln!(text, "sweep {param} = {}", values.join(", "))?;
            definition.set.insert(param, values[0].clone());
        }
        text += &settings(&Workload::load(&definition).unwrap())?;
    }
    Ok(text.replace(suite.parent().unwrap().to_str().unwrap(), "."))
}

#[test]
fn each_has_its_stored_settings() {
    let pattern = repository("tests/frozen/*/workloads/*.toml");
    let paths = Vec::from_iter(glob::glob(pattern.to_str().unwrap()).unwrap().flatten());
    assert!(paths.len() >= 8);
    for path in paths {
        let found = if fs::read_to_string(&path).unwrap().contains("[[entry]]") {
            unfolded(&path)
        } else {
            let definition = upgraded(select_one(path.to_str().unwrap()).unwrap());
            settings(&Workload::load(&definition).unwrap())
        };
        let stored = path.with_file_name("expected").join(path.file_name().unwrap());
        let stored = fs::read_to_string(stored.with_extension("txt")).unwrap();
        assert_eq!(found.unwrap(), stored, "{}", path.display());
    }
}

/// Results that name a built-in workload are compared across releases, so it may never change.
#[test]
fn the_built_in_workloads_keep_their_events_and_queries() {
    let stored =
        fs::read_to_string(repository("tests/frozen/0.1/workloads/expected/built-in.txt")).unwrap();
    let mut found = BTreeSet::new();
    for listing in built_ins().iter().filter(|it| !it.is_suite && !it.name.starts_with("examples/"))
    {
        let mut definition = select(&listing.name).unwrap().remove(0).definition;
        definition.set.insert("size".into(), "0.01".into());
        let workload = Workload::load(&definition).unwrap();
        let queries = hex::encode(Sha256::digest(queries(&workload)));
        let events = workload.survey().unwrap().sha256;
        found.insert(format!("{} {} {}", listing.name, &events[..16], &queries[..16]));
    }
    let changed = Vec::from_iter(stored.lines().filter(|line| !found.contains(*line)));
    assert!(changed.is_empty() && !stored.is_empty(), "{changed:#?} are not among {found:#?}");
}
