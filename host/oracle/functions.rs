//! The functions that are called by name.

use std::cell::RefCell;
use std::net::IpAddr;
use std::sync::Arc;

use foldhash::HashMap;
use ipnet::IpNet;
use jiff::Timestamp;
use jiff::tz::Offset;
use regex_lite::Regex;

use super::rounding::{Estimate, spread, spread_of_one, square_root};
use crate::model::Value;
use crate::query::Function;

thread_local! {
    /// Compiling takes far longer than matching, and an expression holds only the text.
    static REGEXES: RefCell<HashMap<Arc<str>, Regex>> = RefCell::default();
}

/// Frees the regular expressions of the networks that this thread ran before.
pub fn forget_regexes() {
    REGEXES.with_borrow_mut(HashMap::clear);
}

pub fn call(function: Function, arguments: &[Estimate]) -> Estimate {
    use Function::*;
    if arguments.iter().any(|argument| argument.value.is_null()) {
        return Estimate::NULL;
    }
    let values: Vec<&Value> = arguments.iter().map(|argument| &argument.value).collect();
    let value = match (function, &values[..]) {
        (Least | Greatest, _) => {
            let chosen = if function == Least { values.iter().min() } else { values.iter().max() };
            let error = arguments.iter().map(|argument| argument.error).fold(0.0, f64::max);
            return chosen
                .map_or(Estimate::NULL, |&value| Estimate { value: value.clone(), error });
        }
        (ToInt | ToFloat | ToString | ToBool, [value]) => cast(function, value),
        (Round, [Value::Int(number), Value::Int(digits)]) => round_int(*number, *digits),
        (_, [Value::Float(number), ..]) => {
            return of_float(function, (*number, arguments[0].error), arguments.get(1));
        }
        (_, [Value::Int(time_ns)]) => of_time(function, *time_ns),
        (_, [Value::String(text), rest @ ..]) => of_string(function, text, rest),
        _ => unreachable!("the checker allows no {function:?} of {values:?}"),
    };
    Estimate::exact(value.unwrap_or(Value::Null))
}

fn cast(function: Function, value: &Value) -> Option<Value> {
    const TWO_TO_63: f64 = (1_u64 << 63) as f64;
    match (function, value) {
        (Function::ToInt, Value::Float(number)) if (-TWO_TO_63..TWO_TO_63).contains(number) => {
            Some(Value::Int(*number as i64))
        }
        (Function::ToInt, Value::Bool(flag)) => Some(Value::Int((*flag).into())),
        (Function::ToInt, Value::String(text)) => {
            text.trim_matches(' ').parse().ok().map(Value::Int)
        }
        (Function::ToFloat, Value::Bool(flag)) => Some(Value::Float((*flag).into())),
        (Function::ToFloat, Value::String(text)) => {
            text.trim_matches(' ').parse().ok().map(Value::float)
        }
        (Function::ToString, Value::Int(number)) => Some(string(&number.to_string())),
        (Function::ToString, Value::Bool(flag)) => Some(string(&flag.to_string())),
        (Function::ToBool, Value::Int(number)) => Some(Value::Bool(*number != 0)),
        (Function::ToBool, Value::Float(number)) => Some(Value::Bool(*number != 0.0)),
        (Function::ToBool, Value::String(text)) => {
            text.trim_matches(' ').to_ascii_lowercase().parse().ok().map(Value::Bool)
        }
        _ => None,
    }
}

/// `x` is a number and its error.
fn of_float(function: Function, x: (f64, f64), second: Option<&Estimate>) -> Estimate {
    let (number, error) = x;
    let of_one = |operation: fn(f64) -> f64| {
        Estimate::rounded(operation(number), spread_of_one(operation, x))
    };
    // Every engine finds the same whole number, unless the argument itself is in doubt.
    let whole = |operation: fn(f64) -> f64| Estimate {
        value: Value::Float(operation(number)),
        error: spread_of_one(operation, x),
    };
    let of_two = |operation: fn(f64, f64) -> f64| {
        let y =
            second.and_then(|y| Some((y.float()?, y.error))).expect("the checker gives a float");
        Estimate::rounded(operation(number, y.0), spread(operation, x, y))
    };
    match (function, second.map(|second| &second.value)) {
        (Function::Floor, _) => whole(f64::floor),
        (Function::Ceil, _) => whole(f64::ceil),
        (Function::Round, Some(Value::Int(0))) => whole(f64::round),
        (Function::Round, Some(&Value::Int(digits))) => {
            let round = |number| round_float(number, digits);
            Estimate::rounded(round(number), spread_of_one(round, x))
        }
        (Function::Sqrt, _) => square_root(number, error),
        (Function::Exp, _) => of_one(libm::exp),
        (Function::Ln, _) => of_one(libm::log),
        // A wave moves no faster than its argument, and the ends of a range say nothing of its middle.
        (Function::Sin, _) => Estimate::rounded(libm::sin(number), error.min(2.0)),
        (Function::Cos, _) => Estimate::rounded(libm::cos(number), error.min(2.0)),
        (Function::Asin, _) => {
            let carried = spread_of_one(|sine| libm::asin(sine.clamp(-1.0, 1.0)), x);
            Estimate::rounded(libm::asin(number), carried)
        }
        (Function::Radians, _) => of_one(f64::to_radians),
        (Function::Pow, _) => of_two(libm::pow),
        // Adding zero turns -0.0 into 0.0.
        (Function::Atan2, _) => of_two(|y, x| libm::atan2(y + 0.0, x + 0.0)),
        _ => unreachable!("the checker allows no {function:?} of a float"),
    }
}

