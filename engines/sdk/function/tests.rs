use super::Function;
use crate::Value::{self, Boolean, Float, Int, Null};

fn call(name: &str, arguments: &[Value<'_>]) -> Value<'static> {
    Function::named(name).unwrap().apply(arguments)
}

fn text(text: &str) -> Value<'static> {
    text.to_owned().into()
}

#[test]
fn a_cast_that_fails_is_null() {
    assert_eq!(call("to_int", &[Float(-2.9)]), Int(-2));
    assert_eq!(call("to_int", &[Float(i64::MIN as f64)]), Int(i64::MIN));
    assert_eq!(call("to_int", &[Float(i64::MAX as f64)]), Null);
    assert_eq!(call("to_int", &[text(" +12 ")]), Int(12));
    assert_eq!(call("to_int", &[text("1.0")]), Null);
    assert_eq!(call("to_float", &[text("inf")]), Null);
    assert_eq!(call("to_bool", &[text(" TRUE")]), Boolean(true));
    assert_eq!(call("to_bool", &[text("1")]), Null);
}

#[test]
fn halves_round_away_from_zero_at_any_number_of_digits() {
    assert_eq!(call("round", &[Int(-150), Int(-2)]), Int(-200));
    assert_eq!(call("round", &[Int(i64::MAX), Int(-1)]), Null);
    assert_eq!(call("round", &[Int(i64::MAX), Int(i64::MIN)]), Int(0));
    assert_eq!(call("round", &[Float(-0.25), Int(1)]), Float(-0.3));
    assert_eq!(call("round", &[Float(1.5), Int(i64::MAX)]), Float(1.5));
    assert_eq!(call("round", &[Float(1e300), Int(-400)]), Float(0.0));
}

#[test]
fn places_in_text_count_characters_from_either_end() {
    let substr = |from, length| call("substr", &[text("néon"), Int(from), Int(length)]);
    assert_eq!(substr(2, 2), text("éo"));
    assert_eq!(substr(0, 2), text("n"));
    assert_eq!(substr(-3, i64::MAX), text("éon"));
    assert_eq!(substr(-6, 3), text("n"));
    assert_eq!(substr(i64::MIN, 3), text(""));
    assert_eq!(substr(1, -1), Null);
    assert_eq!(call("strpos", &[text("néon"), text("on")]), Int(3));
    let part = |n| call("split_part", &[text("aaab"), text("aa"), Int(n)]);
    assert_eq!([1, -1, 0, 3, -3].map(part), [text(""), text("ab"), Null, Null, Null]);
}

#[test]
fn an_address_is_only_in_ranges_of_its_own_family() {
    let is_in = |address, range| call("cidr_match", &[text(address), text(range)]);
    assert_eq!(is_in("172.31.0.9", "172.16.0.0/12"), Boolean(true));
    assert_eq!(is_in("172.32.0.9", "172.16.0.0/12"), Boolean(false));
    assert_eq!(is_in("fe80::1", "fe80::/10"), Boolean(true));
    assert_eq!(is_in("::1", "0.0.0.0/0"), Boolean(false));
    assert_eq!(is_in("host", "0.0.0.0/0"), Null);
}

#[test]
fn every_day_in_the_range_of_times_follows_the_one_before() {
    const DAY_NS: i64 = 86_400_000_000_000;
    let date = |time_ns| ["year", "month", "day"].map(|name| call(name, &[Int(time_ns)]));
    let (mut year, mut month, mut day) = (1677, 9, 21);
    assert_eq!(date(i64::MIN), [year, month, day].map(Int));
    for days in i64::MIN / DAY_NS..=i64::MAX / DAY_NS {
        let length = match month {
            2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
            2 => 28,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        (year, month, day) = match (month, day == length) {
            (_, false) => (year, month, day + 1),
            (12, true) => (year + 1, 1, 1),
            (_, true) => (year, month + 1, 1),
        };
        assert_eq!(date(days * DAY_NS), [year, month, day].map(Int));
    }
    assert_eq!((year, month, day), (2262, 4, 11));
}
