//! Workloads all the way through `run`, on the reference engine.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;

use super::built_in::{SMALL, generated_workloads};
use crate::support::{Scratch, Summary};

/// Runs workloads in the cheapest way, insists that each is `ok`, and gives one metric of each cell.
fn run(scratch: &Scratch, args: &[&str], metric: &str) -> Vec<f64> {
    let cheap = ["run", "-e", "reference", "--runs", "1", "--no-pace", "--no-fuel", "--out", "out"];
    scratch.run(&[&cheap, args].concat()).exits(0);
    let Summary(rows) = Summary::of(scratch, "out");
    fs::remove_dir_all(scratch.path("out")).unwrap();
    assert!(rows.iter().all(|row| row.status == "ok"), "{rows:#?}");
    rows.iter().filter(|row| row.metric == metric).map(|row| row.value.unwrap()).collect()
}

#[test]
fn every_generated_built_in_is_ok_at_a_small_size() {
    // CEPBen's are ten times longer than the rest, and `batches` reaches only them.
    let (small, names) =
        (format!("{}={}", SMALL.0, SMALL.1), Vec::from_iter(generated_workloads()));
    let mut args = vec!["--set", &small, "--set", "batches=50"];
    args.extend(names.iter().map(String::as_str));
    let results = run(&Scratch::new(), &args, "results");
    assert_eq!(results.len(), names.len());
    assert!(!results.contains(&0.0), "{results:?}");
}

/// Each example, with rows that meet all three of its queries.
const EXAMPLES: [(&str, &str); 4] = [
    (
        "examples/taxi",
        "pickup_datetime,pickup_location_id,dropoff_location_id,passenger_count,trip_distance,fare_amount,tip_amount
         2019-01-02 10:00:00,7,1,1,11.0,40.0,15.0
         2019-01-02 09:00:00,7,2,1,12.0,40.0,0
         2019-01-02 11:00:00,7,3,2,13.0,40.0,0",
    ),
    (
        "examples/weather",
        "origin,temp,wind_speed,precip,visib,time_hour
         X,60,NA,0.1,0.5,2013-03-01T01:00:00Z
         X,55,25,0,10,2013-03-01T02:00:00Z
         X,40,10,0,10,2013-03-01T09:00:00Z",
    ),
    (
        "examples/temperature",
        "timestamp,value
         2014-01-01 00:00:00,70
         2014-01-01 00:05:00,65
         2014-01-01 00:10:00,60
         2014-01-01 00:15:00,55
         2014-01-01 00:20:00,45",
    ),
    (
        "examples/sepsis",
        "Case ID;Activity;Complete Timestamp;CRP;LacticAcid
         NA;ER Sepsis Triage;2014/01/01 10:00:00.000;;
         NA;LacticAcid;2014/01/01 10:10:00.000;;5.5",
    ),
];

#[track_caller]
fn assert_all_queries_have_results(scratch: &Scratch, args: &[&str]) {
    let printed = scratch.run(&[&["results"], args].concat()).exits(0).stdout;
    let queries: HashSet<_> = printed.lines().map(|line| line.split(',').next()).collect();
    assert_eq!(queries.len(), 3, "{args:?} has results only for {queries:?}");
    assert_eq!(run(scratch, args, "results"), [printed.lines().count() as f64]);
}

#[test]
fn each_example_is_ok_and_has_results() {
    for (example, rows) in EXAMPLES {
        let scratch = Scratch::new();
        assert_all_queries_have_results(
            scratch.write("e.csv", rows),
            &[example, "--set", "file=e.csv"],
        );
    }
}

#[test]
fn what_init_prints_is_ok_and_has_results() {
    let mut csv = String::from("when;who;how much\n");
    (0..60).for_each(|n| writeln!(csv, "13.01.2024 9:{n:02};k{};{},5", n % 3, n % 7).unwrap());
    let scratch = Scratch::new();
    scratch.write("e.csv", csv).write("w.toml", scratch.run(&["init", "e.csv"]).exits(0).stdout);
    assert_all_queries_have_results(&scratch, &["w.toml"]);
}

#[test]
fn a_million_keys_that_each_come_once_take_the_memory_of_ten_thousand() {
    let args = ["patterns/one-off-keys", "--sweep", "keys=10000,1000000"];
    let peaks = run(&Scratch::new(), &args, "memory_peak");
    assert!(peaks[1] < 1.25 * peaks[0], "{peaks:?}");
}
