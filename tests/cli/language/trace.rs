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
    Scratch::new()
        .write("w.toml", payments(&queries.concat()))
        .run(&[&["trace", "w.toml"], options].concat())
}

/// Each traced result's query, with the ids of the raw events behind it.
fn lineage(options: &[&str]) -> Value {
    let output = trace(&[options, &["--json"]].concat()).exits(0);
    let summarise = |line| {
        let result: Value = serde_json::from_str(line).unwrap();
        let ids: Vec<&Value> =
            result["events"].as_array().unwrap().iter().map(|event| &event["id"]).collect();
        json!([result["query"], ids])
    };
    output.stdout.lines().map(summarise).collect()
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
