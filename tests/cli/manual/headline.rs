//! A comment such as `<!-- rules: overall -->` says that a table of `results/rules.tar.xz` follows.

use std::fs::{self, File};

use liblzma::read::XzDecoder;

use super::files_in;
use crate::support::{Scratch, repository};

/// Unpacks a set, and writes its tables of throughput and of the latencies that these names end in.
fn report(set: &str, tables: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let archive = File::open(repository(&format!("results/{set}.tar.xz"))).unwrap();
    tar::Archive::new(XzDecoder::new(archive)).unpack(scratch.path("")).unwrap();
    let mut metrics = vec!["response_p50", "response_p99", "targeted_p99"];
    metrics.retain(|metric| tables.iter().any(|name| name.ends_with(&metric.replace('_', "-"))));
    metrics.push("throughput");
    scratch.run(&["report", set, "--no-pdf", "--metric", &metrics.join(",")]).exits(0);
    scratch
}

#[test]
fn every_published_table_is_that_of_its_result_set() {
    let mut pages = vec![repository("README.md"), repository("docs/comparison.md")];
    pages.extend(files_in("results", ".md"));
    let texts: Vec<String> = pages.iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    assert!(texts[0].contains("<!-- rules: overall -->"), "the README has no headline");

    let mut tables_checked = 0;
    let mut outdated = Vec::new();
    for archive in files_in("results", ".tar.xz") {
        let set = archive.file_name().unwrap().to_str().unwrap().trim_end_matches(".tar.xz");
        let mark = format!("<!-- {set}: ");
        let shown = texts.iter().flat_map(|text| text.split(&mark).skip(1));
        let (names, rests): (Vec<&str>, Vec<&str>) =
            shown.map(|after_mark| after_mark.split_once(" -->\n").unwrap()).unzip();
        assert!(!names.is_empty(), "no page shows a table of {set}");
        let scratch = report(set, &names);
        for (name, rest) in names.iter().zip(rests) {
            let table = scratch.read(&format!("{set}/tables/{name}.md"));
            let (_caption, rows) = table.split_once("\n\n").unwrap();
            if !rest.starts_with(rows) {
                outdated.push(format!("{set}: {name} should be\n{rows}"));
            }
            tables_checked += 1;
        }
    }
    assert!(outdated.is_empty(), "{}", outdated.join("\n"));
    let marks: usize = texts.iter().map(|text| text.matches("<!-- ").count()).sum();
    assert_eq!(tables_checked, marks, "a table names a set that is not there");
}

#[test]
fn the_published_sets_stay_small_enough_to_clone() {
    let bytes: u64 =
        files_in("results", ".tar.xz").iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!(bytes < 20_000_000, "{bytes} bytes");
}
