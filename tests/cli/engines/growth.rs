//! How memory and work grow with the input.

use super::run;
use crate::support::Scratch;

const ENGINES: [&str; 2] = ["reference", "columnar"];

/// For each engine and query, a metric with few events and with many. Each event has a key of its
/// own, and comes a millisecond after the one before.
fn measure(queries: &[&str], events: [u32; 2], metric: &str) -> Vec<(String, [f64; 2])> {
    let scratch = Scratch::new();
    let files: Vec<String> = (0..queries.len()).map(|place| format!("w{place}.toml")).collect();
    for (file, query) in files.iter().zip(queries) {
        let text = format!(
            "batch_size = 500
            params.events = 1
            stream.A = {{ id = 'int' }}
            source = [{{ events = '{{{{ events }}}}', rate = 1000, fields.id = {{ sequence = 0 }} }}]
            query = [{{ name = 'q', text = '''{query} ''' }}]"
        );
        scratch.write(file, text);
    }
    let sweep = format!("--sweep=events={},{}", events[0], events[1]);
    let mut args: Vec<&str> = files.iter().map(String::as_str).collect();
    args.push(&sweep);
    if !metric.starts_with("fuel") {
        args.push("--no-fuel");
    }
    let summary = run(&scratch, &ENGINES, &args);

    let mut measured = Vec::new();
    for engine in ENGINES {
        for (place, query) in queries.iter().enumerate() {
            let values = events.map(|events| {
                let row = summary.0.iter().find(|row| {
                    (row.engine == engine && row.metric == metric)
                        && row.workload == format!("w{place}")
                        && row.params == format!("events={events}")
                });
                row.and_then(|row| row.value).unwrap_or_else(|| panic!("no {metric} for {query}"))
            });
            measured.push((format!("{engine} on {query}"), values));
        }
    }
    measured
}

#[track_caller]
fn assert_memory_is_steady(queries: &[&str]) {
    for (case, [few, many]) in measure(queries, [4_000, 40_000], "memory_peak") {
        // Even four bytes for each event would take more than these two pages.
        assert!(many <= few + 131_072.0, "{case} grew from {few} to {many} bytes");
    }
}

#[test]
fn memory_does_not_grow_with_keys_that_have_passed() {
    assert_memory_is_steady(&[
        "SELECT a.id FROM PATTERN A a -> A b PARTITION BY id WITHIN 50ms",
        "SELECT a.id FROM PATTERN A a -> NOT A b PARTITION BY id WITHIN 50ms WHERE a.id = 7",
        "SELECT a.id FROM PATTERN A a -> A b[id < 0] WITHIN 5 EVENTS USING ANY",
        "SELECT a.id FROM PATTERN A a -> A b -> A c WHERE a.id = 7",
        "SELECT id FROM A WINDOW SLIDING 50ms GROUP BY id HAVING sum(id) = 7",
        "SELECT id FROM A WINDOW HOPPING 50ms EVERY 25ms GROUP BY id HAVING max(id) = 7",
        "SELECT id FROM A WINDOW SESSION 50ms GROUP BY id HAVING min(id) = 7",
        "SELECT l.id FROM A l JOIN A r ON l.id = r.id WITHIN 50ms",
        "SELECT l.id FROM A l JOIN A r ON l.id = r.id WITHIN 50 EVENTS",
        "SELECT l.id FROM A l LOOKUP A r ON l.id % 10 = r.id % 10 WHERE l.id = 77",
    ]);
}

#[test]
fn row_patterns_throttles_rankings_and_running_windows_keep_no_past_events() {
    assert_memory_is_steady(&[
        "SELECT * FROM A MATCH_RECOGNIZE (PARTITION BY id MEASURES count(*) AS n
         PATTERN (X Y+) WITHIN 50ms DEFINE Y AS id > PREV(id))",
        "SELECT * FROM A MATCH_RECOGNIZE (MEASURES count(*) AS n
         PATTERN ((X | Y)+ Z) DEFINE X AS id % 9 > 0, Y AS id % 9 > 4, Z AS id = 7)",
        "SELECT id FROM A THROTTLE 50ms BY id",
        "SELECT id FROM A WINDOW TUMBLING 1h ORDER BY id DESC LIMIT 3",
        "SELECT sum(id), max(id), stddev(id), ema(id, 0.5) FROM A WINDOW RUNNING HAVING id = 7",
        "SELECT l.id FROM A l FULL JOIN A r ON l.id = r.id WITHIN 50ms WHERE l.id = 7",
    ]);
}

#[test]
fn a_row_pattern_that_never_completes_takes_linear_work() {
    let queries = [
        "SELECT * FROM A MATCH_RECOGNIZE (MEASURES count(X.id) AS n
         PATTERN ((X | Y)* Z) DEFINE Z AS id < 0)",
        "SELECT * FROM A MATCH_RECOGNIZE (MEASURES count(*) AS n
         PATTERN ((X | Y)* Z) WITHIN 190ms DEFINE Z AS id < 0)",
        "SELECT * FROM A MATCH_RECOGNIZE (MEASURES count(*) AS n AFTER MATCH SKIP TO NEXT ROW
         PATTERN ((X+ Y?){2,} Z) DEFINE X AS id > PREV(id), Z AS id < 0)",
    ];
    for (case, [few, many]) in measure(&queries, [200, 800], "fuel_per_event") {
        assert!(many < 2.0 * few, "{case} went from {few} to {many} for each event");
    }
}
