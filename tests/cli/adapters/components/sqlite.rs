//! SQLite as an outside check on the oracle.

use super::{
    assert_agrees_on_random_events, built, conform, random_events, right_and_results, with_queries,
};
use crate::support::Scratch;

#[test]
#[ignore = "needs adapters/build"]
fn sqlite_agrees_with_the_oracle_on_all_that_it_accepts_but_an_average_that_overflows() {
    let output = conform("sqlite", 120).exits(1).prints(", 1 failed");
    let output = output.prints("aggregate-corners").prints("avg(x)");
    let [right, results] = right_and_results(&output);
    assert!(right >= 1000 && results >= 10 * right, "{right} queries, {results} results");

    // Each row of the table ends with the feature's right, failed and declined queries.
    for row in output.stdout.lines().filter(|row| row.contains(" yes ")) {
        let right: u64 = row.split_whitespace().nth_back(2).unwrap().parse().unwrap();
        assert!(right >= 10, "too few queries have tried this feature: {row}");
    }
    let reasons = output.stdout.lines().filter(|line| line.starts_with("declined "));
    for reason in reasons {
        let is_expected = ["SQLite has no pattern matching", "the adapter has no SQL for"];
        assert!(is_expected.iter().any(|words| reason.contains(words)), "{reason}");
    }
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
    scratch.write("w.toml", with_queries(&random_events(0), &[&wide]));
    let output = scratch.run(&["results", "w.toml", "-e", &built("sqlite")]);
    output.exits(1).says("unsupported").says("too many columns");
}
