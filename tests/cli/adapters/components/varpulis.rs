use super::{assert_agrees_on_random_events, built, results, run, with_queries};
use crate::support::Scratch;

#[test]
#[ignore = "needs adapters/build"]
fn varpulis_agrees_with_the_oracle_on_the_patterns_that_both_state_alike() {
    let queries = [
        "A a -> B b",
        "A a -> A b -> C c USING STRICT",
        "A a[f] -> B b[v > a.v AND NOT (x < 0.5 OR k IN ('q', 'pq'))] TARGET b",
        "A a -> B b[a.x <= v] PARTITION BY k, f",
        "A a -> B b PARTITION BY x USING STRICT",
        "A a -> B b WITHIN 3ms",
        "A a -> B b WITHIN 3ns INCLUSIVE",
        "A a -> NOT C c[v > 1] -> B b PARTITION BY k",
        "C a -> (A b AND B c[NOT f]) WITHIN 9ms",
        "A a -> (A b OR B c) -> C d",
    ];
    let queries = queries.map(|pattern| format!("SELECT a.n, b.k, b.time FROM PATTERN {pattern}"));
    assert_agrees_on_random_events("varpulis", 0..30, &queries.each_ref().map(String::as_str));
}

/// Those of docs/adapters.md. If the library changes, so must that page.
#[test]
#[ignore = "needs adapters/build"]
fn where_varpulis_differs_its_own_answer_is_shown_as_wrong() {
    let engine = built("varpulis");
    for (pattern, events, due, given) in [
        ("A a -> B b -> C c USING ANY", "ABBC", 2, 1),
        ("A a -> (B b OR C c)", "AB", 1, 0),
        ("(A a AND B b) -> C c WITHIN 1s", "ABC", 0, 1),
        ("(A a OR B b) -> C c WITHIN 1s", "AC", 0, 1),
        ("A a -> (B b AND C c) USING STRICT", "ABBC", 0, 1),
        ("(A a OR B b) -> (B c AND C d)", "ABC", 1, 0),
    ] {
        let rows = events.chars().enumerate().map(|(time, stream)| format!("{stream},{time},0\n"));
        let workload = format!(
            "stream = {{ A.v = 'int', B.v = 'int', C.v = 'int' }}
            [[source]]
            stream_column = 'type'
            time = 'ts'
            time_unit = 's'
            csv = '''\ntype,ts,v\n{}'''",
            String::from_iter(rows)
        );
        let scratch = Scratch::new();
        let query = format!("SELECT a.v FROM PATTERN {pattern}");
        scratch.write("w.toml", with_queries(&workload, &[&query]));
        let counts = [results(&scratch, &[]).len(), results(&scratch, &["-e", &engine]).len()];
        assert_eq!(counts, [due, given], "{pattern}");
        assert_eq!(run(&scratch, &["w.toml", "-e", &engine], 1).status("varpulis"), "wrong");
    }
}
