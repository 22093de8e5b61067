//! `run --threads`.

mod answers;
mod programs;

use serde_json::Value;

use super::{cepbench, ticks};
use crate::support::{Scratch, Summary};

const ONE_RUN: &str = "--runs 1 --no-pace --out set";

/// The flat-out run of the first engine's first round in a scenario of `set`.
fn flat_out(scratch: &Scratch, scenario: usize) -> Value {
    let round = scratch.read(&format!("set/runs/s{scenario}-e0-r0.json"));
    serde_json::from_str::<Value>(&round).unwrap()["passes"][0]["run"].take()
}

fn events_by_instance(run: &Value) -> Vec<u64> {
    let instances = run["spread"]["instances"].as_array().unwrap();
    instances.iter().map(|instance| instance["events"].as_u64().unwrap()).collect()
}

fn figure(summary: &Summary, threads: u32, metric: &str) -> Option<f64> {
    let params = format!("threads={threads}");
    summary.0.iter().find(|row| row.params == params && row.metric == metric)?.value
}

fn with_query(text: &str) -> Scratch {
    let scratch = ticks();
    let workload = scratch.read("w.toml");
    let (start, _) = workload.split_once("text = ").unwrap();
    scratch.write("w.toml", format!("{start}text = '{text}'"));
    scratch
}

#[test]
fn a_sweep_times_every_number_alike_and_marks_those_above_the_cores() {
    let scratch = ticks();
    let beyond = std::thread::available_parallelism().unwrap().get() as u32 + 1;
    let line = format!("run w.toml -e reference --threads 1,{beyond} --runs 2 --out set");
    let output = cepbench(&scratch, &line).exits(0).prints("splits by event");
    let output = output.says(&format!("threads={beyond}: there were more threads than"));
    assert_eq!(output.stdout.matches("more threads than the").count(), 1);

    let (one, several) = (flat_out(&scratch, 0), flat_out(&scratch, 1));
    assert_eq!([&one["timing"], &several["timing"]], ["wall_clock"; 2]);
    assert_eq!(events_by_instance(&one), [1000]);
    let events = events_by_instance(&several);
    assert_eq!((events.len() as u32, events.iter().sum::<u64>()), (beyond, 1000));

    let summary = Summary::of(&scratch, "set");
    let of = |threads, metric| figure(&summary, threads, metric).unwrap();
    let is_near = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-3;
    assert!(is_near(of(beyond, "speed_up"), of(beyond, "throughput") / of(1, "throughput")));
    assert!(is_near(of(beyond, "efficiency"), of(beyond, "speed_up") / f64::from(beyond)));
    assert_eq!((of(1, "speed_up"), of(1, "skew"), of(beyond, "results")), (1.0, 1.0, 1000.0));
    assert!(of(beyond, "memory_peak") > of(1, "memory_peak") && of(beyond, "fuel_per_event") > 0.0);
    // A latency of one instance must not pass for that of several.
    assert!(of(1, "response_max") > 0.0 && figure(&summary, beyond, "response_max").is_none());

    assert!(scratch.read("set/report.html").contains("so more threads had to take turns"));
    cepbench(&scratch, "report set").exits(0);
    for name in ["speed-up", "efficiency", "skew"] {
        assert!(scratch.read(&format!("set/figures/threads-w-{name}.svg")).contains("ideal"));
    }
    assert!(scratch.read("set/tables/threads.md").contains("more threads than the"));
}

#[test]
fn one_key_leaves_the_other_instances_idle_and_the_report_says_so() {
    let scratch = with_query("SELECT count(*) FROM Tick WINDOW SLIDING 3 EVENTS GROUP BY n");
    let rows: String = (0..1000).map(|time| format!("{time},7,0.5\n")).collect();
    scratch.write("ticks.csv", format!("ms,n,x\n{rows}"));
    cepbench(&scratch, "check w.toml").exits(0).prints("threads: splits by key").prints("`Tick.n`");
    cepbench(&scratch, &format!("run w.toml -e reference --threads 3 {ONE_RUN}"))
        .exits(0)
        .prints("work for only 1 instance")
        .prints("A speed-up needs 1");
    assert!(Summary::of(&scratch, "set").value("", "skew") > 2.0);
}

