//! Finds the highest load that holds: strides up or down until it is bracketed, then bisects.

use std::ops::RangeInclusive;

use anyhow::Result;

/// The search ends when a load that holds and one that does not are this close.
const PRECISION: f64 = 1.04;
const LONGEST_STRIDE: f64 = 2.0;

/// How near the first load is thought to be to the answer.
#[derive(Clone, Copy)]
pub(super) enum Guess {
    Rough,
    Close,
}

/// None if not even the least load of the range holds.
pub(super) fn highest_load(
    first: u64,
    guess: Guess,
    range: &RangeInclusive<u64>,
    mut holds: impl FnMut(u64) -> Result<bool>,
) -> Result<Option<u64>> {
    let mut stride = match guess {
        Guess::Rough => LONGEST_STRIDE,
        Guess::Close => 1.03,
    };
    let (mut good, mut bad) = (None, None);
    let mut load = first.clamp(*range.start(), *range.end());
    loop {
        if holds(load)? {
            good = Some(load);
        } else {
            bad = Some(load);
        }
        let next = match (good, bad) {
            (Some(good), None) => three_digits(good as f64 * stride).max(good.saturating_add(1)),
            (None, Some(bad)) => three_digits(bad as f64 / stride).min(bad.saturating_sub(1)),
            (Some(good), Some(bad)) if bad as f64 > good as f64 * PRECISION => {
                three_digits((good as f64 * bad as f64).sqrt())
            }
            _ => return Ok(good),
        };
        load = next.clamp(*range.start(), *range.end());
        if [good, bad].contains(&Some(load)) {
            return Ok(good);
        }
        stride = (stride * stride).min(LONGEST_STRIDE);
    }
}

/// The nearest whole number with three significant digits. More would claim a false precision.
pub(super) fn three_digits(load: f64) -> u64 {
    let digits = (load as u64).max(1).ilog10() + 1;
    let unit = 10_u64.pow(digits.saturating_sub(3));
    ((load / unit as f64).round() as u64).saturating_mul(unit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Objective;
    use crate::campaign::simulated;
    use crate::drive::simulation::Simulation;
    use crate::workload::{Pace, Tempo};

    #[test]
    fn a_whole_number_limit_is_found_exactly_or_within_the_precision() {
        for limit in (1..60).chain([1000, 77_777]) {
            for guess in [Guess::Rough, Guess::Close] {
                let found = highest_load(10, guess, &(1..=100_000), |load| Ok(load <= limit));
                let found = found.unwrap().unwrap();
                let is_near = found <= limit && limit as f64 <= found as f64 * PRECISION;
                assert!(is_near, "{found} for {limit}");
                assert!(found.to_string().trim_end_matches('0').len() <= 3, "{found}");
            }
        }
    }

    #[test]
    fn a_close_guess_needs_few_probes() {
        let mut probes = 0;
        let found = highest_load(1_500_000, Guess::Close, &(1..=u64::MAX), |load| {
            probes += 1;
            Ok(load <= 1_527_601)
        });
        assert_eq!((found.unwrap(), probes), (Some(1_500_000), 2));
    }

    #[test]
    fn the_search_stays_in_its_range() {
        assert_eq!(highest_load(10, Guess::Rough, &(3..=100), |_| Ok(true)).unwrap(), Some(100));
        assert_eq!(highest_load(10, Guess::Rough, &(3..=100), |load| Ok(load < 3)).unwrap(), None);
    }

    fn capacity(engine: Simulation, objective: &str) -> f64 {
        let objective: Objective = objective.parse().unwrap();
        let holds = |rate: u64| {
            let tempo = Some(Tempo::Rate { per_second: rate as f64, random: false });
            let value = simulated::paced(engine, Pace { tempo, ..Pace::default() });
            Ok(objective.breach(value)?.is_none())
        };
        highest_load(3000, Guess::Rough, &(1000..=10_000_000), holds).unwrap().unwrap() as f64
    }

    #[test]
    fn capacity_lands_within_a_tenth_of_a_simulated_engines_limit() {
        // At 20 microseconds an event it sustains 50,000 a second, and a loose objective allows no more.
        let steady = Simulation { cost_ns: |_| 20_000, batch_size: 5, ..Simulation::INSTANT };
        assert!((45_000.0..=50_000.0).contains(&capacity(steady, "response_p99<10s")));

        // Ten events of 1 ms each in a row: the last is done after 10 ms, and was due 9 gaps after
        // the first. So a response within 5.5 ms needs gaps of 0.5 ms, which is 2,000 a second.
        let bursty =
            Simulation { cost_ns: |id| if id < 10 { 1_000_000 } else { 0 }, ..Simulation::INSTANT };
        assert!((1800.0..=2000.0).contains(&capacity(bursty, "response_max<5.5ms")));
    }
}
