//! The fuzzers' targets on damaged seeds, which give an answer or an error, and never a panic.

#[path = "../../fuzz/targets/mod.rs"]
pub mod targets;

use std::panic;

use targets::{Target, damage};

/// Insists too that some inputs were accepted and some refused.
fn survive(name: &str, attempts: usize) {
    let target = Target::named(name);
    let seeds = (target.seeds)();
    let mut outcomes = [0, 0];
    for (sound, seed) in seeds.iter().cycle().take(attempts).zip(0..) {
        let input = damage::once(&damage::once(sound, &seeds, 2 * seed), &seeds, 2 * seed + 1);
        let outcome = panic::catch_unwind(|| (target.run)(&input).is_ok());
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")))] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > attempts / 40), "refused, accepted: {outcomes:?}");
}

#[test]
fn a_damaged_query_never_panics() {
    survive("query", 4_000);
}

#[test]
fn a_damaged_workload_never_panics() {
    survive("workload", 1_000);
}

#[test]
fn a_damaged_event_file_never_panics() {
    survive("event-file", 1_000);
}

#[test]
fn a_damaged_result_set_never_panics() {
    survive("result-set", 40);
}
