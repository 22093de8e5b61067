//! `compare`. How often the time gate is right is a benchmark's matter: see benches/harness.

use serde_json::json;

use super::{cepbench, ticks};
use crate::reports::sample::{self, Set};
use crate::support::{Scratch, Summary};

fn measure(scratch: &Scratch, out: &str, arguments: &str) {
    cepbench(scratch, &format!("run w.toml --no-pace --out {out} {arguments}"));
}

#[test]
fn fuel_is_identical_from_run_to_run_and_a_tenth_more_fails_the_gate() {
    let scratch = ticks();
    for (out, spin) in [("old", 20_000), ("same", 20_000), ("costlier", 22_100)] {
        measure(&scratch, out, &format!("--runs 1 -e misfit.wasm:spin={spin}"));
    }
    let [old, same, costlier] = ["old", "same", "costlier"]
        .map(|set| Summary::of(&scratch, set).value("", "fuel_per_event"));
    assert_eq!(old, same);
    assert!((1.09..1.11).contains(&(costlier / old)), "{costlier} over {old}");

    cepbench(&scratch, "compare old same --metric fuel_per_event --fail-over 0%")
        .exits(0)
        .prints("gate passed");
    let line = "compare old costlier --metric fuel_per_event --fail-over 5% --markdown comment.md";
    let output = cepbench(&scratch, line).exits(1).prints("**regressed**").prints("| worse |");
    assert_eq!(scratch.read("comment.md"), output.stdout);
    cepbench(&scratch, "compare old costlier --metric fuel_per_event --fail-over 15%").exits(0);
    cepbench(&scratch, "compare costlier old --metric fuel_per_event")
        .exits(0)
        .prints("| better |");
}

#[test]
fn it_gates_on_memory() {
    let scratch = ticks();
    for (out, engine) in [("old", "misfit.wasm"), ("new", "misfit.wasm:hold=true")] {
        let line = format!(
            "run cepben/filter --set batches=3 --runs 1 --no-pace --no-fuel -e {engine} --out {out}"
        );
        cepbench(&scratch, &line).exits(0);
    }
    cepbench(&scratch, "compare old new --metric memory_peak").exits(1).prints("**regressed**");
    cepbench(&scratch, "compare new old --metric memory_peak").exits(0);
}

#[test]
fn it_gates_on_time_only_where_the_interval_is_sure() {
    let scratch = ticks();
    // The stored times are set by hand, so that nothing here depends on this machine.
    let with_times = |out: &str, times_ms: [u64; 4]| {
        measure(&scratch, out, "--runs 4 --no-fuel -e reference");
        std::fs::remove_file(scratch.path(&format!("{out}/SHA256SUMS"))).unwrap();
        for (round, ms) in times_ms.into_iter().enumerate() {
            let name = format!("{out}/runs/s0-e0-r{round}.json");
            let mut json: serde_json::Value = serde_json::from_str(&scratch.read(&name)).unwrap();
            json["passes"][0]["run"]["engine_ns"] = (ms * 1_000_000).into();
            scratch.write(&name, json.to_string());
        }
        cepbench(&scratch, &format!("run --resume --out {out}")).exits(0)
    };
    with_times("old", [100, 101, 99, 100]);
    with_times("slower", [150, 153, 147, 150]);
    with_times("noisy", [90, 160, 100, 150]);
    with_times("drifting", [100, 120, 145, 173]).says("drifted from run to run");
    cepbench(&scratch, "compare old old").exits(0).prints("| same | passed |");
    cepbench(&scratch, "compare old slower")
        .exits(1)
        .prints("-33.3%")
        .prints("| slower | **regressed** |");
    cepbench(&scratch, "compare old noisy").exits(0).prints("| unsure | passed |");
    cepbench(&scratch, "compare slower old").exits(0).prints("| faster | passed |");
}

/// Makes `old` and `new` from the sample's `reference` alone. The change is told which is the new one.
fn two_sets(change: impl Fn(&mut Set, bool)) -> Scratch {
    let scratch = Scratch::new();
    for (folder, is_new) in [("old", false), ("new", true)] {
        sample::altered(&scratch, folder, |set| {
            set.list("engines").truncate(1);
            set.rounds.retain(|round| round.id().1 == sample::REFERENCE);
            change(set, is_new);
        });
    }
    scratch
}

#[test]
fn a_timing_of_one_run_never_passes() {
    let scratch = two_sets(|set, is_new| {
        set.rounds.retain(|round| round.id().2 == 0);
        set.change_rounds(|round| round.set_speed(if is_new { 0.004 } else { 1.0 }));
    });
    cepbench(&scratch, "compare old new").exits(2).prints("-99.6%").says("at least 2 runs");
}

#[test]
fn the_tolerance_is_told_in_the_terms_of_the_changes_beside_it() {
    let scratch = two_sets(|set, is_new| {
        set.change_rounds(|round| round.set_speed(if is_new { 0.086 } else { 1.0 }));
    });
    cepbench(&scratch, "compare old new --fail-over 100%")
        .exits(1)
        .prints("-91.4%")
        .prints("2 fell by over 50% (became over 100% costlier)");
}

