//! Which answers count as right.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{cepbench, ticks};
use crate::support::{Scratch, Summary};

const ONCE: &str = "--runs 1 --no-pace --no-fuel --out set";

/// The folder of [`ticks`], with this query over these values of `x`, one each millisecond.
fn workload(query: &str, values: impl Iterator<Item = f64>) -> Scratch {
    let scratch = ticks();
    let head = scratch.read("w.toml").split("text = ").next().unwrap().to_string();
    let rows: String = values.zip(0..).map(|(x, n)| format!("{n},{n},{x:?}\n")).collect();
    scratch.write("w.toml", format!("{head}text = \"{query}\"\n"));
    scratch.write("ticks.csv", format!("ms,n,x\n{rows}"));
    scratch
}

/// 1,000 entries that cancel, which plain addition gets wrong in the sixth decimal or so.
fn ledger() -> impl Iterator<Item = f64> {
    let credits = (1..=500).map(|n| f64::from(n * n) * 1000.01 + 0.07);
    credits.clone().chain(credits.map(|amount| -amount))
}

/// With `adder`, a program that answers only this query, by plain addition in a random order.
fn with_adder(values: impl Iterator<Item = f64>) -> Scratch {
    let scratch = workload("SELECT sum(x) FROM Tick WINDOW TUMBLING 1h", values);
    // A copy, since a file that another test's child inherited for writing cannot be executed.
    scratch.write("script", include_str!("adder.py"));
    let copied = Command::new("cp").args([scratch.path("script"), scratch.path("adder")]).status();
    assert!(copied.unwrap().success());
    fs::set_permissions(scratch.path("adder"), Permissions::from_mode(0o755)).unwrap();
    scratch
}

fn log(scratch: &Scratch, values: &[f64]) {
    let lines = values.iter().map(|x| format!("{{\"query\": \"ticks\", \"values\": [{x:?}]}}\n"));
    scratch.write("log", String::from_iter(lines));
}

const VERIFY: &str = "verify w.toml log --ignore time,trigger,target";

#[test]
fn a_program_that_adds_in_a_random_order_is_right() {
    let scratch = with_adder(ledger());
    cepbench(&scratch, "run w.toml -e exec:adder --runs 2 --no-pace --out set").exits(0);
    assert_eq!(Summary::of(&scratch, "set").status("(not sandboxed)"), "ok");
}

#[test]
fn a_program_that_keeps_its_sum_from_the_warm_up_is_wrong() {
    let scratch = with_adder(ledger().map(f64::abs));
    cepbench(&scratch, &format!("run w.toml -e exec:adder:leak=true {ONCE}"))
        .exits(1)
        .prints("results are missing");
    let summary = Summary::of(&scratch, "set");
    assert_eq!(summary.status(""), "wrong");
    assert_eq!(summary.find("", "throughput").unwrap().value, None);
}

#[test]
fn a_copied_float_must_be_equal_and_a_computed_one_has_a_relative_tolerance() {
    let engines = "-e misfit.wasm:nudge=5e-10 -e misfit.wasm:nudge=3e-9";
    for (query, statuses) in [
        ("SELECT x FROM Tick", ["wrong", "wrong"]),
        ("SELECT max(x) FROM Tick WINDOW SLIDING 5ms", ["wrong", "wrong"]),
        ("SELECT x / 3 FROM Tick", ["ok", "wrong"]),
        ("SELECT x / 3e30 FROM Tick", ["ok", "wrong"]),
    ] {
        let scratch = workload(query, (0..100).map(|n| 1.7e9 + f64::from(n)));
        cepbench(&scratch, &format!("run w.toml {engines} {ONCE}")).exits(1);
        let summary = Summary::of(&scratch, "set");
        assert_eq!(["5e-10", "3e-9"].map(|engine| summary.status(engine)), statuses, "{query}");
    }
}

#[test]
fn tiny_floats_are_not_zero() {
    let scratch = workload("SELECT x FROM Tick", [1e-10, 3e-12].into_iter());
    log(&scratch, &[3e-12, 1e-10]);
    cepbench(&scratch, VERIFY).exits(0);
    log(&scratch, &[0.0, 0.0]);
    cepbench(&scratch, VERIFY).exits(1).prints("2 of 2 results are missing");
}

#[test]
fn the_error_of_a_plain_sum_is_carried_through_a_derived_stream_and_an_expression() {
    let scratch = workload("SELECT total * 100 FROM totals", ledger());
    let totals = "[[query]]\nname = 'totals'\nemit = false\n\
                  text = 'SELECT sum(x) AS total FROM Tick WINDOW TUMBLING 1h'\n[[query]]";
    scratch.write("w.toml", scratch.read("w.toml").replace("[[query]]", totals));
    let plain_sum: f64 = ledger().sum();
    assert!(plain_sum.abs() > 1e-7);
    log(&scratch, &[plain_sum * 100.0]);
    cepbench(&scratch, VERIFY).exits(0);
    log(&scratch, &[1000.0]);
    cepbench(&scratch, VERIFY).exits(1);
}

#[test]
fn results_that_are_alike_but_for_floats_are_paired_whatever_their_order() {
    // The first logged value is nearest to the first due one, which alone fits the second.
    let scratch = workload("SELECT x * 1 FROM Tick", [1.0, 1.0 + 9e-10].into_iter());
    log(&scratch, &[1.0, 1.0 - 9e-10]);
    cepbench(&scratch, VERIFY).exits(0);
    log(&scratch, &[1.0 - 8e-10, 1.0 - 9e-10]);
    cepbench(&scratch, VERIFY).exits(1).prints("1 of 2 results are missing");
}

#[test]
fn where_the_oracle_meets_its_limit_engines_are_checked_on_a_prefix_and_the_command_fails() {
    let query = "SELECT a.n FROM Tick a JOIN Tick b ON a.n = b.n + 1 WITHIN 1h";
    let run = format!("run w.toml --oracle-memory 64KiB {ONCE} -e reference");
    // With the larger batch, the oracle gives up within the first.
    for batch_size in [10, 20_000] {
        let scratch = workload(query, (0..3000).map(f64::from));
        cepbench(&scratch, &format!("{run} -e misfit.wasm:drop=20 --set batch_size={batch_size}"))
            .exits(1)
            .prints("right on the first ")
            .prints("of 3000 events")
            .prints("--oracle-memory");
        let summary = Summary::of(&scratch, "set");
        assert_eq!(["reference", "drop=20"].map(|e| summary.status(e)), ["unverified", "wrong"]);
    }
    cepbench(&workload(query, (0..3000).map(f64::from)), &run).exits(1).says("is not verified");
}

#[test]
fn conform_starts_a_program_once_for_each_core() {
    let scratch = with_adder(ledger());
    cepbench(&scratch, "conform exec:adder --random 1").exits(0).says("nothing was tested");
    let cores = std::thread::available_parallelism().unwrap().get();
    // One more start is for its description.
    assert!((2..=cores + 1).contains(&scratch.read("starts").lines().count()));
}
