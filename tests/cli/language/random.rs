//! Random workloads. A failure names its case, whose name holds its seed.

use std::ops::Range;

use cepbench::internals::conformance::{Case, FEATURES, Feature, Prepared};

const USUAL_SEEDS: Range<u64> = 0..120;

/// `CEPBENCH_TEST_SEEDS=1000..21000` asks for a longer run.
fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("CEPBENCH_TEST_SEEDS") else { return USUAL_SEEDS };
    let (start, end) = range.split_once("..").expect("CEPBENCH_TEST_SEEDS is FIRST..END");
    start.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_built_in_engine_agrees_with_the_oracle_on_random_workloads() {
    super::assert_engines_agree(seeds().map(Case::random));
}

#[test]
fn random_workloads_cover_the_grammar_with_queries_that_have_results() {
    let prepare = |seed| {
        Case::random(seed).prepare().unwrap_or_else(|error| panic!("seed {seed}: {error:#}"))
    };
    let cases: Vec<Prepared> = USUAL_SEEDS.map(prepare).collect();
    let (mut emitting, mut fired) = (0, Vec::new());
    for case in &cases {
        for (query, id) in case.network.queries.iter().zip(0..) {
            emitting += usize::from(query.emit);
            if !query.emit || case.due.iter().any(|result| result.result.query == id) {
                fired.push(query);
            }
        }
    }
    let with_results = fired.iter().filter(|query| query.emit).count();
    assert!(
        with_results * 10 > emitting * 7,
        "only {with_results} of {emitting} queries have results"
    );

    let features: Vec<&Feature> = fired.iter().flat_map(|query| Feature::of(query)).collect();
    for feature in FEATURES {
        assert!(features.iter().filter(|&&used| used == feature).count() >= 5, "{feature:?}");
    }
    // The forms that the checked query no longer tells apart.
    let forms = [
        "SELECT * ",
        " AS ",
        "\"odd name\"",
        "INCLUSIVE",
        " ASC ",
        " DESC ",
        "KEEP ALL",
        "USING STRICT",
        "USING NEXT",
        "USING ANY",
        "-> STRICT ",
        "-> NEXT ",
        "-> ANY ",
        "ANY (",
        "+ STRICT",
        "+ NEXT",
        "+ ANY",
        "?",
        "*[",
        "{2}",
        "{2,}",
        "{1,3}",
        "{0,2}",
        " r WITHIN",
        " NOT IN ",
        " NOT BETWEEN ",
        " NOT LIKE ",
        " IS NULL",
        " IS NOT NULL",
        " != ",
        " <> ",
        " ELSE ",
        "coalesce(",
        "abs(",
        "length(",
        "lower(",
        "upper(",
        " || ",
        " % ",
        " / ",
        "(- ",
        "event_time(",
        "prev(time)",
        "prev(w)",
        "count(*)",
        "'it''s'",
        "1e3",
        "TRUE",
        "FALSE",
        "avg(",
        "min(",
        "max(",
        "first(",
        "last(",
    ];
    let is_unused = |form: &&str| fired.iter().all(|query| !query.text.contains(form));
    assert_eq!(
        Vec::from_iter(forms.into_iter().filter(is_unused)),
        [""; 0],
        "no query with results has these"
    );

    let surveys = || cases.iter().map(|case| &case.input.survey);
    assert!(surveys().filter(|survey| survey.late > 0).count() > 10);
    assert!(surveys().filter(|survey| survey.out_of_order > 0).count() > 30);
    assert!(surveys().any(|survey| survey.earliest_ns < 0));
    // More events than instants means equal times.
    assert!(
        surveys().any(|survey| survey.events as i64 > survey.latest_ns - survey.earliest_ns + 1)
    );
    assert!(
        cases.iter().flat_map(|case| &case.due).any(|result| result
            .result
            .values
            .iter()
            .any(|value| value.is_null()))
    );
}

#[test]
fn a_seed_gives_one_workload() {
    assert_eq!(Case::random(7).text(), Case::random(7).text());
    assert_ne!(Case::random(7).text(), Case::random(8).text());
}
