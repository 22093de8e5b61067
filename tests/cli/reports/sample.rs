//! One small result set, measured once, of which each test alters a copy.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use base64::Engine as _;
use hdrhistogram::serialization::{Serializer, V2DeflateSerializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Scratch, repository};

/// The places of the two right engines. A wrong one, one that declines and `floor` follow.
pub const REFERENCE: usize = 0;
pub const MISFIT: usize = 1;

/// Markup of every format, a formula, a direction override and characters that XML or LaTeX lack.
pub const HOSTILE: &str = "=</text></svg><img src=x id=pwn>\"'|\\input{x}%&$_\u{202e}\u{ffff}事";

static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let scratch = with_misfit();
    let command = "run cepben/filter --sweep queries=2,4 --set batches=120 --set batch_size=100 \
         --interval 1ms --pace-for 150ms --runs 3 --paced-runs 1 --no-fuel --out set \
         -e reference -e misfit.wasm -e misfit.wasm:drop=3 -e misfit.wasm:decline=true -e floor";
    scratch.run(&command.split_whitespace().collect::<Vec<_>>()).exits(1);
    let set = Set::open(scratch.path("set"));
    let names = set.data_files().into_iter().chain(["SHA256SUMS", "report.html"].map(String::from));
    names.map(|name| (name.clone(), fs::read(set.folder.join(name)).unwrap())).collect()
});

pub fn with_misfit() -> Scratch {
    let scratch = Scratch::new();
    let misfit = fs::read(repository("tests/engines/prebuilt/misfit.wasm")).unwrap();
    scratch.write("misfit.wasm", misfit);
    scratch
}

/// As `run` left it, with its page.
pub fn copy(scratch: &Scratch, folder: &str) {
    for (name, bytes) in &*FILES {
        scratch.write(&format!("{folder}/{name}"), bytes);
    }
}

/// A copy whose hashes hold after the change, as a stranger's would.
pub fn altered(scratch: &Scratch, folder: &str, change: impl FnOnce(&mut Set)) {
    copy(scratch, folder);
    alter(scratch, folder, change);
}

/// Changes any result set, and writes its hashes anew.
pub fn alter(scratch: &Scratch, folder: &str, change: impl FnOnce(&mut Set)) {
    let mut set = Set::open(scratch.path(folder));
    change(&mut set);
    set.save();
}

/// A result set as the JSON in its files.
pub struct Set {
    pub folder: PathBuf,
    pub manifest: Value,
    pub rounds: Vec<Round>,
}

#[derive(Clone)]
pub struct Round {
    pub json: Value,
    /// The paced run's histogram log.
    pub log: Option<String>,
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

impl Set {
    fn open(folder: PathBuf) -> Set {
        let read = |path: &PathBuf| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let paths = fs::read_dir(folder.join("runs")).unwrap().map(|entry| entry.unwrap().path());
        let mut paths: Vec<PathBuf> = paths.filter(|p| p.extension().unwrap() == "json").collect();
        paths.sort();
        let log = |path: &PathBuf| fs::read_to_string(path.with_extension("hlog")).ok();
        let rounds = paths.iter().map(|path| Round { json: read(path), log: log(path) }).collect();
        Set { manifest: read(&folder.join("manifest.json")), rounds, folder }
    }

    fn save(&self) {
        let write = |name: &str, text: &str| fs::write(self.folder.join(name), text).unwrap();
        write("manifest.json", &self.manifest.to_string());
        fs::remove_dir_all(self.folder.join("runs")).unwrap();
        fs::create_dir(self.folder.join("runs")).unwrap();
        for round in &self.rounds {
            let (scenario, engine, number) = round.id();
            let stem = format!("runs/s{scenario}-e{engine}-r{number}");
            write(&format!("{stem}.json"), &round.json.to_string());
            if let Some(log) = &round.log {
                write(&format!("{stem}.hlog"), log);
            }
        }
        let hash = |name: &String| sha256(&fs::read(self.folder.join(name)).unwrap());
        let lines = self.data_files().into_iter().map(|name| format!("{}  {name}\n", hash(&name)));
        write("SHA256SUMS", &lines.collect::<String>());
    }

