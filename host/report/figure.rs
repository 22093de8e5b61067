//! Numbers as people read them: three significant digits, and a unit that suits.

use crate::analysis::{Estimate, Unit};

/// Stands where there is no figure.
pub(super) const NONE: &str = "-";

pub(super) fn amount(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Nanoseconds => scaled(value, 1000.0, &[" ns", " µs", " ms", " s"]),
        Unit::Bytes => scaled(value, 1024.0, &[" B", " KiB", " MiB", " GiB"]),
        Unit::Results | Unit::Count => whole(value),
        Unit::Ratio => digits(value),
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

/// With thousands set apart.
pub(super) fn whole(value: f64) -> String {
    let plain = format!("{value:.0}");
    let groups: Vec<_> = plain.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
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
}
