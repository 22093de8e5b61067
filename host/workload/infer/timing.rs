//! Chooses the columns that hold a file's times, and how to read them.

use anyhow::{Result, anyhow};

use super::column::Column;
use super::{Contents, Hints, Keys};
use crate::events::file::date::ORDERS;
use crate::events::file::head::fold;
use crate::events::file::number::Mark;
use crate::text::{excerpt, suggest};

const NAMES: [&str; 9] =
    ["timestamp", "time", "ts", "t", "datetime", "eventtime", "epoch", "date", "unixtime"];
const UNIT_SUFFIXES: [(&str, &str); 9] = [
    ("ns", "ns"),
    ("nanos", "ns"),
    ("us", "us"),
    ("micros", "us"),
    ("ms", "ms"),
    ("millis", "ms"),
    ("s", "s"),
    ("sec", "s"),
    ("seconds", "s"),
];
/// For each unit, the least number that is a time after March 1973. Each ends where the next begins.
const EPOCH_FLOORS: [(f64, &str); 4] = [(1e17, "ns"), (1e14, "us"), (1e11, "ms"), (1e8, "s")];
const PARTS: [(&str, &str); 6] = [
    ("year", "%Y"),
    ("month", "%m"),
    ("day", "%d"),
    ("hour", "%H"),
    ("minute", "%M"),
    ("second", "%S"),
];

/// Adds the keys that give rows their times, and takes the time's columns out of the stream.
pub fn choose(
    contents: &mut Contents,
    mark: Mark,
    hints: &Hints,
    keys: &mut Keys,
    warnings: &mut Vec<String>,
) -> Result<()> {
    if let Some(rate) = hints.rate {
        keys.insert("rate", rate.into());
        return Ok(());
    }
    let is_fincos = keys.get("format") == Some(&"fincos".into());
    let mut chosen: Vec<Column> = contents.leading.take().into_iter().collect();
    if let Some(columns) = contents.streams.values_mut().next().filter(|_| !is_fincos) {
        let names = match &hints.time[..] {
            [] => find(columns, contents.rows, mark).iter().map(|it| it.name.clone()).collect(),
            names => names.to_vec(),
        };
        for name in &names {
            let exact = columns.iter().position(|column| column.name == *name);
            let place =
                exact.or_else(|| columns.iter().position(|it| fold(&it.name) == fold(name)));
            let place = place.ok_or_else(|| {
                let remedy = suggest(name, columns.iter().map(|column| column.name.as_str()));
                anyhow!("the file has no column `{}`; {remedy}", excerpt(name, 60))
            })?;
            chosen.push(columns.remove(place));
        }
        let names: Vec<&str> = chosen.iter().map(|column| column.name.as_str()).collect();
        match names[..] {
            [] => None,
            [name] => keys.insert("time", name.into()),
            _ => keys.insert("time", names.into()),
        };
    }
    let Some(first) = chosen.first() else {
        keys.insert("rate", 1_000.into());
        let remedy = "if one does, name it with --time and give its --time-format or --time-unit";
        warnings.push(format!("no column holds times, so rows come at 1000 a second; {remedy}"));
        return Ok(());
    };
    let parts: Option<Vec<&str>> = chosen.iter().map(part_format).collect();
    let spelling = match (&hints.time_format, &hints.time_unit, parts) {
        (Some(format), _, _) => Some(("time_format", format.clone())),
        (_, Some(unit), _) => Some(("time_unit", unit.clone())),
        (_, _, Some(parts)) if first.mostly_numbers(mark).is_some() => {
            Some(("time_format", parts.join(" ")))
        }
        _ if chosen.len() == 1 => spelling(first, mark, warnings),
        _ => None,
    };
    keys.extend(spelling.map(|(key, value)| (key, value.into())));
    if let Some([order]) = first.times.orders.as_deref() {
        let word = ORDERS.iter().find(|(_, each)| each == order).map(|(word, _)| *word);
        keys.extend(word.map(|word| ("date_order", word.into())));
    }
    Ok(())
}

fn part_format(column: &Column) -> Option<&'static str> {
    PARTS.iter().find(|(name, _)| fold(&column.name) == *name).map(|(_, format)| *format)
}

