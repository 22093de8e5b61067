//! When `init` sorts rows, and what that does.

use super::trial::init;

/// A row for each of the seconds after a recent time, numbered as written.
fn rows(seconds: impl IntoIterator<Item = i64>) -> String {
    let row = |(number, second): (usize, i64)| format!("{},{number}\n", 1_650_000_000 + second);
    format!("ts,n\n{}", String::from_iter(seconds.into_iter().enumerate().map(row)))
}

#[test]
fn rows_that_are_ordered_by_something_else_are_sorted_and_ties_stay_as_written() {
    let by_key = rows([0, 10, 20, 0, 10, 20]);
    let trial = init(&by_key, &[]);
    trial.assert_says("up to 20s out of order, so `sort = true`");
    assert_eq!(trial.events.column("n"), ["0", "3", "1", "4", "2", "5"]);
    let as_written = init(&by_key, &["--sort", "false"]);
    assert_eq!(as_written.events.column("n"), ["0", "1", "2", "3", "4", "5"]);
}

#[test]
fn slight_disorder_is_kept() {
    let trial = init(rows((0..200).map(|second| second ^ 1)), &[]);
    trial.assert_says("as in a live feed");
    assert_eq!(trial.events.column("n")[..3], ["0", "1", "2"]);
    assert!(!init(rows(0..200), &[]).workload.contains("sort"));
}

#[test]
fn one_stray_row_of_1970_neither_holds_back_the_watermark_nor_hides_disorder() {
    const STRAY: i64 = -1_650_000_000;
    let in_the_middle = (0..100).chain([STRAY]).chain(100..200);
    let before_reversed_rows = [STRAY].into_iter().chain((0..200).rev());
    for csv in [rows(in_the_middle), rows(before_reversed_rows)] {
        let trial = init(csv, &["--time-unit", "s"]);
        trial.assert_says("from 1970-01-01T00:00:00Z");
        assert!(trial.events.times().is_sorted());
    }
}
