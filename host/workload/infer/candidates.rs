//! The columns that could hold the events' times. One is taken only if no other could.

use anyhow::{Result, bail};

use super::column::Column;
use super::hints::option;
use super::scan::Contents;
use crate::events::file::head::fold;
use crate::text::{excerpt, some_of};

const TIME_NAMES: [&str; 9] =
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
/// Columns that each hold one part of a time, and their formats.
pub const PARTS: [(&str, &str); 6] = [
    ("year", "%Y"),
    ("month", "%m"),
    ("day", "%d"),
    ("hour", "%H"),
    ("minute", "%M"),
    ("second", "%S"),
];
const CLOCK_WORDS: [&str; 8] =
    ["time", "hour", "minute", "second", "clock", "zeit", "heure", "hora"];
const CLOCK_NAMES: [&str; 5] = ["h", "hr", "hhmm", "min", "sec"];
const DATE_WORDS: [&str; 4] = ["date", "day", "month", "datum"];
const IN_PARTS: &str = "a time over several columns takes --time for each, and a --time-format \
                        such as '%d/%m/%Y %H.%M.%S'";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A date with its time of day, or a count of units.
    Whole,
    Date,
    Clock,
    /// Columns named `year`, `month`, `day` and so on.
    Parts,
    /// Only its name or its look suggests a time.
    Unproven,
}

struct Candidate {
    kind: Kind,
    /// Places in the file's columns.
    columns: Vec<usize>,
}

/// The places of the time's columns, or none if nothing in the file suggests a time.
pub fn only_one(contents: &Contents) -> Result<Vec<usize>> {
    let mut candidates = all(contents);
    if let [only] = &candidates[..] {
        candidates.extend(other_halves(only, &contents.columns));
    }
    let show = |candidate: &Candidate| {
        let columns = candidate.columns.iter().map(|place| &contents.columns[*place]);
        let options: Vec<_> = columns.clone().map(|it| option("time", &it.name)).collect();
        let cells: Vec<_> = columns.map(|it| it.first.as_str()).collect();
        format!("{} (`{}`)", options.join(" "), excerpt(&cells.join(" "), 40))
    };
    let file = &contents.name;
    match &candidates[..] {
        [] => Ok(Vec::new()),
        [only] if only.kind != Kind::Unproven => Ok(only.columns.clone()),
        [only] => bail!(
            "{file}: one column may hold the time, but its cells do not prove it; take it with {} \
             and, if need be, a --time-format or --time-unit, or give rows a --rate",
            show(only)
        ),
        several => {
            let listed = some_of(several.iter().map(show), 8);
            if several.iter().all(|it| matches!(it.kind, Kind::Whole | Kind::Parts)) {
                bail!("{file}: more than one column could be the time; give one of {listed}");
            }
            bail!(
                "{file}: more than one column could be the time, or a part of it that cannot be \
                 read without its format; choose from {listed}; {IN_PARTS}"
            )
        }
    }
}

fn all(contents: &Contents) -> Vec<Candidate> {
    let columns = &contents.columns;
    let single = |(place, column)| Some(Candidate { kind: kind_of(column)?, columns: vec![place] });
    let mut candidates: Vec<Candidate> = columns.iter().enumerate().filter_map(single).collect();
    let first = |candidate: &Candidate| &columns[candidate.columns[0]];

    // A column that most rows lack is the time only if the user says so.
    let is_sparse = |candidate: &Candidate| 2 * first(candidate).values < contents.rows;
    if candidates.iter().all(is_sparse) {
        candidates.iter_mut().for_each(|candidate| candidate.kind = Kind::Unproven);
    } else {
        candidates.retain(|candidate| !is_sparse(candidate));
    }
    let mut candidates = with_dates_and_clocks_paired(candidates, columns);

    // The date of an export, say, is the same in every row.
    let varies = |it: &Candidate| it.columns.iter().any(|place| columns[*place].varies);
    if candidates.iter().any(|it| it.kind == Kind::Whole && first(it).times.dates > 0 && varies(it))
    {
        candidates.retain(varies);
    }

    let part = |name: &str| {
        columns.iter().position(|it| it.is_mostly(it.numbers.count) && fold(&it.name) == name)
    };
    let parts: Vec<usize> = PARTS.iter().map_while(|(name, _)| part(name)).collect();
    if parts.len() >= 3 {
        // Parts that a whole time restates, perhaps in another zone, are no rival to it.
        let (_, years) = columns[parts[0]].numbers.best();
        let has_those_years = |(least, greatest): (i32, i32)| {
            (f64::from(least) - years.min).abs() <= 1.0
                && (f64::from(greatest) - years.max).abs() <= 1.0
        };
        let restates = |it: &Candidate| {
            it.kind == Kind::Whole && first(it).times.years.is_some_and(has_those_years)
        };
        if !candidates.iter().any(restates) {
            candidates.push(Candidate { kind: Kind::Parts, columns: parts });
        }
    }
    candidates
}

