use std::collections::HashSet;
use std::fs;

use crate::workload::{built_ins, select};

use super::*;

/// What makes any generated built-in workload small.
const SMALL: (&str, &str) = ("size", "0.01");

fn built_in(name: &str, set: &[(&str, &str)]) -> Definition {
    with(select(name).unwrap().remove(0).definition, set)
}

fn generated_workloads() -> impl Iterator<Item = String> {
    let workloads = built_ins().into_iter().filter(|listing| !listing.is_suite);
    workloads.map(|listing| listing.name).filter(|name| !name.starts_with("examples/"))
}

#[test]
fn every_file_under_workloads_is_listed_with_a_description() {
    let listed: HashSet<String> = built_ins().into_iter().map(|listing| listing.name).collect();
    let suites =
        "quick rules cepben amedias disorder patterns nexmark linear-road debs yahoo beast scale";
    for suite in suites.split(' ') {
        assert!(listed.contains(suite), "{suite}");
        for file in fs::read_dir(repository(&format!("workloads/{suite}"))).into_iter().flatten() {
            let name = format!("{suite}/{}", file.unwrap().path().file_stem().unwrap().display());
            assert!(listed.contains(&name), "{name}");
        }
    }
}

#[test]
fn every_swept_value_of_every_suite_loads() {
    for suite in built_ins().into_iter().filter(|listing| listing.is_suite) {
        for selection in select(&suite.name).unwrap() {
            let small = with(selection.definition, &[SMALL]);
            Workload::load(&small).unwrap();
            for (param, values) in &selection.sweep {
                for value in values {
                    Workload::load(&with(small.clone(), &[(param, value)])).unwrap();
                }
            }
        }
    }
}

#[test]
fn a_suite_that_takes_queries_one_at_a_time_leaves_none_out() {
    let emitting = |definition: &Definition| -> HashSet<String> {
        let queries = Workload::load(definition).unwrap().network.queries.into_iter();
        queries.filter(|query| query.emit).map(|query| query.name).collect()
    };
    for suite in ["rules", "nexmark", "beast", "debs"] {
        for selection in select(suite).unwrap() {
            let [(param, values)] = &selection.sweep[..] else { continue };
            let alone = |value| emitting(&with(selection.definition.clone(), &[(param, value)]));
            let each: Vec<_> = values.iter().map(|value| alone(value)).collect();
            assert!(each.iter().all(|names| !names.is_empty()), "{each:?}");
            let all: HashSet<String> = each.into_iter().flatten().collect();
            assert_eq!(all, emitting(&selection.definition));
        }
    }
}

#[test]
fn at_a_small_size_every_query_has_results() {
    for name in generated_workloads() {
        let counts = try_load(&built_in(&name, &[SMALL])).unwrap().result_counts();
        // A-MEDIAS's profiles are so selective that most wait in vain, as in the paper.
        let due = if name.starts_with("amedias/") { 1 } else { counts.len() };
        assert!(
            counts.iter().filter(|count| **count > 0).count() >= due.max(1),
            "{name}: {counts:?}"
        );
    }
}

#[test]
fn cepben_comes_within_a_quarter_of_the_thesis_result_counts() {
    for (name, thesis) in [
        ("cepben/filter", [3_077_108.0, 28_821_616.0]),
        ("cepben/transform", [6_248_000.0, 58_731_250.0]),
        ("cepben/pattern", [990_876.0, 11_086_190.0]),
    ] {
        for (queries, due, seed) in [("10", thesis[0], "1"), ("100", thesis[1], "77")] {
            let set = [("queries", queries), ("batches", "1"), ("seed", seed)];
            let loaded = try_load(&built_in(name, &set)).unwrap();
            let counts = loaded.result_counts();
            let ratio = 500.0 * counts.iter().sum::<u64>() as f64 / due;
            assert!((0.75..1.25).contains(&ratio), "{name} with {queries}: {ratio}");
            assert!(!counts.contains(&0));
            let texts: HashSet<_> =
                loaded.workload.network.queries.iter().map(|q| &q.text).collect();
            assert_eq!(texts.len(), counts.len(), "{name} repeats a query");
        }
    }
}

#[test]
fn a_seed_gives_the_same_events_at_any_batch_size() {
    let hash = |name, batches, batch_size, seed| {
        let set = [("batches", batches), ("batch_size", batch_size), ("seed", seed)];
        try_load(&built_in(name, &set)).unwrap().survey.sha256
    };
    let pinned = "2e88c2e780087643ee214a7c5dc3353ad10697aeda6696b0d72ca99022d137f4";
    assert_eq!(hash("cepben/filter", "100", "200", "1"), pinned);
    for name in ["cepben/filter", "cepben/transform", "cepben/pattern", "cepben/mixed"] {
        assert_eq!(hash(name, "20", "1000", "1"), pinned, "{name}");
    }
    assert_ne!(hash("cepben/filter", "20", "1000", "2"), pinned);
}
