//! `cepbench check`.

use super::{payments, query};
use crate::support::{Output, Scratch};

fn check(queries: &[String], options: &[&str]) -> Output {
    Scratch::new()
        .write("w.toml", payments(&queries.concat()))
        .run(&[&["check", "w.toml"], options].concat())
}

fn reading_all() -> String {
    query(
        "all",
        "SELECT card FROM Payment UNION ALL SELECT * FROM Call UNION ALL SELECT * FROM Refund",
    )
}

#[test]
fn a_sound_workload_has_no_warnings() {
    check(&[reading_all()], &["--strict", "--run"])
        .exits(0)
        .prints("Payment (5), Call (1)")
        .prints("ok: no warnings");
}

#[test]
fn a_fault_in_a_query_is_shown_in_place() {
    let output = check(&[query("big", "SELECT * FROM Payment WHERE amuont > 1")], &[]).exits(2);
    output.says("w.toml").says("query `big`").says("did you mean `amount`?").says("^^^^^^");
}

#[test]
fn a_cycle_is_refused_with_its_path() {
    let queries = [
        query("a", "SELECT * FROM b"),
        query("b", "SELECT * FROM c"),
        query("c", "SELECT * FROM a"),
    ];
    check(&queries, &[]).exits(2).says("cycle: `a` -> `b` -> `c` -> `a`");
}

#[test]
fn idle_parts_of_a_network_are_named() {
    let queries = [
        query("refunded", "SELECT p.card FROM PATTERN Payment p -> Refund r WITHIN 1s"),
        query("downstream", "SELECT * FROM refunded"),
        query("kept", "SELECT p.card FROM PATTERN Payment p -> NOT Refund r WITHIN 1s"),
        query("too_late", "SELECT * FROM Payment") + "start = '16ns'\n",
        query("after_deadlines", "SELECT * FROM kept") + "start = '16ns'\n",
        query("feeder", "SELECT * FROM Payment") + "emit = false\n",
        query("lost", "SELECT * FROM feeder") + "emit = false\n",
        query("used", "SELECT * FROM Payment") + "emit = false\n",
        query("user", "SELECT * FROM used"),
    ];
    (check(&queries, &[]).exits(0))
        .prints("streams that nothing reads: `Call`\n")
        .prints("unreachable queries: `refunded`, `downstream` and `too_late`\n")
        .prints("dead ends: `feeder` and `lost`\n");
    check(&queries, &["--strict"]).exits(1);
}

#[test]
fn state_without_a_bound_is_told_from_bounded_state() {
    let pattern = |name, rest| query(name, &format!("SELECT 1 FROM PATTERN Payment p{rest}"));
    let queries = [
        pattern("waits", " -> Call c"),
        pattern("grows", "+ USING STRICT"),
        pattern("strict", " -> Call c USING STRICT"),
        pattern("one_at_a_time", " -> Call c KEEP FIRST"),
        pattern("timed", "+ -> Call c PARTITION BY card WITHIN 1s"),
        pattern("counted", " -> Call c PARTITION BY card WITHIN 5 EVENTS"),
        pattern("subsets", "+ ANY -> Call c WITHIN 1s"),
        query("ranged", "SELECT 1 FROM Call c LOOKUP Payment p ON c.card < p.card"),
        query("keyed", "SELECT 1 FROM Call c LOOKUP Payment p ON c.card = p.card AND amount > 1"),
        query("recent", "SELECT 1 FROM Payment WINDOW SLIDING 5 EVENTS GROUP BY card"),
        query("by_flag", "SELECT 1 FROM Payment WINDOW SLIDING 5 EVENTS GROUP BY amount > 1"),
    ];
    (check(&queries, &[]).exits(0))
        .prints("unbounded state in patterns: `waits` and `grows`\n")
        .prints("unbounded state in lookups: `ranged`\n")
        .prints("can double with each event: `subsets`\n")
        .prints("number of keys: `counted`, `keyed` and `recent`\n");
}

#[test]
fn row_patterns_running_windows_and_outer_joins_are_analysed() {
    let rows = |name, rest| {
        let head = "SELECT * FROM Payment MATCH_RECOGNIZE (PARTITION BY card MEASURES amount AS a";
        query(name, &format!("{head} {rest})"))
    };
    let queries = [
        rows("grows", "PATTERN (X+ Y)"),
        rows("timed", "PATTERN (X+ Y) WITHIN 1s"),
        rows("looks_back", "PATTERN (X) WITHIN 1s DEFINE X AS amount > PREV(amount)"),
        query("middle", "SELECT median(amount) FROM Payment WINDOW RUNNING"),
        query("total", "SELECT sum(amount) FROM Payment WINDOW RUNNING GROUP BY card"),
        query("top", "SELECT * FROM Payment WINDOW TUMBLING 1s ORDER BY amount LIMIT 1 BY card"),
        query("left", "SELECT 1 FROM Call c LEFT JOIN Refund r WITHIN 1s"),
        query("right", "SELECT 1 FROM Call c RIGHT JOIN Refund r WITHIN 1s"),
    ];
    (check(&queries, &["--run"]).exits(0))
        .prints("window (2), ranking (1), join (2) and row pattern (3)")
        .prints("unreachable queries: `right`\n")
        .prints("unbounded state in patterns: `grows`\n")
        .prints("unbounded state in running windows: `middle`\n")
        .prints("number of keys: `looks_back` and `total`\n")
        .prints("never fired: `right`\n");
}

#[test]
fn a_run_gives_selectivity_and_the_queries_that_never_fired() {
    let queries = [
        query("large", "SELECT * FROM Payment WHERE amount > 100") + "emit = false\n",
        query("of_x", "SELECT * FROM large WHERE card = 'x'"),
        query("brief", "SELECT * FROM Payment") + "start = '1ns'\nstop = '4ns'\n",
        query("never", "SELECT 1 FROM Payment JOIN Call ON amount < 0 WITHIN 1s"),
    ];
    let output = check(&queries, &["--run"]).exits(0).prints("never fired: `never`\n");
    let rows: Vec<String> = output
        .stdout
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
        .collect();
    for row in [
        "large select 5 2 40.00%",
        "of_x select 2 1 50.00%",
        "brief select 2 2 100.00%",
        "never join 6 0 0.00%",
    ] {
        assert!(rows.iter().any(|each| each == row), "no `{row}` in {rows:#?}");
    }
}

#[test]
fn a_graph_is_alone_on_standard_output_and_names_stay_text() {
    let queries = [
        query("a\"]<b>\\", "SELECT * FROM Call") + "emit = false\n",
        query("r", r#"SELECT * FROM "a""]<b>\""#),
    ];
    let dot = check(&queries, &["--graph", "dot"])
        .exits(0)
        .says("nothing reads")
        .prints("s1 -> q0\n")
        .prints("q0 -> q1\n");
    assert!(dot.stdout.starts_with("digraph") && dot.stdout.ends_with("}\n"));
    dot.prints(r#"q0 [label="a\"]<b>\\\nselect", shape=box, style=dashed]"#);
    let mermaid = check(&queries, &["--graph", "mermaid"]).exits(0).prints("q0 --> q1\n");
    mermaid.prints(r#"q0["a#34;#93;#60;b#62;#92;<br>select"]"#);
}
