mod folders;
mod format_1;
mod hostile;
mod inputs;

use std::collections::BTreeMap;
use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use super::{cepbench, ticks};
use crate::support::{Scratch, Summary, files_below, repository};

const RUN: &str =
    "run w.toml -e reference -e misfit.wasm --sweep least=0,500 --runs 3 --paced-runs 1";

/// A scratch folder whose `set` is a copy of one that release 0.1 wrote.
fn frozen_set(name: &str) -> Scratch {
    let scratch = Scratch::new();
    for (file, bytes) in files_below(&repository("tests/frozen/0.1/results").join(name)) {
        scratch.write(&format!("set/{file}"), bytes);
    }
    scratch
}

/// All in a summary that does not depend on the machine.
fn exact_rows(scratch: &Scratch, folder: &str) -> Vec<String> {
    let rows = Summary::of(scratch, folder).0.into_iter();
    let exact =
        rows.filter(|row| ["results", "fuel_per_event", "memory_peak"].contains(&&*row.metric));
    exact.map(|row| format!("{row:?}")).collect()
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Writes the checksums of the folder `set` to match its files, as a stranger could.
fn reseal(scratch: &Scratch) {
    let mut sums = String::new();
    for line in scratch.read("set/SHA256SUMS").lines() {
        let (_, name) = line.split_once("  ").unwrap();
        let hash = sha256(fs::read(scratch.path("set").join(name)).unwrap());
        sums += &format!("{hash}  {name}\n");
    }
    scratch.write("set/SHA256SUMS", sums);
}

fn forge(scratch: &Scratch, change: impl Fn(String) -> String) {
    scratch.write("set/manifest.json", change(scratch.read("set/manifest.json")));
    reseal(scratch);
}

/// Starts a command line, and does not wait for it.
fn start(scratch: &Scratch, line: &str) -> Child {
    let mut command = scratch.command(&Vec::from_iter(line.split_whitespace()));
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Returns when the condition holds or the process has ended.
fn wait_for(process: &mut Child, condition: impl Fn() -> bool) {
    while !condition() && process.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_set_names_no_path_and_reproduces_elsewhere_once_its_sources_are_gone() {
    let scratch = ticks();
    let home = scratch.path("").to_str().unwrap().trim_end_matches('/').to_string();
    scratch
        .write("w.toml", scratch.read("w.toml").replace("ticks.csv", &format!("{home}/ticks.csv")));
    let (workload, engine) = (format!("{home}/w.toml"), format!("{home}/misfit.wasm"));
    scratch
        .run(&[
            "run",
            &workload,
            "-e",
            &engine,
            "-e",
            "floor",
            "--runs",
            "1",
            "--out",
            &format!("{home}/set"),
        ])
        .exits(0);

    let elsewhere = Scratch::new();
    for (name, bytes) in files_below(&scratch.path("set")) {
        assert!(!String::from_utf8_lossy(&bytes).contains(&home), "{name}");
        elsewhere.write(&format!("copy/{name}"), bytes);
    }
    drop(scratch);
    let before = files_below(&elsewhere.path("copy"));
    cepbench(&elsewhere, "reproduce copy --out again")
        .exits(0)
        .prints("Reproduced")
        .prints("events/s then");
    assert_eq!(exact_rows(&elsewhere, "copy"), exact_rows(&elsewhere, "again"));
    assert!(before == files_below(&elsewhere.path("copy")));
}

#[test]
fn a_changed_missing_or_added_file_is_named() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e reference --runs 1 --out set").exits(0);
    let listed: Vec<String> =
        scratch.read("set/SHA256SUMS").lines().map(|line| format!("set/{}", &line[66..])).collect();
    assert_eq!(listed.len(), 7, "{listed:?}");
    for name in &listed {
        let bytes = fs::read(scratch.path(name)).unwrap();
        let mut changed = bytes.clone();
        changed[bytes.len() / 2] ^= 1;
        scratch.write(name, changed);
        cepbench(&scratch, "reproduce set --out again").exits(2).says(name).says("has changed");
        scratch.write(name, bytes);
    }
    scratch.write("set/runs/s0-e0-r1.json", "{}");
    cepbench(&scratch, "report set").exits(2).says("s0-e0-r1.json").says("does not list it");
    fs::remove_file(scratch.path("set/runs/s0-e0-r1.json")).unwrap();
    fs::remove_file(scratch.path("set/runs/s0-e0-r0.json")).unwrap();
    cepbench(&scratch, "reproduce set --out again")
        .exits(2)
        .says("`runs/s0-e0-r0.json` is missing");
    assert!(!scratch.path("again").exists());
}

#[test]
fn a_forged_figure_does_not_reproduce() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e reference --runs 1 --no-pace --out set").exits(0);
    let mut round: serde_json::Value =
        serde_json::from_str(&scratch.read("set/runs/s0-e0-r0.json")).unwrap();
    round["passes"][1]["run"]["fuel"] = 7.into();
    round["answer_sha256"] = "0".into();
    scratch.write("set/runs/s0-e0-r0.json", round.to_string());
    forge(&scratch, |manifest| manifest);
    let output = cepbench(&scratch, "reproduce set --out again").exits(1);
    output.prints("the fuel was recorded as 7").prints("the hash of the answer was recorded as 0");
}

/// Gives each of an engine's three runs this time, and this kind of processor if one is named.
fn forge_times(scratch: &Scratch, engine: usize, engine_ns: u64, processor: Option<&str>) {
    for round in 0..3 {
        let name = format!("set/runs/s0-e{engine}-r{round}.json");
        let mut json: serde_json::Value = serde_json::from_str(&scratch.read(&name)).unwrap();
        json["passes"][0]["run"]["engine_ns"] = engine_ns.into();
        if let Some(processor) = processor {
            json["machine"]["processor"] = processor.into();
        }
        scratch.write(&name, json.to_string());
    }
    reseal(scratch);
}

#[test]
fn a_faster_harness_still_reproduces_a_set_with_a_baseline() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e floor --runs 3 --no-pace --no-fuel --out set").exits(0);
    forge_times(&scratch, 0, 10_000_000_000, None);
    cepbench(&scratch, "reproduce set --out again").exits(0).prints("Reproduced");
}

