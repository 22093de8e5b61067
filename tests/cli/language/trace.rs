//! `cepbench trace`.

use serde_json::{Value, json};

use super::{payments, query};
use crate::support::{Output, Scratch};

fn trace(options: &[&str]) -> Output {
    let queries = [
        query(
            "fraud",
            "SELECT a.card, b.amount FROM PATTERN Payment a[amount < 10] -> Payment b[amount > 100] PARTITION BY card",
        ),
        "emit = false\n".to_string(),
        query("total", "SELECT sum(amount) AS lost FROM fraud WINDOW TUMBLING 10ns"),
        query("recent", "SELECT avg(amount) FROM Payment WINDOW SLIDING 2 EVENTS"),
        query("called", "SELECT amount FROM Call c LOOKUP Payment p ON c.card = p.card"),
    ];
    trace_in(&queries, options)
}

fn trace_in(queries: &[String], options: &[&str]) -> Output {
    Scratch::new()
        .write("w.toml", payments(&queries.concat()))
        .run(&[&["trace", "w.toml"], options].concat())
}

/// Each traced result's query, with the ids of the raw events behind it.
fn lineage(options: &[&str]) -> Value {
    lineage_of(trace(&[options, &["--json"]].concat()))
}

fn lineage_of(output: Output) -> Value {
    let summarise = |line| {
        let result: Value = serde_json::from_str(line).unwrap();
        let ids: Vec<&Value> =
            result["events"].as_array().unwrap().iter().map(|event| &event["id"]).collect();
        json!([result["query"], ids])
    };
    output.exits(0).stdout.lines().map(summarise).collect()
}

#[test]
fn a_result_is_followed_through_derived_events_to_the_input() {
    assert_eq!(
        trace(&["--query", "total"]).exits(0).stdout,
        "\
result of total at 9, triggered by the clock: lost = 500
  result of fraud at 3, triggered by event 3: card = 'x', amount = 200
    event 0 of Payment at 0: card = 'x', amount = 1
    event 3 of Payment at 3: card = 'x', amount = 200
  result of fraud at 4, triggered by event 4: card = 'y', amount = 300
    event 1 of Payment at 1: card = 'y', amount = 5
    event 4 of Payment at 4: card = 'y', amount = 300
"
    );
}

#[test]
fn an_event_leads_to_every_result_that_it_took_part_in_and_no_other() {
    let expected = json!([
        ["recent", [0, 1]],
        ["called", [1, 2]],
        ["recent", [1, 3]],
        ["fraud", [1, 4]],
        ["total", [0, 1, 3, 4]]
    ]);
    assert_eq!(lineage(&["--event", "1"]), expected);
    trace(&["--event", "2"]).exits(0).prints("event 2 of Call at 2: card = 'y'  <--\n");
}

#[test]
fn results_can_be_picked_by_trigger_by_time_or_by_their_line() {
    assert_eq!(lineage(&["--query", "recent", "--trigger", "5"]), json!([["recent", [4, 5]]]));
    assert_eq!(lineage(&["--time", "9"]), json!([["total", [0, 1, 3, 4]]]));
    let line = r#"{"query": "recent", "time": 4, "trigger": 4, "target": 3, "values": [250.0]}"#;
    assert_eq!(lineage(&["--result", line]), json!([["recent", [3, 4]]]));
    trace(&["--result", &line.replace("250", "251")]).exits(0).says("no result fits");
}

#[test]
fn each_kind_of_query_names_the_events_behind_a_result() {
    for (text, options, ids) in [
        // This match is decided only at the end of the input, long after its time.
        (
            "SELECT * FROM Payment MATCH_RECOGNIZE (PARTITION BY card MEASURES count(*) AS n PATTERN (X+))",
            ["--time", "4"],
            json!([1, 4]),
        ),
        (
            "SELECT count(*) FROM Payment WINDOW RUNNING GROUP BY card",
            ["--trigger", "3"],
            json!([0, 3]),
        ),
        (
            "SELECT count(*) FROM Payment WINDOW HOPPING 4ns EVERY 2ns",
            ["--time", "5"],
            json!([3, 4]),
        ),
        (
            "SELECT * FROM Payment WINDOW TUMBLING 9ns ORDER BY amount DESC LIMIT 1",
            ["--time", "8"],
            json!([4]),
        ),
        ("SELECT 1 FROM Payment LEFT JOIN Call WITHIN 5ns", ["--event", "5"], json!([5])),
    ] {
        let output = trace_in(&[query("q", text)], &[&options[..], &["--json"]].concat());
        assert_eq!(lineage_of(output), json!([["q", ids]]), "{text}");
    }
}

#[test]
fn a_running_result_is_not_made_from_the_events_after_it() {
    let queries = [
        query("total", "SELECT sum(amount) AS s FROM Payment WINDOW RUNNING GROUP BY card"),
        query("sums", "SELECT s FROM total WINDOW TUMBLING 1s ORDER BY s LIMIT 9"),
    ];
    let output = trace_in(&queries, &["--query", "sums", "--event", "3", "--json"]);
    assert_eq!(lineage_of(output), json!([["sums", [0, 3]], ["sums", [0, 3, 5]]]));
}

#[test]
fn a_cut_list_says_that_it_is_cut() {
    assert_eq!(
        trace(&["--limit", "2", "--json"]).exits(0).says("raise --limit").stdout.lines().count(),
        2
    );
}

#[test]
fn what_does_not_exist_is_refused() {
    trace(&["--query", "totl"]).exits(2).says("did you mean `total`?");
    trace(&["--event", "6"]).exits(2).says("the input has 6 events");
    trace(&["--result", "total"]).exits(2).says("one line of `cepbench results`");
}
