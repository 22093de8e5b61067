//! Checkpoints, crashes and recovery.

mod programs;
mod sets;

use std::fs;

use super::{cepbench, first_round, ticks};
use crate::support::{Scratch, Summary, repository};

const ONE_RUN: &str = "--runs 1 --no-pace --no-fuel --out set";

/// The ticks, with a window of `size` events that slides, and a query that comes and goes.
fn windows() -> Scratch {
    let scratch = ticks();
    let queries = "[[query]]\nname = 'sums'\n\
                   text = 'SELECT sum(n) FROM Tick WINDOW SLIDING {{ size }} EVENTS'\n\
                   [[query]]\nname = 'brief'\nstart = '150ms'\nstop = '600ms'\n\
                   text = 'SELECT max(x) FROM Tick WINDOW HOPPING 90ms EVERY 30ms'\n";
    scratch.write(
        "w.toml",
        scratch.read("w.toml").replace("[params]", "[params]\nsize = 50") + queries,
    );
    scratch
}

/// A metric's value in each scenario.
fn values(summary: &Summary, engine: &str, metric: &str) -> Vec<f64> {
    let rows = summary.0.iter().filter(|row| row.engine.ends_with(engine) && row.metric == metric);
    rows.map(|row| row.value.unwrap()).collect()
}

/// What the first round's pass of this kind says of recovery.
fn stored(scratch: &Scratch, kind: &str) -> serde_json::Value {
    let round = first_round(scratch);
    let pass = round["passes"].as_array().unwrap().iter().find(|pass| pass["kind"] == kind);
    pass.unwrap()["run"]["recovery"].clone()
}

/// For each crash, the events that had been delivered, and those that were replayed.
fn replays(scratch: &Scratch) -> Vec<(u64, u64)> {
    let numbers = |crash: &serde_json::Value| {
        (crash["events"].as_u64().unwrap(), crash["replayed_events"].as_u64().unwrap())
    };
    stored(scratch, "recovery")["crashes"].as_array().unwrap().iter().map(numbers).collect()
}

#[test]
fn an_engine_with_snapshots_replays_from_its_latest_one() {
    let scratch = windows();
    cepbench(&scratch, &format!("run w.toml -e reference --crashes 9 {ONE_RUN}"))
        .exits(0)
        .prints("snapshots");
    let summary = Summary::of(&scratch, "set");
    assert_eq!(summary.status(""), "ok");
    for (metric, unit) in
        [("recovery_time", "ns"), ("checkpoint_pause", "ns"), ("checkpoint_bytes", "bytes")]
    {
        assert_eq!(summary.find("", metric).unwrap().unit, unit);
        assert!(summary.value("", metric) > 0.0);
    }
    let cost = summary.value("", "checkpoint_cost");
    assert!(cost > 0.0 && cost < 1.0, "{cost}");

    assert_eq!(stored(&scratch, "recovery")["checkpoints"], 10);
    let replays = replays(&scratch);
    assert_eq!(replays.len(), 9);
    for (events, replayed) in replays {
        assert_eq!(events - replayed, (events - 1) / 100 * 100);
    }
}

#[test]
fn an_engine_without_snapshots_replays_from_the_start() {
    let scratch = windows();
    let old_engine = repository("tests/frozen/0.1/engines/whole-language.wasm");
    fs::copy(old_engine, scratch.path("old.wasm")).unwrap();
    cepbench(&scratch, &format!("run w.toml -e old.wasm -e floor --crashes 3 {ONE_RUN}"))
        .exits(0)
        .prints("replay from the start");
    let summary = Summary::of(&scratch, "set");
    let engine = &summary.0[0].engine;
    assert_eq!(summary.status(engine), "ok");
    assert!(summary.find(engine, "recovery_time").is_some());
    assert!(summary.find("floor", "recovery_time").is_none());
    assert!(summary.0.iter().all(|row| !row.metric.starts_with("checkpoint")));
    let replays = replays(&scratch);
    assert!(replays.len() == 3 && replays.iter().all(|(events, replayed)| events == replayed));
}

