//! Calls that could be misread, and what the user is told of them.

use std::fs;

use super::{WORKLOAD, cepbench, ticks};
use crate::support::{Scratch, Summary, repository};

const BRIEF: &str = "--runs 1 --no-pace --no-fuel";

#[test]
fn a_dropped_in_engines_name_comes_before_a_folder_of_that_name() {
    let scratch = ticks();
    let wasm = |name: &str| fs::read(repository(&format!("engines/prebuilt/{name}.wasm"))).unwrap();
    scratch.write("engines/mine.wasm", wasm("reference")).write("mine/mine.wasm", wasm("floor"));
    for (engine, out, status) in [("mine", "name", "ok"), ("./mine", "path", "unverified")] {
        cepbench(&scratch, &format!("run w.toml -e {engine} {BRIEF} --out {out}")).exits(0);
        assert_eq!(Summary::of(&scratch, out).status("mine"), status);
    }
}

/// The workload of `ticks`, reading `file`, with a copy of its events in two of Alice's folders.
fn with_folders(file: &str, tables: &str) -> (Scratch, String) {
    let scratch = ticks();
    let alice = scratch.path("alice").display().to_string();
    let workload = WORKLOAD.replace("ticks.csv", file).replace("[params]", tables);
    scratch.write("w.toml", workload.replace("ALICE", &alice));
    for day in ["mon", "friday"] {
        scratch.write(&format!("alice/{day}/ticks.csv"), scratch.read("ticks.csv"));
    }
    (scratch, alice)
}

#[test]
fn a_set_names_no_absolute_folder_however_the_workload_does() {
    for (file, tables, set) in [
        ("{{ file }}", "[params]\nfile = 'ALICE/gone/ticks.csv'", "--set file=ticks.csv"),
        ("{{ dir }}/ticks.csv", "[params]\ndir = 'ALICE/mon'", "--set dir=."),
        ("ALICE/{{ day }}/ticks.csv", "[params]\nday = 'mon'", ""),
        ("{{ root }}/{{ day }}/ticks.csv", "let.root = 'ALICE'\n[params]\nday = 'mon'", ""),
        (
            "{{ file }}",
            "choices.file = ['ALICE/mon/ticks.csv', 'ALICE/friday/ticks.csv']\n[params]\nfile = 'ALICE/mon/ticks.csv'",
            "",
        ),
    ] {
        let (scratch, _) = with_folders(file, tables);
        cepbench(&scratch, &format!("run w.toml {set} -e reference {BRIEF} --out set")).exits(0);
        let workload =
            fs::read_dir(scratch.path("set/workloads")).unwrap().next().unwrap().unwrap();
        let stored = fs::read_to_string(workload.path()).unwrap();
        for text in [stored, scratch.read("set/manifest.json"), scratch.read("set/report.html")] {
            assert!(!text.contains("alice"), "{text}");
        }
        cepbench(&scratch, "reproduce set --out again").exits(0);
    }
}

#[test]
fn swept_folders_keep_distinct_names() {
    let (scratch, alice) = with_folders("{{ dir }}/ticks.csv", "[params]\ndir = '.'");
    let sweep = format!("dir={alice}/mon,{alice}/friday,alice/../alice/mon");
    cepbench(&scratch, &format!("run w.toml --sweep {sweep} -e reference {BRIEF} --out set"))
        .exits(0)
        .says(&format!("folder-1 is {alice}/mon and folder-2 is {alice}/friday"));
    let rows = Summary::of(&scratch, "set").0.into_iter().filter(|row| row.metric == "results");
    let titles = rows.map(|row| format!("{} {}", row.workload, row.params));
    assert_eq!(
        Vec::from_iter(titles),
        ["w dir=folder-1", "w dir=folder-2", "w dir=alice/../alice/mon"]
    );
}

#[test]
fn flags_that_would_have_no_effect_are_refused() {
    let scratch = ticks();
    for (flags, message) in [
        ("--no-pace --rate 100", "pacing flags do nothing"),
        ("--paced-runs 0 --due event", "pacing flags do nothing"),
        ("--no-pace --rank-by throughput,response_p99", "`response_p99` comes from paced runs"),
    ] {
        cepbench(&scratch, &format!("run w.toml {flags}")).exits(2).says(message);
    }
    cepbench(&scratch, "conform reference --timeout 0s").exits(2).says("longer than 0");
}

#[test]
fn what_is_no_result_set_is_told_from_what_holds_one() {
    let scratch = ticks();
    cepbench(&scratch, &format!("run w.toml -e reference {BRIEF}"))
        .exits(0)
        .says("finish with: cepbench run --resume --out cepbench-results/");
    cepbench(&scratch, "reproduce cepbench-results")
        .exits(2)
        .says("did you mean cepbench-results/");
    cepbench(&scratch, "reproduce w.toml").exits(2).says("unpack it");
    cepbench(&scratch, "reproduce nowhere").exits(2).says("no such folder");
}

#[test]
fn a_set_owns_up_to_what_it_lacks() {
    let scratch = ticks();
    let line = format!("run w.toml -e reference {BRIEF} --store-inputs-up-to 1KiB --out set");
    cepbench(&scratch, &line).exits(0).says("only the hash of ticks.csv");
    cepbench(&scratch, "reproduce set --input ticks.csv --out again").exits(0).prints("No fuel");
    cepbench(&scratch, &format!("{line} --resume --timeout 9s"))
        .exits(2)
        .says("differ in --timeout");
    fs::remove_file(scratch.path("set/SHA256SUMS")).unwrap();
    cepbench(&scratch, "report set").exits(0).says("its runs were not checked");

    cepbench(&scratch, &format!("run w.toml -e reference {BRIEF} --shard 1/2 --out empty"))
        .exits(0);
    cepbench(&scratch, "reproduce empty").exits(2).says("no runs to repeat");
}

#[test]
fn a_crash_has_a_backtrace_on_request() {
    let scratch = ticks();
    let line = format!("run w.toml -e misfit.wasm:fault=panic {BRIEF}");
    let quiet = cepbench(&scratch, &line).exits(1).says("--verbose shows");
    assert!(!quiet.stderr.contains("misfit.wasm!"), "{}", quiet.stderr);
    cepbench(&scratch, &format!("{line} --verbose")).exits(1).says("misfit.wasm!");
}

#[test]
fn a_soft_limit_on_address_space_is_lifted_and_a_hard_one_is_explained() {
    let scratch = ticks();
    let line = |out: &str| format!("run w.toml -e reference {BRIEF} --least-time 0s --out {out}");
    // This is enough for the program, and less than one instance reserves.
    scratch.run_limited("ulimit -S -v 4000000", &line("soft")).exits(0);
    assert_eq!(Summary::of(&scratch, "soft").status("reference"), "ok");
    let refused = scratch.run_limited("ulimit -v 4000000", &line("hard")).exits(2);
    refused.says("a hard `ulimit -v` allows this process 3906 MiB").says("--propagate=NONE");
}
