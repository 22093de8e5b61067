//! What is measured of an engine that is a program. Only bounds that hold on a busy machine are
//! asserted.

use std::collections::{HashMap, HashSet};

use super::native::with_program;
use super::{cepbench, first_round};
use crate::support::{Scratch, Summary, repository};

const ONE_RUN: &str = "--runs 1 --no-pace --out set";

fn with_misfit() -> Scratch {
    let script = repository("tests/cli/harness/misfit_program.py");
    with_program(&format!("exec python3 '{}'", script.display()))
}

/// Returns what it printed, and its figures.
fn run(scratch: &Scratch, options: &str, flags: &str) -> (String, Summary) {
    let output =
        cepbench(scratch, &format!("run w.toml -e exec:program:{options} {flags}")).exits(0);
    (output.stdout + &output.stderr, Summary::of(scratch, "set"))
}

#[test]
fn cpu_counts_children_that_have_exited_and_setup_time_leaves_out_start() {
    let (_, summary) = run(&with_misfit(), "child_ms=100,start_ms=700", ONE_RUN);
    // Each process's time is rounded down to 10 ms, for the kernel's part and for its own.
    let cpu_ns = summary.value("", "cpu");
    assert!((150e6..400e6).contains(&cpu_ns), "{cpu_ns}");
    assert!(summary.value("", "setup_time") < 700e6);
}

#[test]
fn the_adapters_share_is_its_decoding_and_encoding_over_all_processor_time() {
    let (_, summary) = run(&with_misfit(), "child_ms=100,adapter_ms=20", ONE_RUN);
    let adapter_ns = summary.value("", "adapter_share") * summary.value("", "cpu");
    assert!((adapter_ns - 40e6).abs() < 1e5, "{adapter_ns}");
}

#[test]
fn memory_that_forked_workers_share_counts_once() {
    let (_, summary) = run(&with_misfit(), "forks=8", &format!("{ONE_RUN} --memory-limit 400MiB"));
    let peak_mib = summary.value("", "memory_peak") / f64::from(1 << 20);
    assert!((100.0..400.0).contains(&peak_mib), "{peak_mib}");
}

#[test]
fn a_program_that_queues_its_input_falls_behind() {
    // A batch is due each 50 ms, and takes 80.
    let pace = "--runs 1 --paced-runs 1 --rate 1000 --pace-batch-size 50 --set batch_size=1000";
    let scratch = with_misfit();
    let (said, summary) = run(&scratch, "push_ms=80", &format!("{pace} --out set"));
    assert!(summary.value("", "paced_utilization") > 1.3);
    assert!(said.contains("could not keep up"), "{said}");
}

#[test]
fn no_process_meets_a_timed_event_twice_and_short_passes_are_repeated() {
    let scratch = with_misfit();
    let batches = "--set batch_size=1000 --pace-batch-size 500";
    let flags = format!("--runs 1 --paced-runs 1 --least-time 400ms {batches} --out set");
    run(&scratch, "record=seen,push_ms=150", &flags);
    let flat_out = &first_round(&scratch)["passes"][0]["run"];
    assert_eq!(flat_out["timing"], "wall_clock");
    assert!(flat_out["measured_ns"].as_u64().unwrap() >= 400_000_000);

    let seen = scratch.read("seen");
    let mut events_by_process: HashMap<(&str, &str), Vec<&str>> = HashMap::new();
    for line in seen.lines() {
        let [process, folder, event] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        events_by_process.entry((process, folder)).or_default().push(event);
    }
    let folders: HashSet<&str> = events_by_process.keys().map(|(_, folder)| *folder).collect();
    assert_eq!(folders.len(), events_by_process.len());
    let timed: HashSet<String> = (0..1000).map(|n| format!("{n} {n}.5")).collect();
    let mut timed_passes = 0;
    for events in events_by_process.values() {
        let real: Vec<&str> = events.iter().copied().filter(|e| timed.contains(*e)).collect();
        assert_eq!(real.len(), real.iter().collect::<HashSet<_>>().len());
        timed_passes += u64::from(real.len() == 1000 && events.len() == 2000);
    }
    assert_eq!(timed_passes, flat_out["repeats"].as_u64().unwrap() + 1);
}

#[test]
fn a_program_that_is_fast_only_on_the_public_input_gets_no_rank() {
    let scratch = with_misfit();
    let line = format!("run w.toml -e exec:program:recite_ms=1000 {ONE_RUN} --set batch_size=1000");
    cepbench(&scratch, &line).exits(1).prints("may know this input by heart");
    assert_eq!(Summary::of(&scratch, "set").status(""), "unverified");
}

#[test]
fn finish_gets_the_time_of_all_the_batches_that_waited_for_it() {
    let scratch = with_misfit();
    let line = "results w.toml -e exec:program:finish_ms=5000 --timeout 4s";
    let write_times = |time_of: fn(u64) -> u64| {
        let rows: String = (0..10_000).map(|n| format!("{},{n},0.5\n", time_of(n))).collect();
        scratch.write("ticks.csv", format!("ms,n,x\n{rows}"));
    };
    write_times(|n| n);
    cepbench(&scratch, line).exits(1).says("did not return from `finish` within 4s");
    write_times(|n| n * 7919 % 10_000);
    cepbench(&scratch, line).exits(0);
}
