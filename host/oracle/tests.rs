//! The oracle's own properties. Its answers are tested by the conformance cases.

use std::ops::Range;

use super::exact::ExactSum;
use super::*;
use crate::model::{Batch, Event, Expected, Field, QueryResult, Stream, Type, Value};
use crate::query::{Declaration, Network, check};

fn network(texts: &[&str]) -> Network {
    let fields = ["k", "v"].map(|name| Field { name: name.into(), ty: Type::Int }).to_vec();
    let declare = |(number, text): (usize, &&str)| Declaration {
        name: format!("q{number}"),
        text: text.to_string(),
        emit: true,
        start_ns: None,
        stop_ns: None,
    };
    let declarations: Vec<_> = texts.iter().enumerate().map(declare).collect();
    check(vec![Stream { name: "A".into(), fields, time_columns: Vec::new() }], &declarations)
        .unwrap()
}

/// One event each nanosecond, with a `k` that never recurs and a `v` that cycles through 10 values.
fn batch(ids: Range<u64>) -> Batch {
    let event = |id: u64| {
        let values = vec![Value::Int(id as i64), Value::Int(id as i64 % 10)];
        Event { id, stream: 0, time_ns: id as i64, arrival_ns: id, values }
    };
    Batch { watermark_ns: ids.end as i64 - 1, events: ids.map(event).collect() }
}

fn count_results(texts: &[&str], events: u64) -> Result<u64, OracleLimit> {
    let mut oracle = Oracle::with_limit(&network(texts), 0, 1 << 20);
    let mut count = 0;
    for start in (0..events).step_by(100) {
        oracle.push(&batch(start..start + 100), &mut |_| count += 1)?;
    }
    oracle.finish(&mut |_| count += 1)?;
    Ok(count)
}

#[test]
fn a_float_sum_is_exact_and_rounded_once() {
    let ulp = f64::EPSILON;
    for (numbers, expected) in [
        (&[1e300, 1.0, -1e300][..], 1.0),
        (&[0.1; 10], 1.0),
        (&[1.0, ulp / 2.0], 1.0),
        (&[1.0, ulp / 2.0, 1e-300], 1.0 + ulp),
        (&[-1.0 - ulp, -ulp / 2.0], -1.0 - 2.0 * ulp),
        (&[f64::MAX, f64::MAX, -f64::MAX], f64::MAX),
        (&[f64::MAX, f64::MAX], f64::INFINITY),
        (&[5e-324, 5e-324], 1e-323),
        (&[], 0.0),
    ] {
        let mut sum = ExactSum::default();
        numbers.iter().for_each(|&number| sum.add(number));
        assert_eq!(sum.over(1.0), expected, "{numbers:?}");
    }
}

#[test]
fn a_span_closes_when_the_watermark_reaches_its_end_and_no_sooner() {
    let mut oracle = Oracle::new(&network(&["SELECT count(*) FROM A WINDOW TUMBLING 10ns"]), 0);
    let mut times = Vec::new();
    oracle.push(&batch(0..10), &mut |_| panic!("another event may yet have the time 9")).unwrap();
    oracle.push(&batch(10..11), &mut |result| times.push(result.time_ns)).unwrap();
    assert_eq!(times, [9]);
}

