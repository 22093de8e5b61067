//! The workloads under `tests/frozen`, which every release must read as the one that wrote them did.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use cepbench::internals::model::floats_agree;
use cepbench::internals::workload::{Pace, Tempo, Workload, built_ins, select, vocabulary};
use sha2::{Digest, Sha256};
use toml::Value;

use crate::support::{Scratch, Summary, repository};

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

    fn expected(&self, extension: &str) -> String {
        let name = Path::new(self.path.file_name().unwrap()).with_extension(extension);
        fs::read_to_string(self.path.with_file_name("expected").join(name)).unwrap()
    }
}

#[test]
fn each_gives_its_stored_events() {
    for frozen in Frozen::workloads() {
        let printed = Scratch::new().run(&["events", frozen.arg()]).exits(0).stdout;
        assert_eq!(printed, frozen.expected("csv"), "{}", frozen.arg());
    }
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
            let output =
                Scratch::new().run(&[&["results", frozen.arg()], engine].concat()).exits(0);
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

/// Each workload of a suite, with its sweep and its settings at the first value of each.
fn unfolded(suite: &Frozen) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for selection in select(suite.arg()).unwrap() {
        let mut definition = selection.definition;
        writeln!(text, "== {}", definition.name)?;
        for (param, values) in selection.sweep {
            writeln!(text, "sweep {param} = {}", values.join(", "))?;
            definition.set.insert(param, values[0].clone());
        }
        text += &settings(&Workload::load(&definition).unwrap())?;
    }
    Ok(text.replace(suite.path.parent().unwrap().to_str().unwrap(), "."))
}

#[test]
fn each_has_its_stored_settings() {
    for frozen in Frozen::all() {
        let found = match frozen.is_suite() {
            true => unfolded(&frozen),
            false => {
                settings(&Workload::load(&select(frozen.arg()).unwrap()[0].definition).unwrap())
            }
        };
        assert_eq!(found.unwrap(), frozen.expected("txt"), "{}", frozen.arg());
    }
}

#[test]
fn the_suite_runs() {
    let (scratch, suite) = (Scratch::new(), repository(FOLDER).join("suite.toml"));
    let cheap = ["-e", "reference", "--runs", "1", "--no-pace", "--no-fuel", "--out", "out"];
    scratch.run(&[&["run", suite.to_str().unwrap()], &cheap[..]].concat()).exits(0);
    let Summary(rows) = Summary::of(&scratch, "out");
    let cells = rows.iter().filter(|row| row.metric == "throughput");
    assert_eq!(Vec::from_iter(cells.map(|row| &row.status)), ["ok"; 7]);
}

/// Results that name a built-in workload are compared across releases, so it may never change.
#[test]
fn the_built_in_workloads_keep_their_events_and_queries() {
    let stored = fs::read_to_string(repository(FOLDER).join("expected/built-in.txt")).unwrap();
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

/// The keys and words that files use, each under its name in [`vocabulary`].
#[derive(Default)]
struct Used(BTreeSet<(String, String)>);

impl Used {
    fn add(&mut self, place: &str, word: &str) {
        self.0.insert((place.to_string(), word.to_lowercase()));
    }

    /// Adds a value that stands for tables of this kind.
    fn tables(&mut self, kind: &str, value: &Value) {
        for item in value.as_array().into_iter().flatten() {
            self.tables(kind, item);
        }
        for (key, value) in value.as_table().into_iter().flatten() {
            self.add(kind, key);
            self.add(&format!("{kind}.{key}"), value.as_str().unwrap_or_default());
            match (kind, key.as_str()) {
                ("workload", "stream") => {
                    let streams = value.as_table().unwrap().values();
                    for ty in streams.flat_map(|stream| stream.as_table().unwrap().values()) {
                        self.add("workload.stream", ty.as_str().unwrap());
                    }
                }
                ("workload", "source" | "query" | "pace") | ("suite", "entry") => {
                    self.tables(key, value)
                }
                // Nearly all of a phase's keys are a source's.
                ("source", "phase") => {
                    ["phase", "source"].into_iter().for_each(|kind| self.tables(kind, value))
                }
                ("source", "fields") | ("generator", _) => self.tables("generator", value),
                ("source", "csv") => {
                    let text = value.as_str().unwrap();
                    text.split(['|', '\n']).for_each(|cell| self.add("cell", cell));
                    text.split_whitespace().for_each(|word| self.add("zone", word));
                }
                _ => {}
            }
        }
    }

    fn templates(&mut self, text: &str) {
        let expressions = text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
        for word in expressions.flat_map(|each| each.split(|c: char| !c.is_alphabetic())) {
            self.add("template", word);
        }
    }
}

#[test]
fn between_them_they_use_every_key_and_word_that_the_readers_know() {
    let mut used = Used::default();
    for frozen in Frozen::all() {
        let root = Value::Table(frozen.text.parse().unwrap());
        used.tables(if frozen.is_suite() { "suite" } else { "workload" }, &root);
        used.templates(&frozen.text);
    }
    let known = vocabulary().into_iter().flat_map(|(place, words)| {
        words.into_iter().map(move |word| (place.to_string(), word.to_lowercase()))
    });
    let unused = Vec::from_iter(known.filter(|each| !used.0.contains(each)));
    assert_eq!(unused, [], "use these in a new frozen workload");
}

#[test]
fn the_manual_names_every_key() {
    let pages = ["workloads", "event-files", "generator", "suites", "method"];
    let manual =
        pages.map(|page| fs::read_to_string(repository(&format!("docs/{page}.md"))).unwrap());
    let manual = manual.concat().to_lowercase();
    let code = manual.split('`').skip(1).step_by(2);
    let words: BTreeSet<&str> =
        code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let keys = vocabulary().into_iter().filter(|(place, _)| !["cell", "zone"].contains(place));
    let keys = keys.flat_map(|(_, keys)| keys).filter(|key| key.contains(char::is_alphabetic));
    assert_eq!(Vec::from_iter(keys.filter(|key| !words.contains(key))), [""; 0]);
}