    fn data_files(&self) -> Vec<String> {
        let mut names = vec!["manifest.json".to_string()];
        for inner in ["engines", "workloads", "queries", "inputs", "runs"] {
            for entry in fs::read_dir(self.folder.join(inner)).into_iter().flatten() {
                names.push(format!("{inner}/{}", entry.unwrap().file_name().display()));
            }
        }
        names
    }

    pub fn list(&mut self, name: &str) -> &mut Vec<Value> {
        self.manifest[name].as_array_mut().unwrap()
    }

    pub fn change_rounds(&mut self, change: impl FnMut(&mut Round)) {
        self.rounds.iter_mut().for_each(change);
    }

    /// Gives the two right engines these millions of events a second, round by round.
    pub fn set_speeds(&mut self, reference: [f64; 3], misfit: [f64; 3]) {
        self.change_rounds(|round| {
            let (_, engine, number) = round.id();
            round.set_speed(if engine == REFERENCE { reference[number] } else { misfit[number] });
        });
    }

    pub fn set_memory(&mut self, reference_mib: u64, misfit_mib: u64) {
        self.change_rounds(|round| {
            let mib = if round.id().1 == REFERENCE { reference_mib } else { misfit_mib };
            if let Some(run) = round.run("flat_out") {
                run["memory_peak_bytes"] = json!(mib << 20);
            }
        });
    }

    /// Gives one cell this status, such as `wrong` or `unsupported`.
    pub fn fail(&mut self, scenario: usize, engine: usize, status: &str, reason: &str) {
        let round = self.rounds.iter_mut().rfind(|r| (r.id().0, r.id().1) == (scenario, engine));
        let fault = json!({ "status": status, "reason": reason });
        round.unwrap().passes().push(json!({ "kind": "fuel", "fault": fault }));
    }

    /// Adds a right engine that is a copy of `misfit`, with this speed. Returns its place.
    pub fn add_engine(&mut self, label: &str, speeds: [f64; 3]) -> usize {
        let mut engine = self.manifest["engines"][MISFIT].clone();
        (engine["label"], engine["options"]) = (json!(label), json!([[label, "true"]]));
        let place = self.list("engines").len();
        self.list("engines").push(engine);
        for mut round in self.rounds.clone().into_iter().filter(|round| round.id().1 == MISFIT) {
            round.json["engine"] = json!(place);
            round.set_speed(speeds[round.id().2]);
            self.rounds.push(round);
        }
        place
    }

    pub fn change_queries(&mut self, scenario: usize, change: impl FnMut(&mut Value)) {
        let hash = &mut self.manifest["scenarios"][scenario]["queries_sha256"];
        let path = |hash: &str| self.folder.join(format!("queries/{hash}.json"));
        let stored = fs::read(path(hash.as_str().unwrap())).unwrap();
        let mut queries: Vec<Value> = serde_json::from_slice(&stored).unwrap();
        queries.iter_mut().for_each(change);
        let json = serde_json::to_vec(&queries).unwrap();
        fs::write(path(&sha256(&json)), &json).unwrap();
        *hash = json!(sha256(&json));
    }

    /// Makes this a later set, in which `misfit` is a new build at 3M events/s and `reference` does 1.5M.
    pub fn make_next_version(&mut self) {
        self.manifest["created"] = json!("2999-01-01T00:00:00Z");
        let engine = &mut self.manifest["engines"][MISFIT];
        engine["sha256"] = json!("ab".repeat(32));
        engine["description"]["version"] = json!("7.0");
        self.set_speeds([1.5; 3], [3.0; 3]);
    }

