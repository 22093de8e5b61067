use std::fs;

use super::shell;
use crate::support::{Scratch, repository};

/// Each pair is a page, and the name of a table of the set that it must show.
fn assert_pages_show(set: &str, tables: &[(&str, &str)]) {
    let scratch = Scratch::new();
    let folder = repository("results").join(set);
    let script = format!("cp -r '{}' . && cepbench report {set} --no-pdf", folder.display());
    shell(&scratch, &script).exits(0);
    for (page, table) in tables {
        let table = scratch.read(&format!("{set}/tables/{table}.md"));
        let (_caption, rows) = table.split_once("\n\n").unwrap();
        assert!(fs::read_to_string(repository(page)).unwrap().contains(rows), "{page}:\n{rows}");
    }
}

#[test]
fn the_tables_of_outside_engines_are_those_of_their_result_set() {
    let page = "docs/comparison.md";
    assert_pages_show("rules", &[("README.md", "overall"), (page, "overall"), (page, "status")]);
}

#[test]
fn the_tables_of_the_default_run_are_those_of_its_result_set() {
    let page = "docs/comparison.md";
    assert_pages_show("quick", &[(page, "throughput"), (page, "response-p99")]);
}
