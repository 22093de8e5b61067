//! Numbers as people read them: three significant digits, and a unit that suits.

use unicode_width::UnicodeWidthChar;

use crate::analysis::{Estimate, Metric, Unit, Verdict};
use crate::text::printable;
pub(super) use crate::text::{counted, whole};

/// Stands where there is no figure.
pub(super) const NONE: &str = "-";

/// A value to three digits, with the prefix or unit that suits its size.
pub fn amount(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Nanoseconds => scaled(value, 1000.0, &[" ns", " µs", " ms", " s"]),
        Unit::Bytes => scaled(value, 1024.0, &[" B", " KiB", " MiB", " GiB"]),
        Unit::Results | Unit::Count => whole(value),
        Unit::Ratio | Unit::Share => digits(value),
        Unit::EventsPerSecond | Unit::ResultsPerSecond | Unit::FuelPerEvent | Unit::Score => {
            scaled(value, 1000.0, &["", "k", "M", "G", "T", "P"])
        }
    }
}

pub(super) fn value(estimate: Option<Estimate>, unit: Unit) -> String {
    estimate.map_or(NONE.to_string(), |estimate| amount(estimate.value, unit))
}

pub(super) fn interval(estimate: Option<Estimate>, unit: Unit) -> String {
    let bounds = estimate.and_then(|estimate| estimate.interval);
    bounds.map_or(NONE.to_string(), |(low, high)| {
        format!("{} to {}", amount(low, unit), amount(high, unit))
    })
}

/// As in `0.42x (0.40 to 0.45)`.
pub(super) fn factor(ratio: Estimate) -> String {
    let bounds =
        ratio.interval.map(|(low, high)| format!(" ({} to {})", digits(low), digits(high)));
    format!("{}x{}", digits(ratio.value), bounds.unwrap_or_default())
}

/// A value in a sentence, where no heading gives the unit of a rate.
pub(super) fn with_unit(value: f64, unit: Unit) -> String {
    let amount = amount(value, unit);
    if unit.is_rate() { format!("{amount} {}", unit.symbol()) } else { amount }
}

/// A metric's title as it stands within a sentence.
pub(super) fn noun(metric: Metric) -> String {
    let (initial, rest) = metric.title().split_at(1);
    initial.to_lowercase() + rest
}

/// The heading of a column or an axis of the metric's values.
pub(super) fn heading(metric: Metric) -> String {
    if metric.unit().is_rate() { metric.unit().symbol().to_string() } else { noun(metric) }
}

/// Only a rate or a time is faster or slower.
pub(super) fn verdict(verdict: Verdict, metric: Metric) -> String {
    let is_of_speed = metric.unit().is_rate() || metric.unit() == Unit::Nanoseconds;
    match verdict {
        Verdict::Faster if !is_of_speed => "better".to_string(),
        Verdict::Slower if !is_of_speed => "worse".to_string(),
        verdict => verdict.to_string(),
    }
}

/// Few enough names for a sentence.
pub(super) fn some_of(names: impl IntoIterator<Item = String>) -> String {
    crate::text::some_of(names, crate::text::FEW_NAMES)
}

/// The date of a time in RFC 3339.
pub(super) fn day(time: &str) -> String {
    printable(&time.chars().take(10).collect::<String>())
}

pub(super) fn short_hash(sha256: &str) -> String {
    sha256.chars().take(12).collect()
}

/// A user's or an engine's name, fit for a table.
pub(super) fn label(text: &str) -> String {
    shortened(text, 64)
}

/// Printable, and cut to a width in its middle: labels mostly differ at their ends.
pub(super) fn shortened(text: &str, most_columns: usize) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    if fitting(chars.iter(), most_columns) == chars.len() {
        return chars.into_iter().collect();
    }
    let half = most_columns.saturating_sub(1) / 2;
    let (head, tail) = (fitting(chars.iter(), half), fitting(chars.iter().rev(), half));
    chars[..head].iter().chain(&['…']).chain(&chars[chars.len() - tail..]).collect()
}

/// How many of the characters fit in so many columns.
pub(super) fn fitting<'a>(chars: impl Iterator<Item = &'a char>, most_columns: usize) -> usize {
    let mut columns = 0;
    let fits = |c: &&char| {
        columns += c.width().unwrap_or(1).max(1);
        columns <= most_columns
    };
    chars.take_while(fits).count()
}

fn scaled(mut value: f64, step: f64, suffixes: &[&str]) -> String {
    let mut place = 0;
    while value.abs() >= 999.5 && place + 1 < suffixes.len() {
        value /= step;
        place += 1;
    }
    digits(value) + suffixes[place]
}

fn digits(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return value.abs().to_string();
    }
    // Rounding may carry into another digit, as 9.996 does.
    let decimals = 2.0 - (value.abs() * 1.0005).log10().floor();
    format!("{value:.*}", decimals.clamp(0.0, 6.0) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits_and_a_fitting_unit() {
        for (value, unit, text) in [
            (31_249_000.0, Unit::EventsPerSecond, "31.2M"),
            (999_600.0, Unit::EventsPerSecond, "1.00M"),
            (1500.0, Unit::Nanoseconds, "1.50 µs"),
            (-2e9, Unit::Nanoseconds, "-2.00 s"),
            (0.0, Unit::Nanoseconds, "0 ns"),
            (1_179_648.0, Unit::Bytes, "1.12 MiB"),
            (58_731_250.0, Unit::Results, "58,731,250"),
            (0.04321, Unit::Ratio, "0.0432"),
        ] {
            assert_eq!(amount(value, unit), text);
        }
    }

    #[test]
    fn a_long_label_keeps_both_its_ends() {
        assert_eq!(shortened("amedias:order=natural", 21), "amedias:order=natural");
        assert_eq!(shortened("amedias:order=natural", 15), "amedias…natural");
        assert_eq!(shortened("事件事件事件", 9), "事件…事件");
    }
}
