//! The workloads under `tests/frozen`, which every release must read as the one that wrote them did.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cepbench::floats_agree;

use crate::support::{Output, Scratch, Summary, repository};

const FOLDER: &str = "tests/frozen/0.1/workloads";

/// A frozen workload or suite.
struct Frozen {
    path: PathBuf,
    text: String,
}

impl Frozen {
    /// Those of every release.
    fn all() -> Vec<Frozen> {
        let paths = |folder: PathBuf| {
            fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
        };
        let releases = paths(repository("tests/frozen"));
        let files: BTreeSet<_> =
            releases.flat_map(|release| paths(release.join("workloads"))).collect();
        let tomls =
            files.into_iter().filter(|path| path.extension().is_some_and(|it| it == "toml"));
        tomls.map(|path| Frozen { text: fs::read_to_string(&path).unwrap(), path }).collect()
    }

    fn workloads() -> Vec<Frozen> {
        let workloads = Vec::from_iter(Frozen::all().into_iter().filter(|it| !it.is_suite()));
        assert!(workloads.len() >= 7);
        workloads
    }

    fn is_suite(&self) -> bool {
        self.text.contains("[[entry]]")
    }

    fn arg(&self) -> &str {
        self.path.to_str().unwrap()
    }

    fn run(&self, command: &str, options: &[&str]) -> Output {
        let name = self.path.file_name().unwrap().to_str().unwrap();
        upgraded(self.path.parent().unwrap()).run(&[&[command, name], options].concat()).exits(0)
    }

    fn expected(&self, extension: &str) -> String {
        let name = Path::new(self.path.file_name().unwrap()).with_extension(extension);
        fs::read_to_string(self.path.with_file_name("expected").join(name)).unwrap()
    }
}

/// A copy of a folder's workloads, after the one step of upgrading: release 0.1 guessed the encoding
/// of one file.
fn upgraded(folder: &Path) -> Scratch {
    let scratch = Scratch::new();
    let guessed = "file = \"data/western.csv\"";
    for path in glob::glob(folder.join("**/*.toml").to_str().unwrap()).unwrap().flatten() {
        let text = fs::read_to_string(&path).unwrap();
        let text = text.replace(guessed, &format!("{guessed}\nencoding = 'windows-1252'"));
        scratch.write(path.strip_prefix(folder).unwrap().to_str().unwrap(), text);
    }
    std::os::unix::fs::symlink(folder.join("data"), scratch.path("data")).unwrap();
    scratch
}

#[test]
fn each_gives_its_stored_events() {
    for frozen in Frozen::workloads() {
        let printed = frozen.run("events", &[]).stdout;
        assert_eq!(printed, frozen.expected("csv"), "{}", frozen.arg());
    }
}

#[test]
fn a_file_whose_encoding_was_guessed_names_the_line_and_the_key() {
    let workload = repository(FOLDER).join("files.toml");
    let output = Scratch::new().run(&["events", workload.to_str().unwrap()]);
    output.exits(2).says("western.csv, line 2").says("`encoding`").says("windows-1252");
}

/// Whether two results are the same, but for the tolerance of floats.
fn agree(a: &serde_json::Value, b: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Number, Object};
    match (a, b) {
        (Number(a), Number(b)) if a.is_f64() && b.is_f64() => {
            floats_agree(a.as_f64().unwrap(), b.as_f64().unwrap())
        }
        (Array(a), Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
        (Object(a), Object(b)) => a.iter().all(|(key, a)| b.get(key).is_some_and(|b| agree(a, b))),
        _ => a == b,
    }
}

#[test]
fn each_gives_its_stored_results_from_the_oracle_and_from_the_reference_engine() {
    let parse = |text: &str| -> Vec<serde_json::Value> {
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    for frozen in Frozen::workloads() {
        for engine in [&[][..], &["-e", "reference"]] {
            let output = frozen.run("results", engine);
            let mut found = parse(&output.stdout);
            assert!(!found.is_empty());
            for due in parse(&frozen.expected("jsonl")) {
                let place = found.iter().position(|each| agree(&due, each));
                found.swap_remove(place.unwrap_or_else(|| panic!("{engine:?} lacks {due}")));
            }
            assert!(found.is_empty(), "{} {engine:?} also gives {found:?}", frozen.arg());
        }
    }
}

#[test]
fn the_suite_runs() {
    let scratch = upgraded(&repository(FOLDER));
    let cheap = ["-e", "reference", "--runs", "1", "--no-pace", "--no-fuel", "--out", "out"];
    scratch.run(&[&["run", "suite.toml"], &cheap[..]].concat()).exits(0);
    let Summary(rows) = Summary::of(&scratch, "out");
    let cells = rows.iter().filter(|row| row.metric == "throughput");
    assert_eq!(Vec::from_iter(cells.map(|row| &row.status)), ["ok"; 7]);
}