#[test]
fn bounded_queries_hold_bounded_state_however_many_keys_pass() {
    for (text, results) in [
        ("SELECT sum(v) FROM A WINDOW TUMBLING 10ns GROUP BY k", 20_000),
        ("SELECT max(k), first(k) FROM A WINDOW TUMBLING 1d", 1),
        ("SELECT max(v) FROM A WINDOW SLIDING 10ns GROUP BY k", 20_000),
        ("SELECT count(DISTINCT k) FROM A WINDOW SLIDING 10 EVENTS", 20_000),
        ("SELECT count(*) FROM A WINDOW SESSION 10ns GROUP BY k", 20_000),
        ("SELECT 1 FROM A a JOIN A b ON a.k = b.k + 1 WITHIN 10ns", 19_999),
        ("SELECT 1 FROM A a LOOKUP A b ON a.v = b.v AND b.k > 0", 19_989),
        ("SELECT 1 FROM PATTERN A a -> NOT A b PARTITION BY k WITHIN 10ns", 20_000),
        ("SELECT 1 FROM PATTERN A a[v = 1] -> A b[v = 2] WITHIN 1d", 2_000),
        ("SELECT avg(k * 0.1), max(v) FROM A WINDOW HOPPING 10us EVERY 5us", 5),
        ("SELECT stddev(k), ema(k, 0.5), median(v) FROM A WINDOW RUNNING GROUP BY v", 20_000),
        ("SELECT k FROM A WINDOW HOPPING 2d EVERY 1d ORDER BY k DESC LIMIT 3 BY v", 60),
        ("SELECT k FROM A THROTTLE 10ns BY k", 20_000),
        ("SELECT 1 FROM A a FULL JOIN A b ON a.k = b.k WITHIN 10ns", 40_000),
        (
            "SELECT * FROM A MATCH_RECOGNIZE (PARTITION BY k MEASURES v AS v PATTERN (X+) WITHIN 9ns)",
            20_000,
        ),
        (
            "SELECT * FROM A MATCH_RECOGNIZE (MEASURES v AS v PATTERN (X Y+) DEFINE Y AS v > PREV(v))",
            2_000,
        ),
    ] {
        assert_eq!(count_results(&[text], 20_000).expect(text), results, "{text}");
    }
}

#[test]
fn a_window_pays_for_each_live_key_once() {
    // Every key is in 500 windows at a time.
    let hopping = "SELECT avg(v) FROM A WINDOW HOPPING 500ns EVERY 1ns GROUP BY k";
    assert_eq!(count_results(&[hopping], 500).unwrap(), 250_000);
    // So many keys in a mebibyte are four million in the default gibibyte.
    let tumbling = "SELECT avg(v * 0.1) FROM A WINDOW TUMBLING 1d GROUP BY k";
    assert_eq!(count_results(&[tumbling], 4_000).unwrap(), 4_000);
}

/// The results of the last query.
fn answer(texts: &[&str], events: u64) -> Vec<Expected> {
    let mut results = Vec::new();
    let sink = |expected: Expected| {
        if expected.result.query as usize == texts.len() - 1 {
            results.push(expected);
        }
        Ok(())
    };
    let batches = [Ok(batch(0..events))].into_iter();
    Oracle::new(&network(texts), 0).each_expected(batches, sink).unwrap();
    results
}

/// With a walk over the window for each result, this would take billions of steps.
#[test]
fn long_windows_are_kept_up_to_date_event_by_event() {
    for (span, first) in [("RUNNING", 0), ("SLIDING 20001ns", 19_999)] {
        let text = format!(
            "SELECT median(k), percentile(k, 0), min_by(k, k), count(DISTINCT k), var_pop(k), \
             ema(k, 0.5) FROM A WINDOW {span} HAVING k = 39999"
        );
        let results = answer(&[&text], 40_000);
        let (middle, count) = ((first + 39_999) as f64 / 2.0, 40_000 - first);
        let [expected] = &results[..] else { panic!("{results:?}") };
        let mut values = vec![Value::Float(middle)];
        values.extend([first, first, count].map(Value::Int));
        values.extend([(count * count - 1) as f64 / 12.0, 39_998.0].map(Value::Float));
        assert!(
            expected.accepts(&QueryResult { values, ..expected.result.clone() }),
            "{expected:?}"
        );
    }
}

/// A matcher with no memory would try `2^n` ways, and one that forgot at each start `n^2`.
#[test]
fn a_row_pattern_that_never_completes_tries_each_row_a_few_times() {
    for (pattern, matches) in [("(X | Y)* Z", 0), ("(X+ Y?)+ Z", 0), ("(X | Y)* Z | Y{5}", 4_000)] {
        let text = format!(
            "SELECT * FROM A MATCH_RECOGNIZE (MEASURES sum(X.k) AS s PATTERN ({pattern}) \
             DEFINE X AS X.v >= 0, Z AS v < PREV(v) - 10)"
        );
        assert_eq!(answer(&[&text], 20_000).len(), matches, "{pattern}");
    }
}

