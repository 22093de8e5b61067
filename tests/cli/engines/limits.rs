//! The largest queries that the language allows, and times at the ends of their range.

use super::run;
use crate::support::Scratch;

const INPUT: &str = "batch_size = 16\nstream.A = { n = 'int', k = 'int' }\n\
                     [[source]]\nevents = 40\nrate = 1000\n\
                     fields = { n = { sequence = 0 }, k = { cycle = [0, 1, 2] } }\n";

fn list(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(separator)
}

fn case(arms: usize, field: &str, otherwise: &str) -> String {
    let arms = list(arms, " ", |arm| format!("WHEN {field} = {} THEN {arm}", arms - arm));
    format!("CASE {arms} ELSE {otherwise} END")
}

/// Asserts that both engines are right, and gives the number of queries that `columnar` left to
/// `reference`'s operators.
#[track_caller]
fn fallback_queries(input: &str, queries: &[String]) -> f64 {
    let tables = list(queries.len(), "", |id| {
        format!("[[query]]\nname = 'q{id}'\ntext = '{}'\n", queries[id])
    });
    let scratch = Scratch::new();
    scratch.write("w.toml", format!("{input}{tables}"));
    let summary = run(&scratch, &["reference", "columnar"], &["w.toml", "--no-fuel"]);
    assert!(summary.value("columnar", "results") > 0.0);
    summary.value("columnar", "counter_fallback_queries")
}

#[test]
fn a_case_or_a_coalesce_of_any_length_does_not_overflow_the_stack() {
    let nested = (0..90).fold("n".to_owned(), |inner, _| case(60, "k + 99", &inner));
    let queries = [
        format!("SELECT {} FROM A", case(6_000, "n", "-1")),
        format!("SELECT n FROM A WHERE coalesce({}, n) > 3", list(6_000, ", ", |_| "n / 0".into())),
        format!("SELECT sum({nested}) FROM A WINDOW TUMBLING 5 EVENTS"),
    ];
    assert_eq!(fallback_queries(INPUT, &queries), 3.0);
}

#[test]
fn a_query_that_falls_back_can_read_others_and_takes_its_readers_with_it() {
    let queries = [
        "SELECT sum(n) AS n FROM A WINDOW SLIDING 3 EVENTS".to_owned(),
        format!("SELECT {} AS n FROM q0", case(700, "n", "-1")),
        "SELECT max(n) FROM q1 WINDOW TUMBLING 10ms".to_owned(),
        "SELECT max(n) FROM q0 WINDOW TUMBLING 10ms".to_owned(),
    ];
    assert_eq!(fallback_queries(INPUT, &queries), 2.0);
}

#[test]
fn a_pattern_falls_back_only_beyond_63_atoms() {
    let rising = |atoms| {
        let steps = list(atoms, " -> ", |n| format!("A e{n}?[n > prev(n)]"));
        [format!("SELECT a.n FROM PATTERN A a -> {steps} WITHIN 2 EVENTS")]
    };
    assert_eq!(fallback_queries(INPUT, &rising(62)), 0.0);
    assert_eq!(fallback_queries(INPUT, &rising(63)), 1.0);
}

#[test]
fn the_deepest_expressions_that_columnar_takes_fit_its_stack() {
    let queries = [
        format!("SELECT {} FROM A", case(595, "n", "-1")),
        format!("SELECT {} FROM A WHERE k = 1", case(595, "n + 1", "-1")),
        format!("SELECT b.n FROM PATTERN A a -> A b WHERE {} > 570", case(595, "a.n", "-1")),
        format!("SELECT n FROM A WHERE k = 1 OR n IN ({})", list(5_000, ", ", |n| n.to_string())),
    ];
    assert_eq!(fallback_queries(INPUT, &queries), 0.0);
}

#[test]
fn the_most_aggregates_keys_steps_and_events_are_answered() {
    let sums = list(1_000, ", ", |n| format!("sum(n + {n})"));
    let keys = list(100, ", ", |n| format!("k + {n}"));
    let steps = list(1_000, " -> ", |n| format!("A e{n}"));
    let most = "1000000000 EVENTS";
    let queries = [
        format!("SELECT {sums} FROM A WINDOW TUMBLING 10ms"),
        format!("SELECT {keys}, count(*) FROM A WINDOW SLIDING {most} GROUP BY {keys}"),
        format!("SELECT e999.n FROM PATTERN {steps}"),
        format!("SELECT a.n, b.n FROM A a JOIN A b ON a.k = b.k WITHIN {most}"),
        format!("SELECT a.n, b.n FROM PATTERN A a -> ANY A b WITHIN {most}"),
    ];
    assert_eq!(fallback_queries(INPUT, &queries), 0.0);
}

#[test]
fn the_earliest_and_the_latest_times_are_answered() {
    let spans = ["TUMBLING 30ns", "HOPPING 50ns EVERY 15ns", "SESSION 9ns", "SLIDING 25ns"];
    let windows = spans.map(|span| format!("SELECT sum(n) FROM A WINDOW {span} GROUP BY k"));
    let others = [
        "SELECT a.n, b.n FROM A a JOIN A b ON a.k = b.k WITHIN 9ns",
        "SELECT a.n, b.n FROM PATTERN A a -> A b PARTITION BY k WITHIN 9ns",
    ];
    let queries = [&windows[..], &others.map(String::from)].concat();
    for first_ns in [i64::MIN + 400, i64::MAX - 500] {
        let rows = list(200, "\n", |n| format!("{},{n},{}", first_ns + n as i64 * 7 % 90, n % 3));
        let input = format!(
            "stream.A = {{ n = 'int', k = 'int' }}\n[[source]]\ntime = 'ts'\ntime_unit = 'ns'\n\
             csv = '''\nts,n,k\n{rows}\n'''\n"
        );
        assert_eq!(fallback_queries(&input, &queries), 0.0);
    }
}
