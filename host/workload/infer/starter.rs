//! Three queries that mean something on the file's own events, for the user to replace.

use std::cmp::Reverse;

use super::fields::{DraftField, DraftStream};
use super::sample::{Sample, frequencies};
use crate::model::{Event, Type, Value};
use crate::query::{quote_name, quote_string};
use crate::text::parse_duration_ns;

const WINDOWS: [&str; 22] = [
    "1us", "10us", "100us", "1ms", "5ms", "20ms", "100ms", "500ms", "1s", "5s", "20s", "1m", "5m",
    "15m", "1h", "6h", "1d", "7d", "30d", "90d", "365d", "3650d",
];
/// What a window should hold of each key.
const EVENTS_IN_A_WINDOW: f64 = 10.0;
/// A key with more values than this is an id rather than a category.
const FEW_VALUES: usize = 50;

/// A numeric field, and a value that some events reach and others do not.
struct Measure {
    name: String,
    threshold: String,
}

/// A field to group by, the count of its values, and one of them.
struct Key {
    name: String,
    values: usize,
    example: String,
}

/// The name and text of a filter, a window and a pattern over the busiest stream.
pub fn queries(streams: &[DraftStream], sample: &Sample) -> Vec<(String, String)> {
    let busiest = (0..streams.len()).rev().max_by_key(|stream| sample.counts[*stream]).unwrap_or(0);
    let (fields, events) = (&streams[busiest].fields, sample.of_stream(busiest));
    let stream = quote_name(&streams[busiest].name);
    let (measure, key) = (measure(fields, &events), key(fields, &events));
    let window = window(sample, sample.counts[busiest], key.as_ref().map_or(1, |key| key.values));

    let all = if fields.is_empty() { "time" } else { "*" };
    let mut filter = format!("SELECT {all} FROM {stream}");
    let mut summary_items = format!("count(*) AS {}", unused("total", fields));
    let (mut second_step, mut grouping, mut partition) =
        ("b".to_string(), String::new(), String::new());
    if let Some(Measure { name, threshold }) = &measure {
        filter += &format!(" WHERE {name} >= {threshold}");
        summary_items += &format!(", avg({name}) AS {}", unused("mean", fields));
        second_step = format!("b[b.{name} > a.{name}]");
    } else if let Some(condition) = equality(key.as_ref(), fields, &events) {
        filter += &format!(" WHERE {condition}");
    }
    if let Some(Key { name, .. }) = &key {
        summary_items = format!("{name}, {summary_items}");
        grouping = format!(" GROUP BY {name}");
        partition = format!(" PARTITION BY {name}");
    }
    let summary =
        format!("SELECT {summary_items} FROM {stream} WINDOW TUMBLING {window}{grouping}");
    let sequence = format!(
        "SELECT event_time(b) - event_time(a) AS gap_ns FROM PATTERN {stream} a -> {stream} \
         {second_step}{partition} WITHIN 10 EVENTS"
    );
    let named = [("filter", filter), ("summary", summary), ("sequence", sequence)];
    let is_taken = |name: &str| streams.iter().any(|stream| stream.name == name);
    named.into_iter().map(|(name, text)| (free_name(name, is_taken), text)).collect()
}

fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = name.to_string();
    while is_taken(&name) {
        name.push('_');
    }
    name
}

fn unused(name: &str, fields: &[DraftField]) -> String {
    free_name(name, |name| fields.iter().any(|field| field.name == name))
}

/// Whether its numbers name things, and measure nothing.
fn is_id(field: &DraftField) -> bool {
    let name = field.name.to_lowercase();
    let is_named_so = ["id", "index", "code", "port"].iter().any(|word| name.ends_with(word));
    field.ty == Type::Int && (is_named_so || name == "row")
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Bool(flag) => flag.to_string().to_uppercase(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::String(text) => quote_string(text),
    }
}

/// The first of the best: no id, in most events, a float, and with many values.
fn measure(fields: &[DraftField], events: &[&Event]) -> Option<Measure> {
    let rate = |(place, field): (usize, &DraftField)| {
        if !matches!(field.ty, Type::Int | Type::Float) || field.is_time {
            return None;
        }
        let mut values: Vec<&Value> = events.iter().map(|event| &event.values[place]).collect();
        values.retain(|value| !value.is_null());
        values.sort_unstable();
        // The upper quartile or, where that is also the least value, the next above it.
        let threshold = *values[values.len() * 3 / 4..].iter().find(|it| **it > values[0])?;
        let is_full = 10 * values.len() >= 9 * events.len();
        let present = values.len();
        values.dedup();
        let is_varied = values.len() >= 10;
        let merit = (
            !is_id(field),
            is_full,
            field.ty == Type::Float,
            is_varied,
            if is_full { 0 } else { present },
        );
        Some((merit, Reverse(place), threshold))
    };
    let (_, Reverse(place), threshold) = fields.iter().enumerate().filter_map(rate).max()?;
    Some(Measure { name: quote_name(&fields[place].name), threshold: literal(threshold) })
}

/// The first of the best categories: in most events, not nearly all one value, with few values.
fn key(fields: &[DraftField], events: &[&Event]) -> Option<Key> {
    let rate = |(place, field): (usize, &DraftField)| {
        let is_label = match field.ty {
            Type::String => !field.holds_times && field.why_text.is_none(),
            Type::Int => is_id(field) && !field.is_time,
            Type::Bool => true,
            Type::Float => false,
        };
        if !is_label {
            return None;
        }
        let counts = frequencies(events, place);
        let present: usize = counts.values().sum();
        let (commonest, most) = counts.iter().max_by_key(|(_, count)| **count)?;
        if counts.len() < 2 || 3 * counts.len() > present {
            return None;
        }
        let is_full = 10 * present >= 9 * events.len();
        let is_spread = 10 * most < 9 * present;
        let merit = (is_full, is_spread, counts.len() <= FEW_VALUES, field.ty == Type::String);
        Some((merit, Reverse(place), counts.len(), *commonest))
    };
    let (_, Reverse(place), values, example) = fields.iter().enumerate().filter_map(rate).max()?;
    Some(Key { name: quote_name(&fields[place].name), values, example: literal(example) })
}

/// A condition that some events meet and others do not, where no field is a measure.
fn equality(key: Option<&Key>, fields: &[DraftField], events: &[&Event]) -> Option<String> {
    if let Some(key) = key {
        return Some(format!("{} = {}", key.name, key.example));
    }
    fields.iter().enumerate().find_map(|(place, field)| {
        let counts = frequencies(events, place);
        let is_telling =
            |(value, count): &(&Value, usize)| *count < events.len() && literal(value).len() <= 60;
        let (value, _) = counts.into_iter().filter(is_telling).max_by_key(|(_, count)| *count)?;
        Some(format!("{} = {}", quote_name(&field.name), literal(value)))
    })
}

/// The shortest window that holds several events of each key, or half of all in a small file.
fn window(sample: &Sample, events: u64, keys: usize) -> &'static str {
    let share = f64::min(EVENTS_IN_A_WINDOW * keys as f64 / events as f64, 0.5);
    let wanted_ns = share * sample.usual_span_ns();
    let is_long_enough = |it: &&str| parse_duration_ns(it).is_ok_and(|ns| ns as f64 > wanted_ns);
    WINDOWS.into_iter().find(is_long_enough).unwrap_or(WINDOWS[WINDOWS.len() - 1])
}