#[test]
fn forged_times_do_not_reproduce() {
    // Both engines sleep in their one batch, so that their times are steady on a busy machine.
    let scratch = ticks();
    let line = "run w.toml -e misfit.wasm:sleep_us=100000 -e misfit.wasm:sleep_us=300000 \
                --set batch_size=1000 --runs 3 --no-pace --no-fuel --out set";
    cepbench(&scratch, line).exits(0);

    forge_times(&scratch, 0, 10_000_000, None);
    cepbench(&scratch, "reproduce set --out alike")
        .exits(1)
        .prints("sleep_us=100000 on w: throughput was recorded")
        .prints("times higher than it is on this like machine");

    forge_times(&scratch, 0, 1_000_000, Some("another"));
    forge_times(&scratch, 1, 3_000_000, Some("another"));
    cepbench(&scratch, "reproduce set --out faster").exits(0);
    forge_times(&scratch, 1, 300_000, Some("another"));
    cepbench(&scratch, "reproduce set --out reversed")
        .exits(1)
        .prints("surely worse than that of misfit:sleep_us=300000, but is surely better");
}

#[test]
fn a_strangers_set_reaches_no_file_outside_itself() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e reference --runs 1 --no-pace --out set").exits(0);
    let honest = scratch.read("set/manifest.json");
    let input = files_below(&scratch.path("set/inputs")).into_keys().next().unwrap();

    // The workload still names ticks.csv, which is there in the current folder.
    let mut manifest: serde_json::Value = serde_json::from_str(&honest).unwrap();
    manifest["scenarios"][0]["events"] = "workload".into();
    manifest["scenarios"][0]["inputs"] = serde_json::json!([]);
    forge(&scratch, |_| manifest.to_string());
    cepbench(&scratch, "reproduce set --out again").exits(2).says("ticks.csv is not among");
    forge(&scratch, |_| honest.replace(input.trim_end_matches(".parquet"), "../../ticks.csv"));
    cepbench(&scratch, "reproduce set --out again").exits(2).says("not a SHA-256 hash");
    forge(&scratch, |_| honest.replace("\"is_sandboxed\": true", "\"is_sandboxed\": false"));
    cepbench(&scratch, "reproduce set --out again")
        .exits(2)
        .says("name them with -e NAME or -e exec:PROGRAM");
    forge(&scratch, |_| honest.replace("\"format\": 2", "\"format\": 999"));
    cepbench(&scratch, "reproduce set --out again").exits(2).says("upgrade");

    forge(&scratch, |_| honest.clone());
    let stored = scratch.path("set/inputs").join(input);
    fs::remove_file(&stored).unwrap();
    std::os::unix::fs::symlink(scratch.path("ticks.csv"), stored).unwrap();
    cepbench(&scratch, "reproduce set --out again").exits(2).says("never links");
}