    /// Puts [`HOSTILE`] wherever a user or an engine chooses the text.
    pub fn make_hostile(&mut self) {
        let hostile = || json!(HOSTILE);
        for place in 0..self.list("scenarios").len() {
            self.change_queries(place, |query| {
                (query["name"], query["text"]) = (hostile(), hostile())
            });
            let scenario = &mut self.manifest["scenarios"][place];
            scenario["workload"] = hostile();
            scenario["description"] = json!(HOSTILE.repeat(40));
            scenario["swept"] = json!({ HOSTILE: format!("[{place}{}", "w".repeat(300)) });
        }
        for (place, engine) in self.list("engines").iter_mut().enumerate() {
            engine["label"] = json!(format!("{HOSTILE}{place}"));
            for key in ["name", "version", "summary"] {
                engine["description"][key] = hostile();
            }
        }
        self.manifest["settings"]["baseline"] = json!(format!("{HOSTILE}{REFERENCE}"));
        self.manifest["machine"]["processor"] = hostile();
        self.manifest["created"] = hostile();
        self.change_rounds(|round| {
            round.json["machine"]["processor"] = hostile();
            if let Some(run) = round.run("flat_out") {
                run["counters"] = json!([[HOSTILE, 7]]);
            }
            for pass in round.passes().iter_mut().filter(|pass| pass["fault"].is_object()) {
                pass["fault"]["reason"] = hostile();
                let declined = json!({ "query": HOSTILE, "reason": HOSTILE });
                pass["fault"]["declined"] = json!([declined, declined]);
            }
        });
    }
}

impl Round {
    /// The places of its scenario and its engine, and its number.
    pub fn id(&self) -> (usize, usize, usize) {
        let place = |key: &str| self.json[key].as_u64().unwrap() as usize;
        (place("scenario"), place("engine"), place("round"))
    }

    pub fn passes(&mut self) -> &mut Vec<Value> {
        self.json["passes"].as_array_mut().unwrap()
    }

    /// The run of the pass of this kind: `flat_out`, `paced` or `fuel`.
    pub fn run(&mut self, kind: &str) -> Option<&mut Value> {
        let pass = self.passes().iter_mut().find(|pass| pass["kind"] == kind)?;
        pass.get_mut("run").filter(|run| run.is_object())
    }

    pub fn drop_pass(&mut self, kind: &str) {
        self.passes().retain(|pass| pass["kind"] != kind);
        if kind == "paced" {
            self.log = None;
        }
    }

    /// In millions of events a second.
    pub fn set_speed(&mut self, speed: f64) {
        if let Some(run) = self.run("flat_out") {
            run["engine_ns"] = json!((run["events"].as_f64().unwrap() * 1e3 / speed) as u64);
        }
    }
}

/// A histogram log with each of these response times so many times.
pub fn log_of_responses(counts: impl IntoIterator<Item = (u64, u64)>) -> String {
    let mut histogram = hdrhistogram::Histogram::<u64>::new(3).unwrap();
    for (ns, count) in counts {
        histogram.record_n(ns, count).unwrap();
    }
    let mut bytes = Vec::new();
    V2DeflateSerializer::new().serialize(&histogram, &mut bytes).unwrap();
    let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
    format!("Tag=response,0.000,1.000,1.000,{encoded}\n")
}

/// The names and texts of the files in a folder that end so.
pub fn files(scratch: &Scratch, folder: &str, ending: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(scratch.path(folder)).unwrap();
    let names = entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()));
    let mut names: Vec<String> = names.filter(|name| name.ends_with(ending)).collect();
    assert!(!names.is_empty(), "no {ending} in {folder}");
    names.sort();
    names.into_iter().map(|name| (name.clone(), scratch.read(&name))).collect()
}

/// What a reader sees of some HTML, with single spaces between its pieces.
pub fn visible(html: &str) -> String {
    let body = html.split_once("</style>").map_or(html, |(_, body)| body);
    let body = body.split_once("<script").map_or(body, |(body, _)| body);
    let pieces = body.split('<').filter_map(|piece| Some(piece.split_once('>')?.1));
    let text = pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let entities =
        [("&#x2f;", "/"), ("&#x27;", "'"), ("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">")];
    entities.iter().fold(text, |text, (entity, plain)| text.replace(entity, plain))
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
