//! SQLite as an outside check on the oracle.

use cepbench::internals::conformance::{Case, FEATURES, Outcome};

use super::{assert_agrees_on_random_events, assert_conforms, built, with_queries};
use crate::support::Scratch;

const NO_PATTERNS: &str = "SQLite has no pattern matching";
/// The fixed case with an average of floats whose sum is not finite.
const OVERFLOWING_AVERAGE: &str = "aggregate-corners";

#[test]
#[ignore = "needs adapters/build"]
fn sqlite_agrees_with_the_oracle_on_every_kind_of_relational_query() {
    let fixed = Case::fixed().into_iter().filter(|case| case.name != OVERFLOWING_AVERAGE);
    let cases: Vec<Case> = fixed.chain((0..120).map(super::random)).collect();
    let report = assert_conforms("sqlite", cases.iter().cloned());
    assert_eq!(Vec::from_iter(report.reasons().iter().map(|(reason, _)| *reason)), [NO_PATTERNS]);

    // Agreeing on an empty answer proves little.
    let has_results = cases.iter().flat_map(|case| {
        let case = case.prepare().unwrap();
        let ids = 0..case.network.queries.len() as u32;
        ids.map(move |id| case.due.iter().any(|result| result.result.query == id))
    });
    let checked: Vec<_> = (report.trials.iter().zip(has_results))
        .filter(|(trial, has_results)| trial.outcome == Outcome::Right && *has_results)
        .flat_map(|(trial, _)| &trial.features)
        .collect();
    for feature in FEATURES.iter().filter(|f| f.area != "pattern" && f.name != "emit = false") {
        let count = checked.iter().filter(|used| ***used == feature).count();
        assert!(count >= 10, "only {count} queries with results have {feature:?}");
    }
}

#[test]
#[ignore = "needs adapters/build"]
fn an_average_that_overflows_in_sqlite_is_shown_as_a_failure() {
    let output = Scratch::new().run(&["conform", &built("sqlite"), "--random", "0"]);
    output.exits(1).prints(", 1 failed").prints(OVERFLOWING_AVERAGE).prints("avg(x)");
}

#[test]
#[ignore = "needs adapters/build"]
fn sqlite_follows_the_query_language_where_its_own_habits_differ() {
    let queries = [
        "SELECT v + 9223372036854775807, v * 4611686018427387905, -9223372036854775807 - v FROM A",
        "SELECT (v - 9223372036854775807) / -1, abs(v - 9223372036854775807) FROM A",
        "SELECT -(v - 9223372036854775807), (v - 9223372036854775807) % -1 FROM A",
        "SELECT v / w, v % w, x / w, x % 0.75, x * 1e308, x * 1e308 - x * 1e308 FROM A",
        "SELECT k LIKE 'p%', k LIKE 'R_', upper(k), length(k), k < 'a' FROM A",
        "SELECT sum(v + 9223372036854775000) FROM A WINDOW SLIDING 5 EVENTS",
        "SELECT k, f FROM A WINDOW TUMBLING 1d GROUP BY k, f ORDER BY min(w) LIMIT 3",
        // Long enough to be given an index on its keys.
        "SELECT l.n, r.n FROM A l JOIN B r ON l.k = r.k AND l.f = r.f WITHIN 20 EVENTS",
    ];
    assert_agrees_on_random_events("sqlite", 0..12, &queries);
}

#[test]
#[ignore = "needs adapters/build"]
fn a_query_past_one_of_sqlites_limits_is_declined_with_its_reason() {
    let wide = format!("SELECT {} FROM A", ["v"; 2500].join(", "));
    let scratch = Scratch::new();
    scratch.write("w.toml", with_queries(&super::random(0).text(), &[&wide]));
    let output = scratch.run(&["results", "w.toml", "-e", &built("sqlite")]);
    output.exits(1).says("unsupported").says("too many columns");
}