#[test]
fn a_big_input_is_left_out_by_hash_and_asked_for() {
    let scratch = ticks();
    cepbench(
        &scratch,
        "run w.toml -e reference --runs 1 --no-pace --store-inputs-up-to 1k --out set",
    )
    .exits(0);
    assert!(!scratch.path("set/inputs").exists());
    cepbench(&scratch, "reproduce set --out again").exits(2).says("--input FILE");
    cepbench(&scratch, "reproduce set --input w.toml --out again")
        .exits(2)
        .says("none of the inputs");
    cepbench(&scratch, "reproduce set --input ticks.csv --out again").exits(0);
}

#[test]
fn a_set_is_never_overwritten_or_resumed_by_another_command() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e reference --runs 1 --no-pace --out set").exits(0);
    let before = files_below(&scratch.path("set"));
    cepbench(&scratch, "run w.toml -e reference --out set").exits(2).says("never overwritten");
    cepbench(&scratch, "reproduce set --out set").exits(2).says("never overwritten");
    cepbench(&scratch, "run w.toml -e floor --runs 1 --no-pace --out set --resume")
        .exits(2)
        .says("the engines differ");
    cepbench(&scratch, "run --resume --out set --runs 20")
        .exits(2)
        .says("begun by another command");
    assert!(before == files_below(&scratch.path("set")));
}

#[test]
fn a_search_is_judged_anew_when_reproduced_and_cannot_be_resumed() {
    let scratch = ticks();
    let line = "capacity w.toml -e reference --vary queries --slo response_max<1h --rate 10 --pace-for 1s --min-batches 2 --runs 1 --out set";
    cepbench(&scratch, line).exits(0);
    forge(&scratch, |manifest| manifest.replace("response_max<1h", "response_max<1ns"));
    cepbench(&scratch, "reproduce set --out again").exits(0);
    assert!(scratch.read("again/manifest.json").contains("breaks response_max<1ns"));
    fs::remove_file(scratch.path("set/SHA256SUMS")).unwrap();
    cepbench(&scratch, "run --resume --out set").exits(2).says("run `capacity` again");
}

