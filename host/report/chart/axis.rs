//! Axes with round ticks in the metric's own units.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use crate::analysis::Unit;
use crate::report::figure;

/// Values that lie further apart than this factor go on a logarithmic axis.
const WIDEST_LINEAR: f64 = 25.0;
const MOST_TICKS: usize = 6;

#[derive(Clone)]
pub enum Scale {
    /// From 0, or logarithmic where the values lie far apart.
    Fitted(Unit),
    Linear(Unit),
    Logarithmic(Unit),
    /// Names at 0, 1, 2 and so on.
    Names(Vec<String>),
    /// Percentiles, at `-log10(1 - quantile)`.
    Nines,
}

#[derive(Clone)]
pub(super) struct Axis {
    pub low: f64,
    pub high: f64,
    pub is_logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    /// A value on this scale, as a table shows it.
    pub(super) fn text(&self, value: f64) -> String {
        match self {
            Scale::Fitted(unit) | Scale::Linear(unit) | Scale::Logarithmic(unit) => {
                figure::amount(value, *unit)
            }
            Scale::Names(names) => names.get(value as usize).cloned().unwrap_or_default(),
            Scale::Nines => (((1.0 - 10_f64.powf(-value)) * 1e4).round() / 1e2).to_string(),
        }
    }
}

/// No measurement comes near these bounds, and within them an axis's arithmetic cannot overflow.
pub(super) fn can_hold(value: f64) -> bool {
    value == 0.0 || (1e-30..1e30).contains(&value.abs())
}

impl Axis {
    /// The values are at least one, and all pass [`can_hold`].
    pub fn over(scale: &Scale, values: impl Iterator<Item = f64>) -> Axis {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(l, h), v| (l.min(v), h.max(v)));
        match *scale {
            Scale::Fitted(unit) if low > 0.0 && high > low * WIDEST_LINEAR => {
                Axis::logarithmic(low, high, unit)
            }
            Scale::Logarithmic(unit) if low > 0.0 => Axis::logarithmic(low, high, unit),
            Scale::Fitted(unit) | Scale::Linear(unit) | Scale::Logarithmic(unit) => {
                Axis::linear(low.min(0.0), high.max(0.0), unit)
            }
            Scale::Names(ref names) => {
                let step = names.len().div_ceil(MOST_TICKS).max(1);
                let ticks = (0..).map(f64::from).zip(names.iter().cloned()).step_by(step).collect();
                Axis { low: -0.5, high: names.len() as f64 - 0.5, is_logarithmic: false, ticks }
            }
            Scale::Nines => {
                let high = high.max(1.0);
                let nines = (0..).map(f64::from).zip(["0", "90", "99", "99.9", "99.99"]);
                let ticks = nines.chain([(2_f64.log10(), "50")]).filter(|(at, _)| *at <= high);
                let ticks = ticks.map(|(at, name)| (at, name.to_string())).collect();
                Axis { low: 0.0, high, is_logarithmic: false, ticks }
            }
        }
    }

    fn linear(low: f64, high: f64, unit: Unit) -> Axis {
        let high = if high == low { 1.0 } else { high };
        let least_step = (high - low) / (MOST_TICKS - 1) as f64;
        let step = if unit == Unit::Bytes {
            least_step.log2().ceil().exp2()
        } else if unit == Unit::Count && least_step < 1.0 {
            1.0
        } else {
            let power = 10_f64.powf(least_step.log10().floor());
            let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
            steps.find(|step| *step >= least_step).unwrap_or(10.0 * power)
        };
        let (first, last) = ((low / step).floor() as i32, (high / step).ceil() as i32);
        let ticks = (first..=last).map(|place| tick(f64::from(place) * step, unit)).collect();
        let [low, high] = [first, last].map(|place| f64::from(place) * step);
        Axis { low, high, is_logarithmic: false, ticks }
    }

    fn logarithmic(low: f64, high: f64, unit: Unit) -> Axis {
        let (low, high) = (low / 1.5, high * 1.5);
        let (base, factors): (f64, &[f64]) = match high / low {
            _ if unit == Unit::Bytes => (2.0, &[1.0]),
            ..60.0 => (10.0, &[1.0, 2.0, 5.0]),
            ..600.0 => (10.0, &[1.0, 3.0]),
            _ => (10.0, &[1.0]),
        };
        let powers = low.log(base).floor() as i32..=high.log(base).ceil() as i32;
        let round = powers.flat_map(|power| factors.iter().map(move |f| f * base.powi(power)));
        let round: Vec<f64> = round.filter(|at| (low..=high).contains(at)).collect();
        let ticks = round.iter().step_by(round.len().div_ceil(MOST_TICKS).max(1));
        Axis { low, high, is_logarithmic: true, ticks: ticks.map(|at| tick(*at, unit)).collect() }
    }

    pub fn label(&self, at: f64) -> &str {
        self.ticks.iter().find(|(tick, _)| *tick == at).map_or("", |(_, label)| label)
    }

    pub fn tick_count(&self) -> usize {
        self.ticks.len()
    }

    pub fn clamp(&self, value: f64) -> f64 {
        value.max(self.low).min(self.high)
    }
}

