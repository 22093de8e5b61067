//! The text of the workload that `init` prints.

use std::fmt::Write;

use super::column::Column;
use super::{Contents, Keys};
use crate::events::file::number::Mark;
use crate::model::Type;
use crate::query::quote_name;
use crate::text::{excerpt, is_printable, parse_duration_ns};
use crate::workload::Survey;
use crate::workload::template::is_template;

const WINDOWS: [&str; 8] = ["1ms", "100ms", "1s", "10s", "1m", "10m", "1h", "1d"];

/// A TOML string on one line, with nothing that a terminal would obey.
fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\t' => write!(quoted, "\\t"),
            _ if !is_printable(c) => {
                write!(quoted, "\\u{:04x}", u32::from(c))
            }
            _ => write!(quoted, "{c}"),
        };
    }
    quoted + "\""
}

fn key(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare && !name.is_empty() { name.to_string() } else { string(name) }
}

/// A string that stays as it is when templates are expanded.
fn literal(text: &str) -> String {
    if is_template(text) { string(&text.replace('{', "{{ '{' }}")) } else { string(text) }
}

fn value(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => literal(text),
        toml::Value::Array(items) => {
            format!("[{}]", items.iter().map(self::value).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// All but the queries.
pub fn input(
    path: &str,
    contents: &Contents,
    mark: Mark,
    keys: &Keys,
    warnings: &mut Vec<String>,
) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let mut lines = vec![
        format!("description = {}", literal(&format!("Events from {name}"))),
        format!("\n[params]\nfile = {}\nloops = 1  # how often the file is played", string(path)),
    ];
    for (stream, columns) in &contents.streams {
        lines.push(format!("\n[stream.{}]", key(stream)));
        for column in columns.iter().filter(|column| !column.name.is_empty()) {
            let mut line = format!("{} = \"{}\"", key(&column.name), column.ty(mark));
            if let Some(reason) = column.why_no_number(mark) {
                line += &format!("  # mostly numbers, but {reason}");
                warnings
                    .push(format!("`{}` is a string, since {reason}", excerpt(&column.name, 60)));
            }
            lines.push(line);
        }
    }
    lines.push("\n[[source]]\nfile = \"{{ file }}\"\nloops = \"{{ loops }}\"".to_string());
    lines.extend(keys.iter().map(|(key, each)| format!("{key} = {}", value(each))));
    lines.join("\n") + "\n"
}

/// A filter, a window and a pattern over the busiest stream, for the user to replace.
pub fn queries(contents: &Contents, mark: Mark, survey: &Survey) -> String {
    let busiest = contents.streams.iter().max_by_key(|(name, _)| survey.mix.get(*name));
    let Some((stream, columns)) = busiest else { return String::new() };
    let columns = || columns.iter().rev().filter(|column| !column.name.is_empty());
    let is_full = |column: &Column| 10 * column.values >= 9 * survey.mix[stream];
    let is_id = |column: &Column| column.name.to_lowercase().ends_with("id");
    let measures = columns().filter_map(|column| {
        let numbers = column.numbers(mark).filter(|it| it.min < it.max && !column.is_text)?;
        Some((column, numbers))
    });
    let measure =
        measures.max_by_key(|(it, numbers)| (!numbers.are_whole, is_full(it), !is_id(it)));
    let keys = columns().filter(|it| it.is_key() && (it.ty(mark) == Type::String || is_id(it)));
    let key = keys.max_by_key(|column| is_full(column)).map(|column| quote_name(&column.name));

    let stream = quote_name(stream);
    let span_ns = survey.latest_ns - survey.earliest_ns;
    let is_short = |window: &&str| parse_duration_ns(window).is_ok_and(|ns| ns <= span_ns / 20);
    let window = WINDOWS.into_iter().rfind(is_short).unwrap_or(WINDOWS[0]);
    let of_key = |text: fn(&str) -> String| key.as_deref().map(text).unwrap_or_default();
    let (selected, grouped) =
        (of_key(|key| format!("{key}, ")), of_key(|key| format!(" GROUP BY {key}")));
    let partitioned = of_key(|key| format!(" PARTITION BY {key}"));
    let (mut filter, mut mean, mut rise) = (String::new(), String::new(), String::new());
    if let Some((column, numbers)) = measure {
        let name = quote_name(&column.name);
        let rounded = format!("{:.2e}", numbers.sum / column.values as f64).parse().unwrap_or(0.0);
        filter = format!(" WHERE {name} >= {:?}", f64::min(rounded, numbers.max));
        mean = format!(", avg({name}) AS mean");
        rise = format!("[b.{name} > a.{name}]");
    }
    let all = if columns().next().is_some() { "*" } else { "time" };
    let texts = [
        ("filter", format!("SELECT {all} FROM {stream}{filter}")),
        (
            "summary",
            format!(
                "SELECT {selected}count(*) AS total{mean} FROM {stream} WINDOW TUMBLING {window}{grouped}"
            ),
        ),
        (
            "sequence",
            format!(
                "SELECT event_time(b) - event_time(a) AS gap_ns FROM PATTERN {stream} a -> {stream} \
                 b{rise}{partitioned} WITHIN 10 EVENTS"
            ),
        ),
    ];
    let tables = texts
        .map(|(name, text)| format!("[[query]]\nname = \"{name}\"\ntext = {}\n", literal(&text)));
    format!(
        "\n# These three queries are only a start: put your own in their place.\n{}",
        tables.join("\n")
    )
}