#[test]
fn a_run_killed_at_random_points_and_resumed_loses_no_finished_round() {
    let scratch = ticks();
    cepbench(&scratch, &format!("{RUN} --out whole")).exits(0);
    let resume = format!("{RUN} --out set --resume");
    let rounds = || {
        let mut all = files_below(&scratch.path("set/runs"));
        all.retain(|name, _| name.ends_with(".json"));
        all
    };
    let has_file = |folder: &str, count| {
        fs::read_dir(scratch.path(folder)).is_ok_and(|all| all.count() >= count)
    };
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let mut finished = BTreeMap::new();
    for (folder, count) in
        [("set", 1), ("set/runs", 1), ("set/runs", 5), ("set/runs", 9), ("set/runs", 12)]
    {
        let mut child = start(&scratch, &resume);
        wait_for(&mut child, || has_file(folder, count));
        std::thread::sleep(Duration::from_micros(random.random_range(0..20_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(finished.iter().all(|(name, bytes)| rounds().get(name) == Some(bytes)));
        finished = rounds();
    }
    assert!(!finished.is_empty());
    cepbench(&scratch, "run --resume --out set").exits(0);
    assert!(finished.iter().all(|(name, bytes)| rounds().get(name) == Some(bytes)));
    assert_eq!((rounds().len(), exact_rows(&scratch, "set")), (12, exact_rows(&scratch, "whole")));
}

#[test]
fn a_write_that_fails_leaves_a_set_that_can_be_resumed() {
    let scratch = ticks();
    cepbench(&scratch, &format!("{RUN} --out set")).exits(0);
    let whole = exact_rows(&scratch, "set");
    for name in ["SHA256SUMS", "runs/s1-e0-r0.json"] {
        fs::remove_file(scratch.path("set").join(name)).unwrap();
    }
    // Files are cut off at 512 bytes, as by a disk that fills up during a write.
    scratch
        .run_limited("trap '' XFSZ; ulimit -f 1", "run --resume --out set")
        .exits(2)
        .says("cannot write");
    cepbench(&scratch, "report set").exits(0).says("1 planned rounds are missing");
    cepbench(&scratch, "run --resume --out set").exits(0);
    assert_eq!(exact_rows(&scratch, "set"), whole);
}

#[test]
fn merged_shards_give_the_same_cells_answers_and_fuel_as_one_run() {
    let scratch = ticks();
    cepbench(&scratch, &format!("{RUN} --out whole")).exits(0);
    for index in 0..4 {
        cepbench(&scratch, &format!("{RUN} --shard {index}/4 --out s{index}")).exits(0);
        let names = files_below(&scratch.path(&format!("s{index}/runs")));
        let rivals = |engine: &str| {
            names
                .keys()
                .filter(|name| name.contains(engine))
                .map(|name| name.replace(engine, ""))
                .collect::<Vec<_>>()
        };
        assert_eq!(rivals("-e0-"), rivals("-e1-"));
    }
    cepbench(&scratch, "merge s0 s1 s3 --out set").exits(2).says("shard 2/4 is missing");
    cepbench(&scratch, "merge s0 s1 s2 s3 s1 --out set").exits(2).says("overlap");
    cepbench(&scratch, "merge s0 whole --out set").exits(2).says("not a shard");
    cepbench(&scratch, &format!("{RUN} --set events=9 --shard 2/4 --out other")).exits(0);
    cepbench(&scratch, "merge s0 s1 other s3 --out set").exits(2).says("do not match");

    cepbench(&scratch, "merge s3 s2 s1 s0 --out set").exits(0);
    assert_eq!(exact_rows(&scratch, "set"), exact_rows(&scratch, "whole"));
    let answers = |set: &str| {
        let rounds = files_below(&scratch.path(set).join("runs"))
            .into_iter()
            .filter(|(name, _)| name.ends_with(".json"));
        let answer = |json: &[u8]| {
            serde_json::from_slice::<serde_json::Value>(json).unwrap()["answer_sha256"].clone()
        };
        rounds.map(|(name, json)| (name, answer(&json))).collect::<Vec<_>>()
    };
    assert_eq!(answers("set"), answers("whole"));
}

#[test]
fn across_machines_only_ratios_are_pooled() {
    let scratch = ticks();
    cepbench(
        &scratch,
        "run w.toml -e reference -e misfit.wasm --runs 3 --no-pace --no-fuel --out set",
    )
    .exits(0);
    fs::remove_file(scratch.path("set/SHA256SUMS")).unwrap();
    // The second engine always takes twice as long, and the last round's machine is ten times slower.
    for (engine, round) in
        [0, 1].into_iter().flat_map(|engine| [0, 1, 2].map(|round| (engine, round)))
    {
        let name = format!("set/runs/s0-e{engine}-r{round}.json");
        let mut json: serde_json::Value = serde_json::from_str(&scratch.read(&name)).unwrap();
        json["passes"][0]["run"]["engine_ns"] =
            ((1 + engine) * if round == 2 { 10_000_000 } else { 1_000_000 }).into();
        if round == 2 {
            json["machine"]["processor"] = "another".into();
        }
        scratch.write(&name, json.to_string());
    }
    cepbench(&scratch, "report set")
        .exits(0)
        .prints("0.500x (0.500 to 0.500)")
        .says("different kinds of machine");
    assert_eq!(Summary::of(&scratch, "set").value("reference", "throughput"), 1e6);
}

#[test]
#[cfg(target_os = "linux")]
fn the_cores_recorded_are_those_that_the_process_may_use() {
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

    let scratch = ticks();
    let on_one_core = || {
        let mut cores = CpuSet::new();
        cores.set(sched_getcpu());
        sched_setaffinity(None, &cores).unwrap();
        cepbench(&scratch, "run w.toml -e floor --runs 1 --no-pace --no-fuel --out set").exits(0);
    };
    // A child has the affinity of the thread that starts it.
    std::thread::scope(|scope| scope.spawn(on_one_core).join().unwrap());
    for name in ["set/manifest.json", "set/runs/s0-e0-r0.json"] {
        let json: serde_json::Value = serde_json::from_str(&scratch.read(name)).unwrap();
        assert_eq!(json["machine"]["cores"], 1, "{name}");
    }
}
