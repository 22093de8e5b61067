//! The oracle's own properties. Its answers are tested by the conformance cases.

use std::ops::Range;

use super::exact::ExactSum;
use super::*;
use crate::model::{Batch, Event, Field, Stream, Type, Value};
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
    ] {
        assert_eq!(count_results(&[text], 20_000).expect(text), results, "{text}");
    }
}

#[test]
fn state_that_explodes_is_blamed_on_its_query() {
    for text in [
        "SELECT 1 FROM PATTERN A a+ -> A b[v < 0] USING ANY",
        "SELECT 1 FROM A WINDOW HOPPING 1ms EVERY 1ns",
        "SELECT count(DISTINCT k) FROM A WINDOW TUMBLING 1d",
        "SELECT 1 FROM A a LOOKUP A b ON a.k > b.k",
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
