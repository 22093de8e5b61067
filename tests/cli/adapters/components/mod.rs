//! The libraries that `adapters/build` makes into components. `.ci/full.d/adapters` runs these.

mod a_tree;
mod sqlite;
mod varpulis;

use std::ops::Range;

use cepbench::internals::cache::Cache;
use cepbench::internals::conformance::{Abilities, Case, Examiner, Report};
use cepbench::internals::engine::Engine;
use cepbench::internals::worker::Harness;
use toml::{Table, toml};

use crate::support::{BINARY, Scratch, Summary, cache_dir, repository};

fn built(name: &str) -> String {
    let path = repository(&format!("adapters/built/{name}.wasm"));
    assert!(path.is_file(), "run `adapters/build {name}` first");
    path.display().to_string()
}

fn random(seed: u64) -> Case {
    Case::random(seed, &Abilities::default())
}

/// Panics with the smallest failing workload, whose name holds its seed, if there is one.
fn assert_conforms(name: &str, cases: impl Iterator<Item = Case> + Send) -> Report {
    let harness = Harness::new(BINARY, Cache::at(cache_dir()));
    let engine = Engine::named(&built(name)).unwrap();
    let examiner = Examiner { results: &|input| harness.results(&engine, input), on_case: &|| {} };
    let mut report = Report::default();
    examiner.examine(cases, &mut report).unwrap();
    if let Some(found) = report.counterexamples.first() {
        let small = examiner.shrink(found.clone()).unwrap();
        panic!("{}:\n{}\n{:#?}", found.case.name, small.case.text(), small.difference);
    }
    report
}

/// The lines of `cepbench results` for `w.toml`, sorted.
fn results(scratch: &Scratch, options: &[&str]) -> Vec<String> {
    let output = scratch.run(&[&["results", "w.toml"], options].concat()).exits(0);
    let mut lines: Vec<String> = output.stdout.lines().map(String::from).collect();
    lines.sort();
    lines
}

fn with_queries(workload: &str, queries: &[&str]) -> String {
    let mut workload: Table = workload.parse().unwrap();
    let queries = queries.iter().enumerate().map(|(place, &text)| {
        let name = format!("q{place}");
        toml! { name = name text = text }
    });
    workload.insert("query".into(), Vec::from_iter(queries).into());
    workload.to_string()
}

/// Runs the queries over the events of random cases. Each must have results in one of them.
fn assert_agrees_on_random_events(name: &str, seeds: Range<u64>, queries: &[&str]) {
    let (scratch, engine) = (Scratch::new(), built(name));
    let mut all = String::new();
    for seed in seeds {
        scratch.write("w.toml", with_queries(&random(seed).text(), queries));
        let due = results(&scratch, &[]);
        assert_eq!(results(&scratch, &["-e", &engine, "--batch-size", "7"]), due, "seed {seed}");
        all.extend(due);
    }
    for (place, query) in queries.iter().enumerate() {
        assert!(all.contains(&format!("\"q{place}\"")), "no results for {query}");
    }
}

/// Measures once, and gives the summary.
fn run(scratch: &Scratch, arguments: &[&str], status: i32) -> Summary {
    let once = ["--runs", "1", "--no-pace", "--no-fuel", "--out", "out"];
    scratch.run(&[&["run"], arguments, &once].concat()).exits(status);
    Summary::of(scratch, "out")
}

#[test]
#[ignore = "needs adapters/build"]
fn each_library_is_right_on_the_cepben_workloads_that_it_can_state() {
    let engines = ["sqlite", "varpulis", "a-tree"];
    let files = engines.map(built);
    for (workload, statuses) in [
        ("cepben/filter", ["ok", "unsupported", "ok"]),
        ("cepben/transform", ["ok", "unsupported", "unsupported"]),
        ("cepben/pattern", ["unsupported", "ok", "unsupported"]),
    ] {
        let mut arguments = vec![workload, "--set", "batches=2", "--set", "queries=60"];
        arguments.extend(files.iter().flat_map(|file| ["-e", file]));
        let summary = run(&Scratch::new(), &arguments, 0);
        assert_eq!(engines.map(|engine| summary.status(engine)), statuses, "{workload}");
    }
}

#[test]
#[ignore = "needs adapters/build"]
fn each_crate_is_named_with_the_version_that_is_locked() {
    let harness = Harness::new(BINARY, Cache::at(cache_dir()));
    for (name, library) in [("varpulis", "varpulis-sase"), ("a-tree", "a-tree")] {
        let loaded = harness.load(&Engine::named(&built(name)).unwrap()).unwrap().unwrap();
        let entry = format!("name = \"{library}\"\nversion = \"{}\"", loaded.description.version);
        let lock = std::fs::read_to_string(repository(&format!("adapters/{name}/Cargo.lock")));
        assert!(lock.unwrap().contains(&entry), "{entry}");
    }
}