#[test]
fn the_figures_beside_a_change_of_maxima_are_those_that_it_is_the_ratio_of() {
    let scratch = two_sets(|set, is_new| {
        let first = set.rounds[0].clone();
        for (number, longest_ns) in [(0, 1000), (1, if is_new { 250 } else { 1000 })] {
            let mut round = first.clone();
            round.json["round"] = json!(number);
            round.log = Some(sample::log_of_responses([(longest_ns, 1)]));
            set.rounds.push(round);
        }
    });
    cepbench(&scratch, "compare old new --metric response_max")
        .prints("| 1.00 µs | 500 ns | -50.0% (")
        .prints("the geometric mean of the runs' maxima");
}

#[test]
fn a_programs_sampled_memory_is_gated_like_a_timing() {
    for (new_mib, status, gate) in [
        ([120, 90, 104], 0, "| unsure | passed |"),
        ([200, 204, 198], 1, "| worse | **regressed** |"),
    ] {
        let scratch = two_sets(|set, is_new| {
            set.manifest["engines"][0]["is_sandboxed"] = json!(false);
            set.change_rounds(|round| {
                let mib: u64 = if is_new { new_mib } else { [100, 95, 105] }[round.id().2];
                round.run("flat_out").unwrap()["memory_peak_bytes"] = json!(mib << 20);
            });
        });
        cepbench(&scratch, "compare old new --metric memory_peak").exits(status).prints(gate);
    }
}

#[test]
fn fuel_at_other_prices_is_not_comparable() {
    let scratch = ticks();
    for out in ["old", "new"] {
        measure(&scratch, out, "--runs 1 -e reference");
    }
    // A record with no prices has those of the first format.
    sample::alter(&scratch, "old", |set| {
        set.manifest["engines"][0].as_object_mut().unwrap().remove("fuel_prices");
    });
    cepbench(&scratch, "compare old new --metric fuel_per_event").exits(2).says("different prices");
}

#[test]
fn timings_of_different_methods_are_not_comparable() {
    for (key, other) in [("method", json!(1)), ("cepbench", json!("99.0.0"))] {
        let scratch = two_sets(|set, is_new| {
            if is_new {
                set.manifest["versions"][key] = other.clone();
            }
        });
        cepbench(&scratch, "compare old new").exits(2).says("measured by different methods");
        cepbench(&scratch, "compare old new --metric memory_peak").exits(0);
    }
}

#[test]
fn an_engine_that_broke_trips_the_gate() {
    let scratch = ticks();
    measure(&scratch, "old", "--runs 1 -e misfit.wasm");
    for (out, option) in [("wrong", "drop=9"), ("declining", "decline=true")] {
        measure(&scratch, out, &format!("--runs 1 -e misfit.wasm:{option}"));
        cepbench(&scratch, &format!("compare old {out} --metric fuel_per_event"))
            .exits(1)
            .prints("**broke**");
    }
}

#[test]
fn sets_that_are_not_comparable_are_refused_with_the_reason() {
    let scratch = ticks();
    measure(&scratch, "old", "--runs 1 -e reference");
    for (out, arguments, reason) in [
        ("queries", "-e reference --set least=1", "the queries differ"),
        ("batches", "-e reference --set batch_size=7", "the batches or their watermarks differ"),
        ("sweep", "-e reference --sweep least=0", "no cell for reference on w"),
        ("engine", "-e misfit.wasm", "fuel compares versions of one engine"),
        ("fuelless", "-e reference --no-fuel", "has no `fuel_per_event`"),
        ("shard", "-e reference --shard 0/2", "only a shard"),
    ] {
        measure(&scratch, out, &format!("--runs 1 {arguments}"));
        cepbench(&scratch, &format!("compare old {out} --metric fuel_per_event"))
            .exits(2)
            .says("not comparable")
            .says(reason);
    }
    scratch.write("ticks.csv", "ms,n,x\n0,0,0\n");
    measure(&scratch, "events", "--runs 1 -e reference");
    cepbench(&scratch, "compare old events").exits(2).says("the events differ");
    cepbench(&scratch, "compare old old --fail-over 5%").exits(2).says("at least 2 runs");
    cepbench(&scratch, "compare old old --fail-over 0.05").exits(2).says("such as 5%");
}

#[test]
fn a_timing_that_was_zero_can_still_be_gated() {
    let scratch = ticks();
    // Every response is within an hour, and none within a nanosecond.
    for (out, deadline) in [("met", "1h"), ("missed", "1ns")] {
        let line =
            format!("run w.toml -e reference --runs 2 --no-fuel --deadline {deadline} --out {out}");
        cepbench(&scratch, &line).exits(0);
    }
    cepbench(&scratch, "compare met met --metric deadline_misses --fail-over 5%").exits(0);
    cepbench(&scratch, "compare met missed --metric deadline_misses")
        .exits(2)
        .says("deadlines differ");
}

#[test]
fn a_cell_that_only_the_new_set_has_is_named_and_trips_the_gate_if_wrong() {
    let scratch = ticks();
    measure(&scratch, "old", "--runs 1 -e reference");
    measure(&scratch, "more", "--runs 1 -e reference -e misfit.wasm");
    measure(&scratch, "wrong", "--runs 1 -e reference -e misfit.wasm:drop=2");
    cepbench(&scratch, "compare old more --metric fuel_per_event")
        .exits(0)
        .prints("Only in the new set, so not compared: misfit on w");
    cepbench(&scratch, "compare old wrong --metric fuel_per_event")
        .exits(1)
        .prints("Of 2 cells, 0 regressed by over 5% and 1 broke");
}