#[test]
fn a_workload_that_cannot_be_split_says_why_and_gets_no_figure() {
    let scratch = with_query("SELECT sum(n) FROM Tick WINDOW TUMBLING 10 EVENTS");
    let why = "cannot be split, since `ticks` is a window with no field in GROUP BY";
    cepbench(&scratch, "check w.toml").exits(0).prints(why);
    cepbench(&scratch, &format!("run w.toml -e reference --threads 1,2 {ONE_RUN}"))
        .exits(0)
        .prints(&format!("unsupported: the workload {why}"));
    let summary = Summary::of(&scratch, "set");
    assert!(figure(&summary, 1, "throughput").is_some());
    assert!(summary.0.iter().all(|row| row.params == "threads=1" || row.value.is_none()));
}

#[test]
fn a_fault_in_any_instance_is_the_cells() {
    for (options, flags, finding) in [
        ("drop=400", "", "wrong"),
        ("fault=panic", "", "crashed: trapped in `push`"),
        ("stall_ms=60000", "--timeout 2s", "timeout: did not return from `push`"),
    ] {
        let line = format!("run w.toml -e misfit.wasm:{options} --threads 2 {ONE_RUN} {flags}");
        cepbench(&ticks(), &line).exits(1).prints(finding);
    }
}

#[test]
fn the_memory_limit_is_for_all_instances_together() {
    let scratch = ticks();
    let line = format!("run w.toml -e reference --threads 1,16 --memory-limit 8MiB {ONE_RUN}");
    cepbench(&scratch, &line).exits(1).prints("out-of-memory: asked for more than 8 MiB");
    assert_eq!(Summary::of(&scratch, "set").status("reference"), "ok");
}

#[test]
fn a_set_with_threads_is_resumed_merged_reproduced_compared_and_published() {
    let scratch = ticks();
    let run = |flags: &str| {
        cepbench(&scratch, &format!("run w.toml -e reference --runs 1 --no-pace {flags}"))
    };
    run("--threads 1,2 --shard 0/2 --out a").exits(0);
    run("--threads 1,2 --shard 1/2 --out b").exits(0);
    cepbench(&scratch, "merge a b --out set").exits(0).prints("speed-up");

    for file in ["set/SHA256SUMS", "set/runs/s1-e0-r0.json"] {
        std::fs::remove_file(scratch.path(file)).unwrap();
    }
    run("--threads 1,3 --resume --out set").exits(2).says("begun by another command");
    cepbench(&scratch, "run --resume --out set").exits(0);
    assert_eq!(events_by_instance(&flat_out(&scratch, 1)), [500, 500]);

    // Only timings, which a busy machine can spoil, may differ.
    let output = cepbench(&scratch, "reproduce set --out again");
    assert!(output.status == 0 || output.stdout.contains("throughput"), "{}", output.stdout);
    assert!(figure(&Summary::of(&scratch, "again"), 2, "speed_up").is_some());
    cepbench(&scratch, "compare set again --metric fuel_per_event --fail-over 0%")
        .exits(0)
        .prints("threads=2");

    run("--out plain").exits(0);
    cepbench(&scratch, "compare set plain").exits(2).says("no cell for");
    cepbench(&scratch, "publish set plain --out site").exits(0).says("comparable runs: 3");
    assert!(scratch.read("site/index.html").contains("threads=2"));
}

#[test]
fn flags_that_cannot_go_with_threads_are_refused() {
    for (flags, remedy) in [
        ("--threads 0", "1..=256"),
        ("--threads 2 --rate 100", "add 1 to --threads"),
        ("--threads 1,2 --rank-by response_p99", "rank by another metric"),
        ("--sweep threads=1,2", "write --threads 1,2"),
    ] {
        cepbench(&ticks(), &format!("run w.toml -e reference {flags}")).exits(2).says(remedy);
    }
}
