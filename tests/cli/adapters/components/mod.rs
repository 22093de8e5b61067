//! The libraries that `adapters/build` makes into components. `.ci/full.d/adapters` runs these.

mod a_tree;
mod sqlite;
mod varpulis;

use std::ops::Range;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use toml::{Table, toml};

use crate::support::{Output, Scratch, Summary, repository};

fn built(name: &str) -> String {
    let path = repository(&format!("adapters/built/{name}.wasm"));
    assert!(path.is_file(), "run `adapters/build {name}` first");
    path.display().to_string()
}

/// A workload without queries. Its events have few distinct values, nulls, equal times and disorder.
fn random_events(seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut rows = String::new();
    let mut now = -30;
    for n in 0..90 {
        now += random.random_range(0..3);
        let cells = [
            ["p", "p", "q", "Ré", "pq", "P"].choose(&mut random).unwrap().to_string(),
            random.random_range(-2..7).to_string(),
            format!("{:?}", f64::from(random.random_range(-6..13)) / 4.0),
            random.random_bool(0.6).to_string(),
            random.random_range(0..4).to_string(),
        ];
        let cells = cells.map(|cell| if random.random_bool(0.1) { String::new() } else { cell });
        let stream = ["A", "A", "B", "B", "C"].choose(&mut random).unwrap();
        rows += &format!("{stream},{},{n},{}\n", now - random.random_range(0..4), cells.join(","));
    }
    let fields = "{ n = 'int', k = 'string', v = 'int', x = 'float', f = 'bool', w = 'int' }";
    let unit = if seed.is_multiple_of(2) { "ns" } else { "ms" };
    format!(
        "stream = {{ A = {fields}, B = {fields}, C = {fields} }}
        [[source]]
        stream_column = 'type'
        time = 'ts'
        time_unit = '{unit}'
        csv = '''\ntype,ts,n,k,v,x,f,w\n{rows}'''"
    )
}

fn conform(name: &str, random_cases: u32) -> Output {
    Scratch::new().run(&["conform", &built(name), "--random", &random_cases.to_string()])
}

/// The numbers of right queries and of their results, from the last line of `conform`'s report.
fn right_and_results(output: &Output) -> [u64; 2] {
    let line = output.stdout.lines().find(|line| line.contains(" queries right (")).unwrap();
    let mut numbers = line.split([' ', '(']).filter_map(|word| word.parse().ok());
    [numbers.next().unwrap(), numbers.next().unwrap()]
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
        scratch.write("w.toml", with_queries(&random_events(seed), queries));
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
    for (name, library) in [("varpulis", "varpulis-sase"), ("a-tree", "a-tree")] {
        let declared = std::fs::read_to_string(repository(&format!("adapters/{name}/engine.toml")));
        let declared: Table = declared.unwrap().parse().unwrap();
        let version = declared["version"].as_str().unwrap();

        let scratch = Scratch::new();
        scratch.write("engines/built.wasm", std::fs::read(built(name)).unwrap());
        let listing = scratch.run(&["list"]).exits(0).stdout;
        let row = listing.lines().find(|line| line.contains("engines/built.wasm")).unwrap();
        assert!(row.contains(version), "{row}");

        let entry = format!("name = \"{library}\"\nversion = \"{version}\"");
        let lock = std::fs::read_to_string(repository(&format!("adapters/{name}/Cargo.lock")));
        assert!(lock.unwrap().contains(&entry), "{entry}");
    }
}
