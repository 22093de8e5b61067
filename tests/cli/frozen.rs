//! The engines, result sets and commands under `tests/frozen`, which every later release must still take.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Scratch, Summary, files_below, repository};

struct Release {
    name: &'static str,
    contract: &'static str,
    sets: &'static [&'static str],
}

const FIRST: Release =
    Release { name: "0.1", contract: "0.1.0", sets: &["run", "capacity", "shard-0", "shard-1"] };
const SECOND: Release =
    Release { name: "0.2", contract: "0.2.0", sets: &["run", "threads", "crashes"] };
const RELEASES: [Release; 2] = [FIRST, SECOND];

impl Release {
    fn path(&self, path: &str) -> PathBuf {
        repository("tests/frozen").join(self.name).join(path)
    }

    /// Reports are written into a set, so the tests work on copies.
    fn copies(&self) -> Scratch {
        let scratch = Scratch::new();
        for folder in ["engines", "results"] {
            for (name, bytes) in files_below(&self.path(folder)) {
                scratch.write(&name, bytes);
            }
        }
        scratch
    }
}

#[test]
fn no_frozen_file_has_changed() {
    for release in RELEASES {
        let mut files = files_below(&release.path(""));
        let listed = String::from_utf8(files.remove("SHA256SUMS").unwrap()).unwrap();
        files.retain(|name, _| !name.ends_with("README.md"));
        let lines = files
            .iter()
            .map(|(name, bytes)| format!("{}  {name}", hex::encode(Sha256::digest(bytes))));
        assert_eq!(Vec::from_iter(lines), Vec::from_iter(listed.lines()));
    }
}

#[test]
fn the_released_contracts_have_changed_in_nothing_but_comments() {
    let declarations = |path: PathBuf| -> String {
        let text = fs::read_to_string(path).unwrap();
        text.lines().flat_map(|line| line.split("//").next().unwrap().split_whitespace()).collect()
    };
    for release in RELEASES {
        for file in ["engine.wit", "queries.wit"] {
            let released = declarations(release.path("wit").join(file));
            assert_eq!(declarations(repository("wit").join(release.contract).join(file)), released);
        }
    }
}

#[test]
fn the_engine_of_the_second_release_conforms() {
    let arguments = ["conform", "whole-language.wasm", "--random", "5"];
    SECOND.copies().run(&arguments).exits(0).prints("0 failed");
}

#[test]
fn the_engines_of_the_first_release_conform() {
    let scratch = FIRST.copies();
    let whole = scratch.run(&["conform", "whole-language.wasm", "--random", "5"]).exits(0);
    let whole = whole.prints("0 failed").prints("MATCH_RECOGNIZE needs 0.2.0").stdout;
    for reason in whole.lines().filter(|line| line.starts_with("declined ")) {
        assert!(reason.contains("is built for contract 0.1.0"), "{reason}");
    }
    let selects = scratch.run(&["conform", "selects-in-c.wasm", "--random", "0"]).exits(0);
    assert!(!selects.stdout.contains(": 0 queries right"), "{}", selects.stdout);
}

#[test]
fn an_engine_is_verified_on_the_workloads_of_its_release() {
    let scratch = FIRST.copies();
    let workloads = ["queries", "timing"].map(|name| FIRST.path(&format!("workloads/{name}.toml")));
    let mut args =
        vec!["run", "-e", "whole-language.wasm", "--runs", "1", "--no-pace", "--out", "now"];
    args.extend(workloads.iter().map(|path| path.to_str().unwrap()));
    scratch.run(&args).exits(0);
    let rows = Summary::of(&scratch, "now").0;
    assert!(rows.iter().any(|row| row.metric == "fuel_per_event"));
    assert!(rows.iter().all(|row| row.status == "ok"), "{rows:#?}");
}

