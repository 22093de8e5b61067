//! The CSV files and histogram logs, as other tools read them.

use std::collections::HashMap;
use std::process::Command;

use serde_json::json;

use super::sample::{self, REFERENCE, files, log_of_responses};
use crate::markdown::blocks;
use crate::support::{Output, Scratch, Summary, in_repository};

fn reported(change: impl FnOnce(&mut sample::Set)) -> Scratch {
    let scratch = Scratch::new();
    sample::altered(&scratch, "results/filter", change);
    scratch.run(&["report", "results/filter", "--no-pdf"]).exits(0);
    scratch
}

#[test]
fn runs_csv_has_a_row_for_each_run_and_every_file_a_last_column_for_each_swept_param() {
    let scratch = reported(|set| set.set_speeds([1.0, 2.0, 4.0], [1.0; 3]));
    for (name, text) in files(&scratch, "results/filter", ".csv") {
        assert!(text.lines().next().unwrap().ends_with(",queries"), "{name}");
    }
    let text = scratch.read("results/filter/runs.csv");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let rows = reader.deserialize().map(|row: Result<HashMap<String, String>, _>| row.unwrap());
    let rows: Vec<_> = rows.filter(|r| r["engine"] == "reference" && r["queries"] == "4").collect();
    let runs: Vec<_> = rows.iter().map(|r| [&r["round"], &r["pass"], &r["throughput"]]).collect();
    let expected = [
        ["0", "flat-out", "1000000"],
        ["0", "paced", ""],
        ["1", "flat-out", "2000000"],
        ["2", "flat-out", "4000000"],
    ];
    assert_eq!(runs, expected);
    assert!(rows[0]["response_p50"].is_empty() && rows[1]["response_p50"].parse::<f64>().is_ok());
}

#[test]
fn a_swept_param_never_takes_the_name_of_another_column() {
    let scratch = reported(|set| set.manifest["scenarios"][0]["swept"] = json!({ "value": "-3" }));
    let summary = scratch.read("results/filter/summary.csv");
    let lines: Vec<&str> = summary.lines().collect();
    assert!(lines[0].ends_with(",unit,param:value,queries") && lines[1].ends_with(",-3,"));
}

#[test]
fn the_interval_of_a_share_stays_within_1() {
    let scratch = reported(|set| {
        let first =
            set.rounds.iter().find(|round| round.id() == (0, REFERENCE, 0)).unwrap().clone();
        for (number, counts) in [(0, [1, 9]), (1, [5, 5])] {
            let mut round = first.clone();
            round.json["round"] = json!(number);
            round.log = Some(log_of_responses([(1_000, counts[0]), (1_000_000_000, counts[1])]));
            set.rounds.push(round);
        }
    });
    let summary = Summary::of(&scratch, "results/filter");
    let misses = summary.find("reference", "deadline_misses").unwrap();
    assert!((misses.value.unwrap() - 0.45_f64.sqrt()).abs() < 1e-9, "{misses:?}");
    assert_eq!(misses.high, Some(1.0));
}

#[test]
#[ignore = "needs pandas; .ci/full.d/pandas runs it"]
fn pandas_opens_the_csv_files_as_the_manual_shows() {
    let scratch = reported(|set| set.set_speeds([1.0, 2.0, 4.0], [8.0; 3]));
    let manual = in_repository("docs/reports.md");
    scratch.write("manual.py", blocks(&manual).find(|block| block.info == "python").unwrap().text);
    let output = Output::of(Command::new("python3").arg("manual.py").current_dir(scratch.path("")));
    let table = output.exits(0).stdout;
    let last: Vec<&str> = table.lines().next_back().unwrap().split_whitespace().collect();
    assert_eq!(last, ["4", "4.0", "1.0"], "{table}");
}

#[test]
#[ignore = "needs Java and HdrHistogram; .ci/full.d/histograms runs it"]
fn javas_histogram_log_processor_reads_a_log_with_and_without_a_tag() {
    let scratch = reported(|_| {});
    let jar = std::env::var("HDRHISTOGRAM_JAR").expect("HDRHISTOGRAM_JAR names the jar");
    let total_count = |options: &[&str]| -> u64 {
        let mut java = Command::new("java");
        java.args(["-cp", &jar, "org.HdrHistogram.HistogramLogProcessor", "-o", "out"]);
        java.args(["-i", "results/filter/runs/s1-e0-r0.hlog"]).args(options);
        let output = Output::of(java.current_dir(scratch.path(""))).exits(0);
        assert!(!output.stderr.contains("Exception"), "{options:?}: {}", output.stderr);
        let percentiles = scratch.read("out.hgrm");
        let (_, count) = percentiles.split_once("Total count    =").expect(&percentiles);
        count.split_once(']').unwrap().0.trim().parse().unwrap()
    };
    let round = scratch.read("results/filter/runs/s1-e0-r0.json");
    let mut round = sample::Round { json: serde_json::from_str(&round).unwrap(), log: None };
    let run = round.run("paced").unwrap();
    assert_eq!(total_count(&[]), run["results"]);
    assert_eq!(total_count(&["-tag", "system"]), run["results"]);
    assert_eq!(total_count(&["-tag", "response.3"]), run["results_by_query"][3]);
}
