//! The cases of `workloads/cases`.

use std::fs;
use std::path::PathBuf;

use cepbench::{Expected, Workload};
use serde_json::{Value, from_value, json};

use crate::support::{Scratch, repository};

/// Whether a line, as `cepbench results` prints them, counts as this result.
fn is_line_of(expected: &Expected, query: &str, line: &Value) -> bool {
    let mut given = expected.result.clone();
    given.values = from_value(line["values"].clone()).unwrap();
    let head = json!([query, given.time_ns, given.trigger, given.target]);
    head == json!([line["query"], line["time"], line["trigger"], line["target"]])
        && expected.accepts(&given)
}

/// Asserts that the lines are the oracle's answer, in any order.
fn assert_answers(workload: &Workload, lines: &str, what: &str) {
    let mut lines: Vec<Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let queries = workload.queries();
    let take_its_line = |expected: Expected| {
        let query = &queries[expected.result.query as usize].name;
        let place = lines.iter().position(|line| is_line_of(&expected, query, line));
        lines.swap_remove(place.unwrap_or_else(|| panic!("{what} lacks {expected:?}")));
        Ok(())
    };
    workload.each_expected(take_its_line).unwrap();
    assert!(lines.is_empty(), "{what} also has {lines:?}");
}

#[test]
fn the_oracle_gives_the_known_answer_of_every_case_at_every_batch_size() {
    let entries = fs::read_dir(repository("workloads/cases")).unwrap();
    let files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    let cases: Vec<_> =
        files.iter().filter(|file| file.extension().is_some_and(|kind| kind == "toml")).collect();
    assert_eq!(2 * cases.len() + 1, files.len(), "each case has an answer, besides the README");

    let scratch = Scratch::new();
    for case in cases {
        let path = case.to_str().unwrap();
        let workload = Workload::open(path, &[]).unwrap();
        let known = fs::read_to_string(case.with_extension("jsonl")).unwrap();
        assert_answers(&workload, &known, &format!("the known answer of {path}"));
        for batch_size in ["1", "7", "20000"] {
            let printed = scratch.run(&["results", path, "--batch-size", batch_size]).exits(0);
            assert_answers(&workload, &printed.stdout, &format!("{path} at {batch_size}"));
        }
    }
}