#[test]
fn checkpoints_grow_with_the_state_and_replays_with_the_interval() {
    let rises = |values: &[f64]| values.len() == 3 && values.is_sorted_by(|a, b| 2.0 * a < *b);
    let scratch = windows();
    let sweep = "--sweep size=10,70,500";
    cepbench(&scratch, &format!("run w.toml -e reference --crashes 1 {sweep} {ONE_RUN}")).exits(0);
    let sizes = values(&Summary::of(&scratch, "set"), "", "checkpoint_bytes");
    assert!(sizes.is_sorted() && sizes[2] > 4.0 * sizes[0], "{sizes:?}");

    let scratch = windows();
    let sweep = "--checkpoint-every 20,100,500";
    cepbench(&scratch, &format!("run w.toml -e reference --crashes 20 {sweep} {ONE_RUN}")).exits(0);
    let summary = Summary::of(&scratch, "set");
    let replayed = values(&summary, "", "replayed_events");
    assert!(rises(&replayed), "{replayed:?}");
    assert_eq!(summary.0[0].params, "checkpoint_every=20");
    assert!(scratch.read("set/report.html").contains("by checkpoint_every"));
}

#[test]
fn a_snapshot_that_forgets_one_window_is_wrong_with_the_exact_counts() {
    let scratch = windows();
    let engine = "-e misfit.wasm:forget=true";
    // The window has 50 events, so the first 49 sums after the checkpoint lack some of their terms.
    let flags = "--crashes 1 --checkpoint-every 10";
    cepbench(&scratch, &format!("run w.toml {engine} {flags} {ONE_RUN}"))
        .exits(1)
        .prints("wrong: across crashes, it lost 49 of ")
        .prints("results and invented 49")
        .prints(r#"missing: {"query":"sums""#);
    let summary = Summary::of(&scratch, "set");
    assert_eq!(summary.status(""), "wrong");
    assert!(summary.find("", "recovery_time").is_none());
}

#[test]
fn an_engine_that_refuses_its_snapshot_has_crashed_and_one_that_holds_results_back_is_right() {
    let scratch = windows();
    let engines = "-e misfit.wasm:refuse=true -e misfit.wasm:hold=true";
    cepbench(&scratch, &format!("run w.toml {engines} --crashes 5 {ONE_RUN}"))
        .exits(1)
        .prints("in a pass with crashes: refused its own snapshot: it was told to refuse");
    let summary = Summary::of(&scratch, "set");
    assert_eq!([summary.status("refuse=true"), summary.status("hold=true")], ["crashed", "ok"]);
}

#[test]
fn conform_finds_the_forgotten_window_and_run_repeats_the_failure() {
    let scratch = ticks();
    let engine = "misfit.wasm:forget=true";
    cepbench(&scratch, &format!("conform {engine} --random 0 --out found"))
        .exits(1)
        .prints(" 0 failed")
        .prints("crashes each, and then one failed")
        .prints("WINDOW")
        .prints("`--crashes 6`");
    let found = fs::read_dir(scratch.path("found")).unwrap().next().unwrap().unwrap().file_name();
    let line = format!("run found/{} -e {engine} --crashes 6 {ONE_RUN}", found.display());
    cepbench(&scratch, &line).exits(1).prints("across crashes, it lost");
}

#[test]
fn a_paced_run_draws_response_time_across_the_crash() {
    // No checkpoint is taken, so the new instance sleeps in its first push as the old one did.
    const STALL_NS: u64 = 50_000_000;
    let scratch = ticks();
    let flags = "--crashes 1 --checkpoint-every 5000 --rate 2000 --runs 1 --no-fuel --out set";
    cepbench(&scratch, &format!("run w.toml -e misfit.wasm:stall_ms=50 {flags}")).exits(0);
    let recovery = stored(&scratch, "paced_recovery");
    let crash = &recovery["crashes"][0];
    assert!(crash["recovery_ns"].as_u64().unwrap() >= STALL_NS);

    let responses: Vec<(u64, u64)> =
        serde_json::from_value(recovery["responses_ns"].clone()).unwrap();
    let crash_ns = crash["due_ns"].as_u64().unwrap();
    let &(due_ns, response_ns) = responses.iter().find(|(due_ns, _)| *due_ns > crash_ns).unwrap();
    assert!(due_ns + response_ns >= crash_ns + STALL_NS, "{crash_ns} {responses:?}");
    assert!(scratch.read("set/report.html").contains("Response time across crashes"));
}

#[test]
fn bad_flags_are_refused_with_the_remedy() {
    let scratch = ticks();
    for (flags, remedy) in [
        ("--crashes 0", "1..=1000"),
        ("--checkpoint-every 10", "--crashes <N>"),
        ("--crashes 1 --checkpoint-every 1s", "a whole number of events"),
        ("--crashes 1 --threads 1,2", "run --crashes and --threads apart"),
        ("--rank-by recovery_time", "add --crashes"),
        ("--crashes 1 --sweep checkpoint_every=1,2", "--checkpoint-every 1000,10000"),
    ] {
        cepbench(&scratch, &format!("run w.toml -e reference {flags}")).exits(2).says(remedy);
    }
}
