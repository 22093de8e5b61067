//! Real engines under a real clock. Only lower bounds are asserted, since a busy machine adds time.

use super::{cepbench, ticks};
use crate::support::Summary;

#[test]
fn a_real_stall_delays_every_event_that_falls_due_during_it() {
    let scratch = ticks();
    let line = "run w.toml -e misfit.wasm:stall_ms=100 --runs 1 --no-fuel --rate 1000 --pace-batch-size 1 --out set";
    cepbench(&scratch, line).exits(0);
    let summary = Summary::of(&scratch, "set");
    // A closed loop would see one slow event in the thousand, and a p99 of next to nothing.
    assert!(summary.value("stall_ms=100", "response_p99") >= 89e6);
    assert!(summary.value("stall_ms=100", "response_max") >= 100e6);
    assert!(summary.value("stall_ms=100", "throughput") <= 10_000.0);
    assert!(scratch.read("set/runs/s0-e0-r0.hlog").contains("\nTag=response,0.000,"));
}

#[test]
fn an_engine_that_holds_its_results_is_ok_but_worse_in_information_latency() {
    let scratch = ticks();
    cepbench(
        &scratch,
        "run w.toml -e reference -e misfit.wasm:hold=true --runs 1 --no-pace --out set",
    )
    .exits(0);
    let summary = Summary::of(&scratch, "set");
    assert_eq!(summary.status("hold=true"), "ok");
    assert_eq!(summary.value("reference", "information_latency"), 0.0);
    // Ten more of the 1,000 results are decidable at each of the 100 points, and none is out.
    let ideal =
        ((1..=100).map(|point| f64::from(10 * point + 1).ln()).sum::<f64>() / 100.0).exp() / 1001.0;
    assert!(
        (summary.value("hold=true", "information_latency") - (ideal - 1.0 / 1001.0)).abs() < 1e-9
    );
}

#[test]
fn a_replay_follows_the_files_timestamps_and_waits_are_in_its_time() {
    let scratch = ticks();
    let pairs = "SELECT a.n FROM PATTERN Tick a -> Tick b[n = a.n + 50]";
    scratch.write(
        "w.toml",
        scratch.read("w.toml") + &format!("[[query]]\nname = 'pairs'\ntext = '{pairs}'\n"),
    );
    cepbench(
        &scratch,
        "run w.toml -e reference --runs 1 --no-fuel --speed 10 --due event --out set",
    )
    .exits(0);
    let summary = Summary::of(&scratch, "set");
    assert!((summary.value("reference", "paced_rate") / 10_000.0 - 1.0).abs() < 0.02);
    assert!((summary.value("reference", "wait_max") / 5e6 - 1.0).abs() < 0.001);
    assert!(summary.value("reference", "targeted_max") >= 5e6);
}

#[test]
fn an_engine_that_cannot_keep_up_is_said_to() {
    let line = "run w.toml -e misfit.wasm:sleep_us=2000 --runs 1 --no-fuel --rate 1e5 --pace-batch-size 20";
    cepbench(&ticks(), line).exits(0).says("could not keep up").says("too few for a p99");
}

#[test]
fn the_harness_owns_up_to_its_lateness() {
    // No host sends a batch every 10 ns. The input is long enough for a hiccup not to decide this.
    let line = "run cepben/filter -e misfit.wasm --set batches=1 --set queries=1 --runs 1 --no-fuel --rate 1e8 \
                --pace-batch-size 1 --out set";
    let scratch = ticks();
    cepbench(&scratch, line).exits(0).says("the harness, not the engine, was the limit");
    assert!(Summary::of(&scratch, "set").value("misfit", "lateness_p99") > 1e6);
}

#[test]
fn a_short_paced_run_still_has_a_thousand_batches() {
    let scratch = ticks();
    let rows: String = (0..100_000).map(|n| format!("{n},{},0.5\n", n % 1000)).collect();
    scratch.write("ticks.csv", format!("ms,n,x\n{rows}"));
    let line =
        "run w.toml -e floor --set batch_size=1000 --runs 1 --no-fuel --pace-for 50ms --out set";
    cepbench(&scratch, line).exits(0);
    let manifest: serde_json::Value =
        serde_json::from_str(&scratch.read("set/manifest.json")).unwrap();
    let pacing = &manifest["scenarios"][0]["pacing"];
    assert_eq!((&pacing["batch_size"], &pacing["events"]), (&5.into(), &5005.into()));
}