/// Whether the name is one of [`NAMES`], perhaps with a unit, and that unit.
fn plain_name(column: &Column) -> Option<Option<&'static str>> {
    let name: String = fold(&column.name).chars().filter(char::is_ascii_alphanumeric).collect();
    let with_unit = UNIT_SUFFIXES.iter().find_map(|(suffix, unit)| {
        name.strip_suffix(suffix)
            .filter(|rest| NAMES.contains(rest) || rest.is_empty() && suffix.len() > 1)
            .map(|_| Some(*unit))
    });
    NAMES.contains(&name.as_str()).then_some(None).or(with_unit)
}

fn suggests_time(column: &Column) -> bool {
    let name = column.name.to_lowercase();
    ["time", "date", "epoch", "stamp"].iter().any(|word| name.contains(word))
        || ["_at", "_ts", ".ts"].iter().any(|suffix| name.ends_with(suffix))
        || column.name.ends_with("At")
        || plain_name(column).is_some()
}

/// The likeliest columns: those that every row has, then the most exact, then the best named.
fn find(columns: &[Column], rows: u64, mark: Mark) -> Vec<&Column> {
    let is_clock = |it: &&Column| it.is_mostly_times() && !it.times.have_day;
    let first_clock = columns.iter().find(is_clock);
    let mut candidates: Vec<(u8, Vec<&Column>)> = Vec::new();
    for (place, column) in columns.iter().enumerate() {
        let is_compact = column.times.compact_digits.is_some() && suggests_time(column);
        let is_day = column.is_mostly_times() && column.times.have_day;
        let clock = || columns.get(place + 1).filter(is_clock).or(first_clock);
        let numbers = column.mostly_numbers(mark);
        let is_epoch = numbers.is_some_and(|it| it.min >= 1e8 && suggests_time(column));
        let is_sorted_epoch = numbers.is_some_and(|it| {
            let is_recent = |scale: &f64| it.min >= 1e9 * scale && it.max < 2.2e9 * scale;
            it.never_fall && [1.0, 1e3, 1e6, 1e9].iter().any(is_recent)
        });
        candidates.push(if is_day && column.times.have_time {
            (5, vec![column])
        } else if is_day || (is_compact && column.times.compact_digits == Some(8)) {
            clock().map_or((3, vec![column]), |clock| (5, vec![column, clock]))
        } else if is_compact || is_epoch {
            (5, vec![column])
        } else if is_clock(&column) || (numbers.is_some() && plain_name(column).is_some()) {
            (2, vec![column])
        } else if is_sorted_epoch || column.times.compact_digits > Some(10) {
            (1, vec![column])
        } else {
            continue;
        });
    }
    let part = |name: &str| {
        columns.iter().find(|it| fold(&it.name) == name && it.mostly_numbers(mark).is_some())
    };
    let parts: Vec<&Column> = PARTS.iter().map_while(|(name, _)| part(name)).collect();
    if parts.len() >= 3 {
        candidates.push((if parts.len() > 3 { 4 } else { 3 }, parts));
    }
    let merit = |(rank, columns): &(u8, Vec<&Column>)| {
        let first = columns[0];
        (first.values == rows, *rank, plain_name(first).is_some(), suggests_time(first))
    };
    let candidates = candidates.into_iter().filter(|(_, columns)| 2 * columns[0].values >= rows);
    candidates.rev().max_by_key(merit).map_or(Vec::new(), |(_, columns)| columns)
}

/// The key that says how a column of digits is read.
fn spelling(
    column: &Column,
    mark: Mark,
    warnings: &mut Vec<String>,
) -> Option<(&'static str, String)> {
    let numbers = column.mostly_numbers(mark)?;
    if let Some(digits) = column.times.compact_digits {
        return Some(("time_format", "%Y%m%d%H%M%S"[..digits - 2].to_string()));
    }
    let by_size = EPOCH_FLOORS.iter().find(|(floor, _)| numbers.min >= *floor);
    let is_serial = fold(&column.name).contains("date") && numbers.min > 2e4 && numbers.max < 8e4;
    let unit =
        plain_name(column).flatten().or(by_size.map(|(_, unit)| *unit)).unwrap_or_else(|| {
            let unit = match numbers.are_whole {
                _ if is_serial => "excel",
                true => "ms",
                false => "s",
            };
            let name = excerpt(&column.name, 60);
            warnings
                .push(format!("nothing shows the unit of `{name}`; check time_unit = \"{unit}\""));
            unit
        });
    Some(("time_unit", unit.to_string()))
}
