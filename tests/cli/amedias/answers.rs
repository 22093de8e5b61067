//! What the engine accepts is right, and what it declines has a reason.

use super::random::Generator;
use super::{engine, run};
use crate::support::Scratch;

#[test]
fn every_combination_of_options_agrees_with_the_oracle() {
    let mut combinations = Vec::new();
    for order in ["natural", "A1", "A2", "adaptive"] {
        for search in ["binary", "natural", "V1", "V2", "V3", "adaptive"] {
            for composite in ["one-step", "two-step", "adaptive"] {
                combinations.push(format!("order={order},search={search},composite={composite}"));
            }
        }
    }
    let summary = run(&Generator::workload(1, 60, 50), &[], &combinations);
    assert!(summary.value(&combinations[0], "results") > 1000.0);
    let reordered = "order=A2,search=V1,composite=one-step";
    assert!(summary.value(reordered, "counter_filter_reorderings") > 0.0);
}

#[test]
fn random_profiles_agree_with_the_oracle_at_any_batch_size() {
    let options = [
        "order=adaptive",
        "order=A1,search=V3,composite=two-step",
        "order=A2,search=V1,composite=one-step",
    ];
    for (seed, queries, batch_size) in [(2, 12, 1), (3, 150, 7), (4, 300, 64), (5, 300, 1000)] {
        println!("seed {seed}");
        let summary = run(&Generator::workload(seed, queries, batch_size), &[], &options);
        assert!(summary.value(options[0], "results") > 10.0 * queries as f64);
    }
}

#[test]
fn it_answers_the_filters_and_patterns_of_cepben_and_the_case_studies() {
    for workload in ["cepben/filter", "cepben/pattern", "amedias/facility"] {
        let summary = run(workload, &["events=4000"], &["order=adaptive"]);
        assert!(summary.value("adaptive", "results") > 0.0, "{workload}");
    }
    for workload in ["amedias/changing", "amedias/changing-composite"] {
        let summary = run(workload, &["size=0.1", "remove=true"], &["order=adaptive"]);
        assert!(summary.value("adaptive", "results") > 0.0, "{workload}");
    }
}

#[test]
fn wildcards_and_overlapping_ranges_take_linear_memory() {
    let memory_bytes = |profiles: &str| {
        let params = [profiles, "events=100", "domain=1000", "width=200", "wildcards=10"];
        run("amedias/primitive", &params, &["order=natural"]).value("natural", "memory_peak")
    };
    let (few, many) = (memory_bytes("profiles=500"), memory_bytes("profiles=2000"));
    assert!(many < 4.5 * few && many < 2000.0 * 10_000.0, "{few} and {many} bytes");
}

fn workload_of(queries: &[&str]) -> String {
    let input = "stream.T = { n = 'int', m = 'int', s = 'string' }\n\
                 [[source]]\nevents = 3\nfields = { n = 1, m = 2, s = 'a' }\n";
    let tables = queries.iter().map(|text| format!("[[query]]\ntext = \"{text}\"\n"));
    tables.fold(input.into(), |workload, table| workload + &table)
}

#[test]
fn a_query_outside_the_model_is_declined_with_its_reason() {
    for (query, reason) in [
        ("SELECT count(*) FROM T WINDOW TUMBLING 1s", "without windows"),
        ("SELECT a.n FROM T a JOIN T b WITHIN 1s", "without joins"),
        ("SELECT n FROM q0", "raw streams"),
        ("SELECT n FROM T WHERE n = 1 OR m = 1", "only by AND"),
        ("SELECT n FROM T WHERE n < m", "with constants"),
        ("SELECT n FROM T WHERE n + 1 = 2", "with constants"),
        ("SELECT n FROM T WHERE s LIKE 'a%'", "LIKE"),
        ("SELECT a.n FROM PATTERN T a -> T b[n > a.n]", "other steps"),
        ("SELECT a.n FROM PATTERN T a -> T b+", "repeated"),
        ("SELECT a.n FROM PATTERN T a -> (T b OR T c)", "groups"),
        ("SELECT a.n FROM PATTERN T a -> NOT T b -> T c", "without NOT"),
        ("SELECT a.n FROM PATTERN T a -> NOT T b WITHIN 1s", "without NOT"),
        ("SELECT a.n FROM PATTERN T a -> T b USING STRICT", "without STRICT"),
        ("SELECT a.n FROM PATTERN T a -> T b PARTITION BY n", "without PARTITION BY"),
        ("SELECT a.n FROM PATTERN T a -> T b WITHIN 3 EVENTS", "without WITHIN n EVENTS"),
        ("SELECT count(a) FROM PATTERN T a -> T b", "without aggregates"),
        ("SELECT n FROM T THROTTLE 1s", "without THROTTLE"),
        ("SELECT round(n, -1) FROM T", "without functions"),
        ("SELECT regexp_like(s, 'a') FROM T", "does not have the function `regexp_like`"),
        ("SELECT n FROM T WINDOW TUMBLING 1s ORDER BY n LIMIT 1", "without windows"),
        (
            "SELECT * FROM T MATCH_RECOGNIZE (MEASURES X.n AS n PATTERN (X) DEFINE X AS n > 0)",
            "without MATCH_RECOGNIZE",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("w.toml", workload_of(&["SELECT n FROM T", query]));
        let output = scratch.run(&["results", "w.toml", "-e", &engine("order=adaptive")]);
        output.exits(1).says("unsupported").says(reason);
    }
}

/// A profile on each of as many fields, and a sequence of as many steps.
fn wide_and_long(fields: usize, steps: usize) -> String {
    let each_field = |separator: &str, text: &str| {
        Vec::from_iter((0..fields).map(|field| format!("f{field} = {text}"))).join(separator)
    };
    let sequence = Vec::from_iter((0..steps).map(|step| format!("T e{step}"))).join(" -> ");
    format!(
        "stream.T = {{ {} }}\n[[source]]\nevents = 70\nfields = {{ {} }}\n\
         [[query]]\ntext = 'SELECT f0 FROM T WHERE {}'\n\
         [[query]]\ntext = 'SELECT e0.f0 FROM PATTERN {sequence}'\n",
        each_field(", ", "'int'"),
        each_field(", ", "1"),
        each_field(" AND ", "1"),
    )
}

#[test]
fn it_takes_500_fields_and_64_steps_and_declines_more() {
    let summary = run(&wide_and_long(500, 64), &[], &["order=adaptive"]);
    assert_eq!(summary.value("adaptive", "results"), 70.0 + 7.0);
    for (fields, steps, reason) in [(501, 64, "at most 500 fields"), (1, 65, "at most 64 steps")] {
        let scratch = Scratch::new();
        scratch.write("w.toml", wide_and_long(fields, steps));
        let output = scratch.run(&["results", "w.toml", "-e", &engine("order=adaptive")]);
        output.exits(1).says("unsupported").says(reason);
    }
}

#[test]
fn an_unknown_option_or_value_is_refused_with_the_known_ones() {
    let scratch = Scratch::new();
    scratch.write("w.toml", workload_of(&["SELECT n FROM T"]));
    let output = scratch.run(&["results", "w.toml", "-e", &engine("order=A3")]);
    output.exits(2).says("`order` cannot be `A3`; use natural, A1, A2 or adaptive");
    let output = scratch.run(&["results", "w.toml", "-e", &engine("serch=V1")]);
    output.exits(2).says("`serch`").says("search");
}