#[test]
fn a_row_pattern_tells_apart_the_ways_that_its_conditions_can() {
    // Of the eight ways to bind three rows, only Y X Y meets each of these.
    for condition in ["sum(X.k) = 1 AND count(X.*) = 1", "FIRST(X.k) = 1 AND LAST(Y.k, 1) = 0"] {
        let text = format!(
            "SELECT * FROM A MATCH_RECOGNIZE (MEASURES sum(Y.k) AS s PATTERN ((X | Y){{3}} (Z | Z)) \
             DEFINE Z AS {condition})"
        );
        let results = answer(&[&text], 4);
        assert_eq!(results.len(), 1, "{condition}");
        assert_eq!(results[0].result.values, [Value::Int(2)], "{condition}");
    }
}

#[test]
fn a_copied_or_picked_float_has_no_tolerance_and_a_computed_one_has_little() {
    let text = "SELECT min(x), percentile(x, 0.5), last(-x), max_by(x, x), floor(max(x)), max(x) / 3 \
                FROM q0 WINDOW TUMBLING 1d";
    let results = answer(&["SELECT CAST(k AS float) AS x FROM A", text], 100);
    let tolerances: Vec<f64> = (0..6).map(|column| results[0].tolerance(column)).collect();
    assert_eq!(tolerances[..5], [0.0; 5]);
    assert!((33e-9..34e-9).contains(&tolerances[5]), "{tolerances:?}");
}

#[test]
fn the_error_of_a_sum_that_cancels_is_carried_through_a_network() {
    let entry = |k: i64| (k / 2) as f64 * if k % 2 == 0 { 1000.1 } else { -1000.1 };
    let (credits, debits): (Vec<f64>, Vec<f64>) = (0..1_000).map(entry).partition(|x| *x > 0.0);
    let plain_sum: f64 = credits.iter().chain(&debits).sum();
    assert_ne!(plain_sum, 0.0);

    let ledger = "SELECT sum(k / 2 * (1 - k % 2 * 2) * 1000.1) AS s FROM A WINDOW TUMBLING 1d";
    for reader in [
        "SELECT s * 2 FROM q0",
        "SELECT s + s FROM q0 WINDOW RUNNING GROUP BY s",
        "SELECT 2 * first(s) FROM q0 WINDOW SLIDING 1d",
        "SELECT a.s * 2 FROM PATTERN q0 a",
        "SELECT a.s * 2 FROM q0 a LEFT LOOKUP q0 b ON TRUE",
        "SELECT m + s FROM q0 MATCH_RECOGNIZE (PARTITION BY s MEASURES median(s) AS m PATTERN (X))",
    ] {
        let results = answer(&[ledger, reader], 1_000);
        assert_eq!(results[0].result.values, [Value::Float(0.0)], "{reader}");
        let tolerance = results[0].tolerance(0);
        assert!(2.0 * plain_sum.abs() <= tolerance && tolerance < 1e-3, "{reader}: {tolerance}");
    }
}

#[test]
fn a_variance_does_not_cancel_far_from_zero() {
    let text = "SELECT var_pop(1e15 + v), stddev(1e300) FROM A WINDOW TUMBLING 1d";
    assert_eq!(answer(&[text], 100)[0].result.values, [8.25, 0.0].map(Value::Float));
}

#[test]
fn state_that_explodes_is_blamed_on_its_query() {
    for text in [
        "SELECT 1 FROM PATTERN A a+ -> A b[v < 0] USING ANY",
        "SELECT 1 FROM A WINDOW HOPPING 1ms EVERY 1ns",
        "SELECT count(DISTINCT k) FROM A WINDOW TUMBLING 1d",
        "SELECT 1 FROM A a LOOKUP A b ON a.k > b.k",
        "SELECT median(k) FROM A WINDOW RUNNING",
        "SELECT * FROM A MATCH_RECOGNIZE (MEASURES v AS v PATTERN (X+))",
    ] {
        let error =
            count_results(&["SELECT * FROM A", text, "SELECT * FROM A"], 50_000).unwrap_err();
        assert!(error.to_string().contains("query `q1`"), "{text}: {error}");
    }
}

#[test]
fn a_very_long_match_does_not_overflow_the_stack() {
    let text = "SELECT count(b) FROM PATTERN A a[k = 0] -> A b+ -> STRICT A c[k = 99999]";
    let mut oracle = Oracle::new(&network(&[text]), 0);
    let mut counts = Vec::new();
    oracle.push(&batch(0..100_000), &mut |result| counts.extend(result.values)).unwrap();
    assert_eq!(counts, [Value::Int(99_998)]);
}