/// Later releases may add keys and offer further contracts, and must lose none.
#[track_caller]
fn assert_holds(read: &Value, stored: &Value, place: &str) {
    match (read, stored) {
        (_, Value::Object(stored)) => {
            for (key, value) in stored {
                let read = read.get(key).unwrap_or_else(|| panic!("{place}.{key} is lost"));
                assert_holds(read, value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(read), Value::Array(stored)) if place.ends_with(".contracts") => {
            assert!(stored.iter().all(|contract| read.contains(contract)), "{place}: {read:?}");
        }
        (Value::Array(read), Value::Array(stored)) if read.len() == stored.len() => {
            read.iter().zip(stored).for_each(|(read, stored)| assert_holds(read, stored, place));
        }
        _ => assert_eq!(read, stored, "{place}"),
    }
}

/// Writes a set's reports again, and expects every row that they had.
fn assert_reports_keep_their_rows(scratch: &Scratch, set: &str) {
    let files = ["summary.csv", "queries.csv", "timeline.csv"].map(|file| format!("{set}/{file}"));
    let before = files.clone().map(|file| scratch.read(&file));
    files.iter().for_each(|file| fs::remove_file(scratch.path(file)).unwrap());
    scratch.run(&["report", set]).exits(0);
    for (file, before) in files.iter().zip(before) {
        let now = scratch.read(file);
        for row in before.lines() {
            let row = &corrected(set, row);
            assert!(now.lines().any(|each| rows_agree(each, row)), "{file} lost {row}");
        }
    }
}

#[test]
fn reports_of_format_1_give_every_figure_that_they_gave() {
    let scratch = FIRST.copies();
    for set in FIRST.sets {
        assert_reports_keep_their_rows(&scratch, set);
        assert!(scratch.read(&format!("{set}/report.html")).contains("selects-in-c"));
    }
    scratch.run(&["publish", "run", "capacity", "--out", "site"]).exits(0);
    assert!(scratch.read("site/leaderboard.html").contains("whole-language"));
}

#[test]
fn each_set_of_format_2_is_reported_published_and_reproduced() {
    let scratch = SECOND.copies();
    for set in SECOND.sets {
        assert_reports_keep_their_rows(&scratch, set);
        let again = format!("{set}-again");
        scratch.run(&["reproduce", set, "--out", &again]).exits(0).prints("Reproduced");
        assert_eq!(Summary::of(&scratch, &again).status("whole-language"), "ok");
    }
    scratch.run(&[&["publish", "--out", "site"], SECOND.sets].concat()).exits(0);
    assert!(scratch.read("site/leaderboard.html").contains("whole-language"));
}

/// The shards have 20 batches of 20 events, each event due singly. Release 0.1 took the schedule
/// to be one batch longer than its last due time, where it is one event longer.
fn corrected(set: &str, row: &str) -> String {
    let mut cells: Vec<String> = row.split(',').map(String::from).collect();
    if set.starts_with("shard") && ["paced_rate", "paced_utilization"].contains(&&*cells[4]) {
        let factor = (20.0 / 19.0) / (400.0 / 399.0);
        cells[5] = (cells[5].parse::<f64>().unwrap() * factor).to_string();
    }
    cells.join(",")
}

/// A row may have gained columns at its end. Logarithms differ in their last digits from one
/// system to another.
fn rows_agree(now: &str, before: &str) -> bool {
    let cells_agree = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => (a - b).abs() <= 1e-9 * b.abs(),
        _ => a == b,
    };
    let (now, before) = (now.split(','), before.split(','));
    now.clone().count() >= before.clone().count() && now.zip(before).all(cells_agree)
}

#[test]
fn each_set_of_format_1_is_reproduced() {
    let scratch = FIRST.copies();
    scratch.run(&["merge", "shard-0", "shard-1", "--out", "merged"]).exits(0);
    for name in ["run", "capacity", "merged"] {
        scratch
            .run(&["reproduce", name, "--out", &format!("{name}-again")])
            .exits(0)
            .prints("Reproduced");
    }
    let again = Summary::of(&scratch, "run-again");
    let statuses =
        ["whole-language", "selects-in-c", "floor", "drop=2"].map(|engine| again.status(engine));
    assert_eq!(statuses, ["ok", "unsupported", "unverified", "wrong"]);
}

#[test]
fn a_set_of_a_later_format_asks_for_an_upgrade_whatever_else_it_holds() {
    let scratch = FIRST.copies();
    let manifest = scratch.read("run/manifest.json");
    scratch.write("run/manifest.json", manifest.replace("\"format\": 1", "\"format\": 1000"));
    scratch.write("run/SHA256SUMS", "something new");
    scratch.run(&["report", "run"]).exits(2).says("has format 1000").says("upgrade it");
}

#[track_caller]
fn assert_lines_hold(now: &str, stored: &Path) {
    let parse = |text: &str| {
        text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
    };
    assert_holds(
        &parse(now),
        &parse(&fs::read_to_string(stored).unwrap()),
        stored.to_str().unwrap(),
    );
}

#[test]
fn a_program_is_sent_the_frames_that_it_was() {
    for release in RELEASES {
        let scratch = Scratch::new();
        let workload = release.path("workloads/queries.toml");
        let engine = format!("exec:{}", release.path("program/program").display());
        scratch.run(&["results", workload.to_str().unwrap(), "-e", &engine]).exits(0);
        assert_lines_hold(&scratch.read("frames"), &release.path("program/frames"));
    }
}

#[test]
fn a_trace_has_all_that_it_had() {
    let workload = FIRST.path("workloads/queries.toml");
    let output = Scratch::new().run(&["trace", workload.to_str().unwrap(), "--json"]).exits(0);
    assert_lines_hold(&output.stdout, &FIRST.path("trace.jsonl"));
}

#[test]
fn every_command_flag_and_choice_is_still_there() {
    let scratch = Scratch::new();
    let lists = RELEASES.map(|release| fs::read_to_string(release.path("commands.txt")).unwrap());
    for line in lists.concat().lines() {
        let words = Vec::from_iter(line.split(' '));
        let (usage, choices) = words.split_at(words.len().min(2));
        // The arguments before `--help` are checked first, and an unknown one is an error.
        let output = scratch.run(&[usage, &["--help"]].concat());
        assert!(output.status == 0 || output.stderr.contains("a value is required"), "{line}");
        for choice in choices {
            scratch.run(&[usage, &[choice, "--help"]].concat()).exits(0);
        }
    }
    scratch.run(&["run", "--no-such-flag", "--help"]).exits(2).says("unexpected argument");
    scratch.run(&["run", "--due", "never", "--help"]).exits(2).says("invalid value");
}

#[test]
fn no_built_in_engine_takes_a_name_that_was_free() {
    let files = files_below(&repository("engines/prebuilt")).into_keys();
    let names = files.filter_map(|file| file.strip_suffix(".wasm").map(String::from));
    let unreserved = Vec::from_iter(names.filter(|name| !name.starts_with("cepbench-")));
    assert_eq!(unreserved, ["amedias", "columnar", "floor", "reference"]);
}