/// A round value needs no trailing zeros.
fn tick(at: f64, unit: Unit) -> (f64, String) {
    let text = figure::amount(at, unit);
    let (number, suffix) =
        text.split_at(text.rfind(|c: char| c.is_ascii_digit()).map_or(0, |end| end + 1));
    let has_fraction = number.contains('.');
    let number =
        if has_fraction { number.trim_end_matches('0').trim_end_matches('.') } else { number };
    (at, if at == 0.0 { "0".to_string() } else { format!("{number}{suffix}") })
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let [low, high, value] = [self.low, self.high, self.clamp(*value)]
            .map(|each| if self.is_logarithmic { each.ln() } else { each });
        start + (f64::from(end - start) * (value - low) / (high - low)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().filter(|_| !hint.weight().allow_light_points());
        ticks.map(|(at, _)| *at).collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: &[f64]) -> String {
        let axis = Axis::over(&scale, values.iter().copied());
        axis.ticks.iter().map(|(_, label)| label.as_str()).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn ticks_are_round_in_the_metrics_own_units() {
        let (rate, time) = (Unit::EventsPerSecond, Unit::Nanoseconds);
        assert_eq!(labels(Scale::Fitted(rate), &[4e5, 1.9e6]), "0|500k|1M|1.5M|2M");
        assert_eq!(labels(Scale::Fitted(time), &[900.0, 2e6]), "1 µs|10 µs|100 µs|1 ms");
        assert_eq!(labels(Scale::Linear(Unit::Bytes), &[3e6]), "0|1 MiB|2 MiB|3 MiB");
        assert_eq!(labels(Scale::Nines, &[0.0, 2.0]), "0|90|99|50");
    }

    #[test]
    fn any_values_that_an_axis_can_hold_fall_within_it() {
        let values = [0.0, 1e-30, -1e-30, 1.0, -7.0, 65_536.0, 9e29, -9e29];
        for scale in [Scale::Fitted, Scale::Linear, Scale::Logarithmic] {
            for unit in [Unit::Bytes, Unit::Ratio] {
                for pair in values.iter().flat_map(|a| values.map(|b| [*a, b])) {
                    let axis = Axis::over(&scale(unit), pair.into_iter());
                    let is_within = |v: &f64| (axis.clamp(*v) - v).abs() <= axis.high.abs() * 1e-9;
                    assert!(axis.low < axis.high && pair.iter().all(is_within), "{pair:?}");
                    assert!((1..=MOST_TICKS + 2).contains(&axis.tick_count()), "{pair:?}");
                }
            }
        }
    }
}
