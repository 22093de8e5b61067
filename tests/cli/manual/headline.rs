use std::fs;

use super::shell;
use crate::support::{Scratch, repository};

#[test]
fn the_published_tables_are_those_of_the_published_result_set() {
    let scratch = Scratch::new();
    let set = repository("results/quick");
    shell(&scratch, &format!("cp -r '{}' . && cepbench report quick", set.display())).exits(0);
    for (page, table) in [
        ("README.md", "throughput"),
        ("docs/comparison.md", "throughput"),
        ("docs/comparison.md", "response-p99"),
    ] {
        let table = scratch.read(&format!("quick/tables/{table}.md"));
        let (_caption, rows) = table.split_once("\n\n").unwrap();
        assert!(fs::read_to_string(repository(page)).unwrap().contains(rows), "{page}:\n{rows}");
    }
}