fn round_float(number: f64, digits: i64) -> f64 {
    // Parsing gives the nearest float, which repeated multiplication does not.
    let scale: f64 = format!("1e{}", digits.unsigned_abs()).parse().unwrap_or(f64::INFINITY);
    if digits < 0 {
        if scale.is_finite() { (number / scale).round() * scale } else { 0.0 }
    } else if (number * scale).is_finite() {
        (number * scale).round() / scale
    } else {
        number
    }
}

fn round_int(number: i64, digits: i64) -> Option<Value> {
    // Every int is nearer to 0 than to 10^20.
    let unit = 10_i128.pow(digits.clamp(-20, 0).unsigned_abs() as u32);
    let magnitude = (i128::from(number).abs() + unit / 2) / unit * unit;
    i64::try_from(magnitude * i128::from(number.signum())).ok().map(Value::Int)
}

fn of_time(function: Function, time_ns: i64) -> Option<Value> {
    // Whole seconds, so that an instant before 1970 falls in the second that holds it.
    let instant = Timestamp::from_second(time_ns.div_euclid(1_000_000_000)).ok()?;
    let time = Offset::UTC.to_datetime(instant);
    Some(Value::Int(match function {
        Function::Year => time.year().into(),
        Function::Month => time.month().into(),
        Function::Day => time.day().into(),
        Function::Hour => time.hour().into(),
        Function::Minute => time.minute().into(),
        Function::DayOfWeek => time.weekday().to_monday_one_offset().into(),
        _ => unreachable!("the checker allows no {function:?} of an int"),
    }))
}

fn of_string(function: Function, text: &str, rest: &[&Value]) -> Option<Value> {
    use Value::{Bool, Int, String};
    match (function, rest) {
        (Function::Substr, [Int(from)]) => substring(text, *from, None),
        (Function::Substr, [Int(from), Int(length)]) => substring(text, *from, Some(*length)),
        (Function::Strpos, [String(part)]) => {
            let place = text.find(&**part).map_or(0, |at| text[..at].chars().count() + 1);
            Some(Int(place as i64))
        }
        (Function::SplitPart, [String(separator), Int(n)]) => split_part(text, separator, *n),
        (Function::RegexpLike, [String(pattern)]) => {
            Some(Bool(with_regex(pattern, |regex| regex.is_match(text))))
        }
        (Function::RegexpExtract, [String(pattern), Int(group)]) => with_regex(pattern, |regex| {
            Some(string(regex.captures(text)?.get(*group as usize)?.as_str()))
        }),
        (Function::CidrMatch, ranges) => {
            let address: IpAddr = text.parse().ok()?;
            let holds_it = |range: &&Value| match range {
                String(range) => range.parse::<IpNet>().is_ok_and(|range| range.contains(&address)),
                _ => false,
            };
            Some(Bool(ranges.iter().any(holds_it)))
        }
        (Function::ArrayContains, [wanted]) => {
            let elements: Vec<serde_json::Value> = serde_json::from_str(text).ok()?;
            Some(Bool(elements.iter().any(|element| is_equal(element, wanted))))
        }
        _ => unreachable!("the checker allows no {function:?} of a string and {rest:?}"),
    }
}

fn string(text: &str) -> Value {
    Value::String(text.into())
}

fn substring(text: &str, from: i64, length: Option<i64>) -> Option<Value> {
    let count = text.chars().count() as i128;
    let first = if from < 0 { count + 1 + i128::from(from) } else { from.into() };
    let end = match length {
        Some(..0) => return None,
        Some(length) => first + i128::from(length),
        None => count + 1,
    };
    let kept = text.chars().zip(1..).filter(|(_, place)| (first..end).contains(place));
    Some(string(&kept.map(|(character, _)| character).collect::<String>()))
}

fn split_part(text: &str, separator: &str, n: i64) -> Option<Value> {
    if separator.is_empty() {
        return None;
    }
    let parts: Vec<&str> = text.split(separator).collect();
    let place = if n < 0 { parts.len() as i64 + n } else { n - 1 };
    parts.get(usize::try_from(place).ok()?).map(|part| string(part))
}

fn with_regex<T>(pattern: &Arc<str>, apply: impl FnOnce(&Regex) -> T) -> T {
    let compile = || Regex::new(pattern).expect("the checker has compiled it");
    REGEXES.with_borrow_mut(|regexes| apply(regexes.entry(pattern.clone()).or_insert_with(compile)))
}

fn is_equal(element: &serde_json::Value, wanted: &Value) -> bool {
    match wanted {
        Value::Null => false,
        Value::Bool(flag) => element.as_bool() == Some(*flag),
        Value::Int(int) if element.is_i64() => element.as_i64() == Some(*int),
        Value::Int(int) => element.as_f64() == Some(*int as f64),
        Value::Float(float) => element.as_f64() == Some(*float),
        Value::String(text) => element.as_str() == Some(text),
    }
}
