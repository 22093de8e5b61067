//! The keys that give rows their times.

use std::ops::Range;

use anyhow::{Result, bail};

use super::candidates::{self, PARTS, unit_in_name};
use super::column::Column;
use super::draft::Findings;
use super::hints::Hints;
use super::scan::Contents;
use crate::events::file::cell::{Cell, civil_time};
use crate::events::file::date::ORDERS;
use crate::events::file::head::fold;
use crate::events::file::rows::Layout;
use crate::events::file::time::{Calendar, Count};
use crate::text::excerpt;

const DEFAULT_RATE: i64 = 1_000;
/// The units that a number's size can show. No number is in [`LIKELY_YEARS`] under two of them.
const UNITS_BY_SIZE: [&str; 6] = ["s", "ms", "us", "ns", "filetime", "ticks"];
const LIKELY_YEARS: Range<i16> = 1995..2060;

/// Adds the keys, and gives the places of the time's columns. There are none if rows come at a rate.
pub fn choose(contents: &Contents, hints: &Hints, findings: &mut Findings) -> Result<Vec<usize>> {
    let places = if hints.rate.is_some() { Vec::new() } else { time_columns(contents, hints)? };
    let columns: Vec<&Column> = places.iter().map(|place| &contents.columns[*place]).collect();
    let Some(first) = columns.first() else {
        if let Some(rate) = hints.rate {
            findings.set("rate", rate);
        } else {
            findings.set("rate", DEFAULT_RATE);
            findings.warnings.push(format!(
                "no column holds times, so rows come at {DEFAULT_RATE} a second; if one does, name \
                 it with --time and give its --time-format or --time-unit"
            ));
        }
        return Ok(places);
    };

    match &columns[..] {
        _ if matches!(contents.layout, Layout::Fincos(_)) => {}
        [only] => findings.set("time", only.name.as_str()),
        _ => findings.set("time", columns.iter().map(|it| &*it.name).collect::<Vec<_>>()),
    }
    if let Some((key, value)) = spelling(contents, &columns, hints)? {
        findings.set(key, value);
    }
    findings.set_given("time_zone", hints.time_zone.as_ref());
    let proven = ORDERS.iter().find(|(_, order)| Some(*order) == first.times.order());
    if let Some((word, _)) = proven.filter(|_| hints.time_format.is_none()) {
        findings.set("date_order", *word);
    }
    findings.set_given("date_order", hints.date_order.as_ref());
    if hints.rollover {
        findings.set("rollover", true);
    }
    Ok(places)
}

fn time_columns(contents: &Contents, hints: &Hints) -> Result<Vec<usize>> {
    match &contents.layout {
        Layout::Fincos(_) if contents.columns[0].values == 0 => Ok(Vec::new()),
        Layout::Fincos(_) => Ok(vec![0]),
        _ if !hints.time.is_empty() => hints.time.iter().map(|name| contents.find(name)).collect(),
        Layout::Zeek(_) if contents.columns[0].name == "ts" => Ok(vec![0]),
        _ => candidates::only_one(contents),
    }
}

/// The key that says how the time is written, if it needs one.
fn spelling(
    contents: &Contents,
    columns: &[&Column],
    hints: &Hints,
) -> Result<Option<(&'static str, String)>> {
    if let Some(format) = &hints.time_format {
        return Ok(Some(("time_format", format.clone())));
    }
    if let Some(unit) = &hints.time_unit {
        return Ok(Some(("time_unit", unit.clone())));
    }
    let first = columns[0];
    if !first.is_mostly(first.numbers.count) {
        return Ok(None);
    }
    if columns.len() > 1 {
        let format_of = |it: &&Column| PARTS.iter().find(|(name, _)| fold(&it.name) == *name);
        let formats: Option<Vec<&str>> = columns.iter().map(|it| Some(format_of(it)?.1)).collect();
        return Ok(formats.map(|formats| ("time_format", formats.join(" "))));
    }

    let is_zeek = matches!(contents.layout, Layout::Zeek(_));
    let stated_unit = if is_zeek { Some("s") } else { unit_in_name(&first.name) };
    let likely_unit = UNITS_BY_SIZE.into_iter().find(|unit| gives_likely_years(first, unit));
    let compact = first.times.compact_digits.map(|digits| &"%Y%m%d%H%M%S"[..digits - 2]);
    let (file, name, cell) = (&contents.name, excerpt(&first.name, 60), excerpt(&first.first, 40));
    match (stated_unit, likely_unit, compact) {
        (Some(stated), Some(likely), _) if stated != likely => bail!(
            "{file}: the name `{name}` says {stated}, but the size of `{cell}` says {likely}; \
             settle it with --time-unit"
        ),
        (Some(unit), _, _) | (None, Some(unit), None) => Ok(Some(("time_unit", unit.into()))),
        (None, None, Some(format)) => Ok(Some(("time_format", format.into()))),
        (None, Some(unit), Some(format)) => bail!(
            "{file}: in `{name}`, `{cell}` could be a date in digits or a count; give \
             --time-format {format} or --time-unit {unit}"
        ),
        (None, None, None) => {
            let (_, numbers) = first.numbers.best();
            bail!(
                "{file}: `{name}` holds numbers from {} to {}, which no unit puts in the years {} \
                 to {}; give their --time-unit or --time-format, or else another --time or a --rate",
                numbers.min,
                numbers.max,
                LIKELY_YEARS.start,
                LIKELY_YEARS.end - 1
            )
        }
    }
}

fn gives_likely_years(column: &Column, unit: &str) -> bool {
    let year_of = |number: f64| {
        let (_, count) = Count::words().into_iter().find(|(word, _)| *word == unit)?;
        let ns = Calendar::new(None).counted_ns(Cell::Float(number), count).ok()?;
        Some(civil_time(ns.into())?.year())
    };
    let (_, numbers) = column.numbers.best();
    [numbers.min, numbers.max]
        .into_iter()
        .all(|it| year_of(it).is_some_and(|year| LIKELY_YEARS.contains(&year)))
}
