//! Says which times were taken, and decides whether the rows must be sorted by them.

use anyhow::{Result, bail};

use super::draft::Findings;
use super::hints::Hints;
use super::sample::Sample;
use super::scan::Contents;
use crate::events::file::cell::Cell;
use crate::events::file::time::{DAY_NS, JITTER_NS};
use crate::text::{DURATION_UNITS, excerpt, format_duration, some_of};

/// Disorder is slight, as a live feed's is, up to this time and this share of the events' span.
const SLIGHT_NS: i64 = DAY_NS / 24;
const SLIGHT_SHARE: f64 = 0.05;

/// `time` has the places of the time's columns.
pub fn settle(
    contents: &Contents,
    time: &[usize],
    sample: &Sample,
    hints: &Hints,
    findings: &mut Findings,
) -> Result<()> {
    if time.is_empty() {
        return Ok(());
    }
    let names = time.iter().map(|at| format!("`{}`", excerpt(&contents.columns[*at].name, 60)));
    let names = some_of(names, usize::MAX);
    let unit = findings.text("time_unit").map(|unit| format!(" in the unit {unit}"));
    findings.notes.push(format!(
        "the time is {names}{}, from {} to {}",
        unit.unwrap_or_default(),
        Cell::Instant(sample.earliest_ns.into()),
        Cell::Instant(sample.latest_ns.into())
    ));

    let disorder_ns = i64::try_from(sample.largest_disorder_ns).unwrap_or(i64::MAX);
    let disorder = rounded_up(disorder_ns);
    if hints.sort.is_none()
        && !hints.rollover
        && let Some(period) = period_that_may_roll_over(contents, time, findings, disorder_ns)
    {
        bail!(
            "{}: the time in {names} steps back by up to {disorder} and names no {period}; give \
             --rollover if a new {period} begins there, or --sort true if all rows are of one",
            contents.name
        );
    }
    let is_slight =
        disorder_ns <= SLIGHT_NS && disorder_ns as f64 <= SLIGHT_SHARE * sample.usual_span_ns();
    match hints.sort {
        Some(sort) => findings.set("sort", sort),
        None if disorder_ns == 0 => {}
        None if is_slight => findings.notes.push(format!(
            "rows are up to {disorder} out of order, as in a live feed, and arrive as written; \
             --sort true orders them"
        )),
        None => {
            findings.set("sort", true);
            findings.notes.push(format!(
                "rows are up to {disorder} out of order, so `sort = true` makes them arrive in the \
                 order of their times; --sort false keeps them as written"
            ));
        }
    }
    Ok(())
}

/// A duration in the longest unit of which it has several, as in `574d`.
fn rounded_up(ns: i64) -> String {
    match DURATION_UNITS.iter().find(|(_, unit_ns)| ns / unit_ns >= 2) {
        Some((unit, unit_ns)) => {
            format!("{}{unit}", ns.unsigned_abs().div_ceil(unit_ns.unsigned_abs()))
        }
        None => format_duration(ns),
    }
}

/// The day or year that the times leave out, if they step back by more than lateness explains.
fn period_that_may_roll_over(
    contents: &Contents,
    time: &[usize],
    findings: &Findings,
    disorder_ns: i64,
) -> Option<&'static str> {
    let (has_day, has_year) = match findings.text("time_format") {
        Some(format) => {
            // The letter that follows a `%` and its flags.
            let letters =
                format.split('%').skip(1).filter_map(|it| it.matches(char::is_alphabetic).next());
            let has = |any_of: &str| letters.clone().any(|letter| any_of.contains(letter));
            (has("dejDFsUVW"), has("YyGgDFs"))
        }
        None => {
            let times = &contents.columns[time[0]].times;
            let is_clock_alone = time.len() == 1 && times.count > 0 && times.dates == 0;
            (!is_clock_alone, !is_clock_alone)
        }
    };
    match (has_day, has_year) {
        (false, false) if disorder_ns > JITTER_NS => Some("day"),
        (true, false) if disorder_ns > DAY_NS => Some("year"),
        _ => None,
    }
}