fn kind_of(column: &Column) -> Option<Kind> {
    let (times, (_, numbers)) = (&column.times, column.numbers.best());
    if column.is_mostly(times.count) {
        return Some(match (times.dates > 0, times.have_time_of_day) {
            (true, true) => Kind::Whole,
            (true, false) => Kind::Date,
            (false, _) => Kind::Clock,
        });
    }
    let is_named = suggests_time(&column.name);
    match times.compact_digits {
        Some(8) if is_named => return Some(Kind::Date),
        Some(_) if is_named => return Some(Kind::Whole),
        Some(12 | 14) => return Some(Kind::Unproven),
        _ => {}
    }
    if !column.is_mostly(numbers.count) {
        let has_clocks = column.is_mostly(times.count + times.unreadable_clocks);
        let is_plainly_named = column.values > 0 && is_time_name(&column.name);
        return (has_clocks || is_plainly_named).then_some(Kind::Unproven);
    }
    if is_time_name(&column.name) || (is_named && numbers.max >= 1e8) {
        return Some(Kind::Whole);
    }
    // Rising numbers that would be recent times may as well be ids.
    let is_recent = |scale: &f64| numbers.min >= 1e9 * scale && numbers.max < 2.2e9 * scale;
    (numbers.never_fall && [1.0, 1e3, 1e6, 1e9].iter().any(is_recent)).then_some(Kind::Unproven)
}

/// A date and a clock belong together if they are neighbours, or are named just that.
fn with_dates_and_clocks_paired(candidates: Vec<Candidate>, columns: &[Column]) -> Vec<Candidate> {
    let mut paired: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        let pair = paired.last().and_then(|last| match (last.kind, candidate.kind) {
            (Kind::Date, Kind::Clock) => Some([last.columns[0], candidate.columns[0]]),
            (Kind::Clock, Kind::Date) => Some([candidate.columns[0], last.columns[0]]),
            _ => None,
        });
        let belongs_together = |[date, clock]: &[usize; 2]| {
            date.abs_diff(*clock) == 1
                || (is_time_name(&columns[*date].name) && is_time_name(&columns[*clock].name))
        };
        match pair.filter(belongs_together) {
            Some(pair) => {
                paired.pop();
                paired.push(Candidate { kind: Kind::Whole, columns: pair.into() });
            }
            None => paired.push(candidate),
        }
    }
    paired
}

/// The columns whose names suggest that they hold what a date or a clock alone lacks.
fn other_halves(candidate: &Candidate, columns: &[Column]) -> Vec<Candidate> {
    let is_other_half = |name: &str| match candidate.kind {
        Kind::Date | Kind::Parts => {
            CLOCK_WORDS.iter().any(|word| name.contains(word)) || CLOCK_NAMES.contains(&name)
        }
        Kind::Clock => DATE_WORDS.iter().any(|word| name.contains(word)),
        Kind::Whole | Kind::Unproven => false,
    };
    let others = (0..columns.len()).filter(|place| !candidate.columns.contains(place));
    let halves =
        others.filter(|at| columns[*at].values > 0 && is_other_half(&fold(&columns[*at].name)));
    halves.map(|place| Candidate { kind: Kind::Unproven, columns: vec![place] }).collect()
}

fn letters_and_digits(name: &str) -> String {
    fold(name).chars().filter(char::is_ascii_alphanumeric).collect()
}

/// The unit of a name such as `time_ms` or `millis`.
pub fn unit_in_name(name: &str) -> Option<&'static str> {
    let name = letters_and_digits(name);
    // These end in `s`, and name no unit.
    if matches!(name.as_str(), "ts" | "times" | "dates" | "timestamps" | "epochs") {
        return None;
    }
    let found = UNIT_SUFFIXES.iter().find(|(suffix, _)| match name.strip_suffix(suffix) {
        Some("") => suffix.len() > 1,
        Some(rest) => TIME_NAMES.contains(&rest),
        None => false,
    });
    found.map(|(_, unit)| *unit)
}

fn is_time_name(name: &str) -> bool {
    TIME_NAMES.contains(&letters_and_digits(name).as_str()) || unit_in_name(name).is_some()
}

fn suggests_time(name: &str) -> bool {
    let lower = name.to_lowercase();
    ["time", "date", "epoch", "stamp"].iter().any(|word| lower.contains(word))
        || ["_at", "_ts", ".ts"].iter().any(|suffix| lower.ends_with(suffix))
        || name.ends_with("At")
        || is_time_name(name)
}
