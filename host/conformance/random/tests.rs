use std::collections::BTreeSet;
use std::ops::Range;

use crate::conformance::abilities::Abilities;
use crate::conformance::case::{Case, Prepared};
use crate::conformance::catalog::{FEATURES, features_of};
use crate::conformance::feature::Feature;
use crate::query::{AggregateFunction, Expr, Function, Operation};

const SEEDS: Range<u64> = 0..300;

/// The forms that the checked query no longer tells apart.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "SELECT * ", " AS ", "\"odd name\"", "INCLUSIVE", " ASC ", " DESC ", "KEEP ALL",
    "USING STRICT", "USING NEXT", "USING ANY", "-> STRICT ", "-> NEXT ", "-> ANY ", "ANY (",
    "+ STRICT", "+ NEXT", "+ ANY", "?", "*[", "{2}", "{2,}", "{1,3}", "{0,2}", " r WITHIN",
    " NOT IN ", " NOT BETWEEN ", " NOT LIKE ", " IS NULL", " IS NOT NULL", " != ", " <> ",
    " ELSE ", "coalesce(", "abs(", "length(", "lower(", "upper(", " || ", " % ", " / ", "(- ",
    "event_time(", "prev(time)", "prev(w)", "count(*)", "'it''s'", "1e3", "TRUE", "FALSE",
    "avg(", "min(", "max(", "first(", "last(", "OUTER JOIN", "PERMUTE(", "{,2}", "PREV(FIRST(",
    "SKIP TO FIRST", "PAST LAST ROW", "BIGINT", "VARCHAR",
];

fn random(seed: u64) -> Case {
    Case::random(seed, &Abilities::default())
}

#[test]
fn random_workloads_cover_the_grammar_with_queries_that_have_results() {
    let prepare =
        |seed| random(seed).prepare().unwrap_or_else(|error| panic!("seed {seed}: {error:#}"));
    let cases: Vec<Prepared> = SEEDS.map(prepare).collect();
    let (mut emitting, mut fired) = (0, Vec::new());
    for case in &cases {
        for (query, id) in case.network.queries.iter().zip(0..) {
            emitting += usize::from(query.emit);
            if !query.emit || case.due.iter().any(|due| due.result.query == id) {
                fired.push(query);
            }
        }
    }
    let with_results = fired.iter().filter(|query| query.emit).count();
    assert!(
        with_results * 10 > emitting * 7,
        "only {with_results} of {emitting} queries have results"
    );

    let features: Vec<&Feature> = fired.iter().flat_map(|query| features_of(query)).collect();
    for feature in FEATURES {
        assert!(features.iter().filter(|&&used| used == feature).count() >= 5, "{}", feature.name);
    }
    let is_unused = |form: &&str| fired.iter().all(|query| !query.text.contains(form));
    assert_eq!(
        Vec::from_iter(FORMS.iter().copied().filter(is_unused)),
        [""; 0],
        "no query with results has these"
    );

    let parts = fired.iter().flat_map(|query| query.expressions()).flat_map(Expr::parts);
    let calls = parts.filter_map(|part| match part.operation {
        Operation::Call(function, _) => Some(function),
        _ => None,
    });
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(calls)), Function::ALL);
    let aggregates = fired.iter().flat_map(|query| &query.aggregates).map(|each| each.function);
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(aggregates)), AggregateFunction::ALL);

    let surveys = || cases.iter().map(|case| &case.input.survey);
    assert!(surveys().filter(|survey| survey.late > 0).count() > 25);
    assert!(surveys().filter(|survey| survey.out_of_order > 0).count() > 75);
    assert!(surveys().any(|survey| survey.earliest_ns < 0));
    // More events than instants means equal times.
    assert!(
        surveys().any(|survey| survey.events as i64 > survey.latest_ns - survey.earliest_ns + 1)
    );
    assert!(
        cases.iter().flat_map(|case| &case.due).any(|due| due
            .result
            .values
            .iter()
            .any(|value| value.is_null()))
    );
}

#[test]
fn a_seed_gives_one_workload() {
    assert_eq!(random(7).text(), random(7).text());
    assert_ne!(random(7).text(), random(8).text());
}
