//! One small result set, measured once, of which each test alters a copy.

use std::fs;
use std::sync::LazyLock;

use cepbench::internals::format::{PassKind, Round};
use cepbench::internals::record::{QueryRecord, ResultSet};
use sha2::{Digest, Sha256};

use crate::support::{Scratch, repository};

/// The places of the two right engines. A wrong one, one that declines and `floor` follow.
pub const REFERENCE: usize = 0;
pub const MISFIT: usize = 1;

/// Markup of every format, a formula, a direction override and characters that XML or LaTeX lack.
pub const HOSTILE: &str = "=</text></svg><img src=x id=pwn>\"'|\\input{x}%&$_\u{202e}\u{ffff}事";

static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    scratch
        .write("misfit.wasm", fs::read(repository("tests/engines/prebuilt/misfit.wasm")).unwrap());
    let command = "run cepben/filter --sweep queries=2,4 --set batches=120 --set batch_size=100 \
         --interval 1ms --pace-for 150ms --runs 3 --paced-runs 1 --no-fuel --out set \
         -e reference -e misfit.wasm -e misfit.wasm:drop=3 -e misfit.wasm:decline=true -e floor";
    scratch.run(&command.split_whitespace().collect::<Vec<_>>()).exits(1);
    let set = ResultSet::open(&scratch.path("set")).unwrap();
    let names = set.data_files().unwrap().into_iter().chain(["report.html".to_string()]);
    names.map(|name| (name.clone(), fs::read(set.folder().join(name)).unwrap())).collect()
});

/// As `run` left it, with its page.
pub fn copy(scratch: &Scratch, folder: &str) {
    for (name, bytes) in &*FILES {
        scratch.write(&format!("{folder}/{name}"), bytes);
    }
}

/// A copy whose hashes hold after the change, as a stranger's would.
pub fn altered(scratch: &Scratch, folder: &str, change: impl FnOnce(&mut ResultSet)) {
    copy(scratch, folder);
    let mut set = ResultSet::open(&scratch.path(folder)).unwrap();
    change(&mut set);
    set.save_manifest().unwrap();
    set.seal().unwrap();
}

pub fn change_rounds(set: &mut ResultSet, mut change: impl FnMut(&mut Round)) {
    for mut round in set.rounds.values().cloned().collect::<Vec<_>>() {
        change(&mut round);
        set.add_round(round).unwrap();
    }
}

/// Gives the two right engines these millions of events a second, round by round.
pub fn set_speeds(set: &mut ResultSet, reference: [f64; 3], misfit: [f64; 3]) {
    change_rounds(set, |round| {
        let speeds = if round.id.engine == REFERENCE { reference } else { misfit };
        let speed = speeds[round.id.round as usize];
        if let Some(run) = round.run_mut(PassKind::FlatOut) {
            run.engine_ns = (run.events as f64 * 1e3 / speed) as u64;
        }
    });
}

pub fn store_queries(set: &mut ResultSet, scenario: usize, queries: &[QueryRecord]) {
    let json = serde_json::to_vec(queries).unwrap();
    let hash = hex::encode(Sha256::digest(&json));
    set.write(&format!("queries/{hash}.json"), &json).unwrap();
    set.manifest.scenarios[scenario].queries_sha256 = hash;
}

/// Puts [`HOSTILE`] wherever a user or an engine chooses the text.
pub fn make_hostile(set: &mut ResultSet) {
    let hostile = || HOSTILE.to_string();
    for place in 0..set.manifest.scenarios.len() {
        let mut queries = set.queries(&set.manifest.scenarios[place]).unwrap();
        queries.iter_mut().for_each(|query| (query.name, query.text) = (hostile(), hostile()));
        store_queries(set, place, &queries);
        let scenario = &mut set.manifest.scenarios[place];
        (scenario.workload, scenario.description) = (hostile(), HOSTILE.repeat(40));
        scenario.swept = [(hostile(), format!("[{place}{}", "w".repeat(300)))].into();
    }
    for (place, engine) in set.manifest.engines.iter_mut().enumerate() {
        let description = &mut engine.loaded.description;
        engine.label = format!("{HOSTILE}{place}");
        (description.name, description.version, description.summary) =
            (hostile(), hostile(), hostile());
    }
    (set.manifest.machine.processor, set.manifest.created) = (hostile(), hostile());
    change_rounds(set, |round| {
        round.machine.processor = hostile();
        round
            .run_mut(PassKind::FlatOut)
            .into_iter()
            .for_each(|run| run.counters = vec![(hostile(), 7)]);
        for fault in round.passes.iter_mut().filter_map(|pass| pass.outcome.fault_mut()) {
            fault.failure.reason = hostile();
        }
    });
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
