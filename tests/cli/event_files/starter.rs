//! The queries and streams that `init` starts a workload with.

use serde_json::Value;

use super::trial::{Trial, init};

/// The results of one query, each as the JSON that `results` prints.
fn results(trial: &Trial, query: &str) -> Vec<Value> {
    let printed = trial.scratch.run(&["results", "w.toml"]).exits(0).stdout;
    let all = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|result| result["query"] == query).collect()
}

fn file(header: &str, count: u32, row: impl Fn(u32) -> String) -> String {
    format!("{header}\n{}", Vec::from_iter((0..count).map(row)).join("\n"))
}

fn minute(number: u32) -> String {
    format!("2022-07-01 {:02}:{:02}:00", 6 + number / 60, number % 60)
}

#[test]
fn the_filter_passes_some_rows_and_not_all() {
    let columns: [fn(u32) -> String; 5] = [
        |row| format!("52.5{row:02}"),
        |row| format!("-{}e-9", row + 1),
        |row| u32::from(row == 7).to_string(),
        |row| ["it's", "b"][row as usize % 2].to_string(),
        |row| format!("name {row}"),
    ];
    for cell in columns {
        let trial = init(file("ts,x", 20, |row| format!("{},{}", minute(row), cell(row))), &[]);
        assert!((1..=10).contains(&results(&trial, "filter").len()), "{}", trial.workload);
    }
}

#[test]
fn times_that_leave_no_room_for_a_window_are_refused_at_once() {
    let scratch = crate::support::Scratch::new();
    scratch.write("far.csv", "time,x\n2004-02-01 00:00:00,1\n2262-04-11 23:47:16,2\n");
    scratch.run(&["init", "far.csv"]).exits(2).says("the years 1678 to 2262");
}

#[test]
fn the_key_is_a_category_and_not_a_second_time() {
    let row = |row: u32| {
        let pay = ["cash", "card", "card"][row as usize % 3];
        format!("{},{},ours,{}.5,{pay}", minute(row / 6), minute(row / 6 + 3), row % 7)
    };
    let trial = init(file("start,end,fleet,km,pay", 60, row), &["--time", "start"]);
    trial.assert_has("GROUP BY pay");
    trial.assert_has("PARTITION BY pay");
}

#[test]
fn windows_hold_several_events_and_there_are_several_windows() {
    let unit = |row: u32| format!("{},{}", ["kiln", "belt"][row as usize % 2], row * 7 % 11);
    let timed = |row| format!("{},{}", minute(row), unit(row));
    let with_a_stray = file("ts,unit,load", 200, timed) + "\n1970-01-01 00:00:00,kiln,1";
    for csv in [file("unit,load", 200, unit), file("ts,unit,load", 200, timed), with_a_stray] {
        let trial = init(csv, &[]);
        let windows = results(&trial, "summary").len();
        assert!((4..=25).contains(&windows), "{windows} of {}", trial.workload);
        assert!(!results(&trial, "sequence").is_empty());
    }
}

#[test]
fn a_column_of_event_types_is_offered_and_gives_a_stream_for_each() {
    let row = |row: u32| match row % 2 {
        0 => format!("{},filter,{row}.5,", minute(row)),
        _ => format!("{},Door open,,d{row}", minute(row)),
    };
    let csv = file("ts,what,price,door", 20, row);
    init(&csv, &[]).assert_says("--stream-column what");
    init("ts,event_type\n9:00,a\n9:01,b", &[]).assert_says("--stream-column event_type");
    assert!(!init("ts,city\n9:00,a\n9:01,b", &[]).said.contains("--stream-column"));

    let trial = init(&csv, &["--stream-column", "what"]);
    trial.assert_has(
        "[stream.filter]\nprice = \"float\"\n\n[stream.\"Door open\"]\ndoor = \"string\"",
    );
    assert_eq!(trial.events.column("stream")[..2], ["filter", "Door open"]);
    assert!(!results(&trial, "filter_").is_empty());
}

#[test]
fn the_measure_is_no_id_even_if_few_rows_have_it() {
    let level = |row: u32| if row.is_multiple_of(4) { format!("{row}.5") } else { String::new() };
    let csv = file("ts,case index,acid", 20, |row| format!("{},{row},{}", minute(row), level(row)));
    init(csv, &[]).assert_has("WHERE acid >= ");
}
