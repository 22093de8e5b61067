//! Workloads all the way through `run`, on the reference engine.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::support::{Scratch, Summary, repository};

/// Runs workloads in the cheapest way, insists that each is `ok`, and gives one metric of each cell.
fn run(scratch: &Scratch, args: &[&str], metric: &str) -> Vec<f64> {
    let cheap = ["run", "-e", "reference", "--runs", "1", "--no-pace", "--no-fuel", "--out", "out"];
    scratch.run(&[&cheap, args].concat()).exits(0);
    let Summary(rows) = Summary::of(scratch, "out");
    fs::remove_dir_all(scratch.path("out")).unwrap();
    assert!(rows.iter().all(|row| row.status == "ok"), "{rows:#?}");
    rows.iter().filter(|row| row.metric == metric).map(|row| row.value.unwrap()).collect()
}

fn generated_workloads() -> Vec<String> {
    let folder = repository("workloads");
    let files = glob::glob(&format!("{}/*/*.toml", folder.display())).unwrap().flatten();
    let name = |file: &Path| file.strip_prefix(&folder).unwrap().with_extension("");
    let names = files.map(|file| name(&file).display().to_string());
    names.filter(|name| !name.starts_with("cases/") && !name.starts_with("examples/")).collect()
}

#[test]
fn every_generated_built_in_is_ok_at_a_small_size() {
    // CEPBen's are ten times longer than the rest, and `batches` reaches only them.
    let names = generated_workloads();
    assert!(names.len() > 30, "{names:?}");
    let mut args = vec!["--set", "size=0.01", "--set", "batches=50"];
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

/// The values of one query's results on a file, as JSON.
fn values_on_file(workload: &str, rows: &str, query: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let output = scratch.write("e.csv", rows).run(&["results", workload, "--set", "file=e.csv"]);
    let printed = output.exits(0).stdout;
    let results = printed.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    let wanted = results.filter(|result| result["query"] == query);
    let mut values: Vec<String> = wanted.map(|result| result["values"].to_string()).collect();
    values.sort();
    values
}

#[test]
fn debs_2014_reads_the_challenges_layout() {
    // The third row is of work, not load. The last is a day after the first, less two slices.
    let rows = "1,1378000800,10.0,1,1,0,7\n2,1378000801,50.0,1,2,0,7\n3,1378000801,999.0,0,2,0,7\n\
                4,1378085400,30.0,1,1,0,7\n";
    assert_eq!(values_on_file("debs/plugs", rows, "house_forecast"), ["[7,20.0]", "[7,60.0]"]);
    let outliers = values_on_file("debs/plugs", rows, "outliers");
    assert_eq!(outliers, [["[7,0.0]"; 4], ["[7,50.0]"; 4]].concat());
}

#[test]
fn debs_2015_reads_the_challenges_layout() {
    // This place is 159.9 cells east and 168.8 south of the centre of the first.
    let here = "-73.956528,40.716976";
    let trip = |taxi: &str, from: &str, fare: &str| {
        let times = "2013-01-01 00:00:00,2013-01-01 00:02:00";
        format!("{taxi},D1,{times},120,0.44,{from},{here},CSH,{fare},0.5,0.5,1.00,0,9\n")
    };
    let rows = trip("T1", here, "3.50") + &trip("T2", here, "5.50") + &trip("T3", "0.0,0.0", "9");
    assert_eq!(values_on_file("debs/taxis", &rows, "routes"), ["[161,170,161,170,2]"; 6]);
    assert_eq!(values_on_file("debs/taxis", &rows, "profit"), ["[321,339,2,550.0]"; 3]);
}

#[test]
fn debs_2022_reads_the_challenges_layout() {
    let rows = "# A licence\r\n#\r\nID,SecType,Date,Time,Ask,Last\n#'Unique ID','Security Type'\n\
                A.FR,E,08-11-2021,09:00:00.000,,7.000000,\nA.FR,E,08-11-2021,09:01:00.000,,39.000000,\n\
                A.FR,E,08-11-2021,09:02:00.000,40.000000,,\nB.NL,I,08-11-2021,09:02:00.000,,0.000000,\n";
    assert_eq!(values_on_file("debs/ticks", rows, "crossovers"), [r#"["A.FR","buy"]"#]);
    let averages = values_on_file("debs/ticks", rows, "averages");
    let (_, fast, slow): (String, f64, f64) = serde_json::from_str(&averages[0]).unwrap();
    assert!((fast - 2.0).abs() < 1e-9 && (slow - 78.0 / 101.0).abs() < 1e-9, "{averages:?}");
}
