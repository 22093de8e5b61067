//! Means, ratios and their intervals. A sample is one process's value.

use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::unit::Better;

pub(super) const CONFIDENCE: f64 = 0.95;
/// Two engines whose ratio is surely within this of 1 are the same for practical purposes.
pub const SAME_WITHIN: f64 = 1.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// At 95%, unless said otherwise. None for an exact value, or a single sample.
    pub interval: Option<(f64, f64)>,
}

/// One value over another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub estimate: Estimate,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Better, whichever way the metric goes.
    Faster,
    Slower,
    Same,
    Unsure,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Verdict::Faster => "faster",
            Verdict::Slower => "slower",
            Verdict::Same => "same",
            Verdict::Unsure => "unsure",
        })
    }
}

impl Estimate {
    pub fn exact(value: f64) -> Estimate {
        Estimate { value, interval: None }
    }

    pub(super) fn over(self, divisor: f64) -> Estimate {
        let interval = self.interval.map(|(low, high)| (low / divisor, high / divisor));
        Estimate { value: self.value / divisor, interval }
    }

    /// With its interval cut off at the most that the value can be.
    pub(super) fn at_most(self, most: f64) -> Estimate {
        Estimate { interval: self.interval.map(|(low, high)| (low, high.min(most))), ..self }
    }

    /// The geometric mean, since noise in timings multiplies; the plain one if some sample is 0.
    pub(super) fn of_samples(samples: &[f64]) -> Option<Estimate> {
        Some(match Mean::of_logs(samples.iter().copied()) {
            Some(logs) => logs.exponential(CONFIDENCE),
            None => {
                let Estimate { value, interval } = Mean::of(samples)?.estimate(CONFIDENCE);
                Estimate { value, interval: interval.map(|(low, high)| (low.max(0.0), high)) }
            }
        })
    }
}

impl Ratio {
    pub(super) fn of_logs(logs: Mean, better: Better) -> Ratio {
        let estimate = logs.exponential(CONFIDENCE);
        Ratio {
            estimate,
            verdict: estimate.interval.map_or(Verdict::Unsure, |i| verdict(i, better)),
        }
    }

    /// Of two values without an interval, which settle the verdict only if they are exact.
    pub(super) fn of_values(over: f64, under: f64, is_exact: bool, better: Better) -> Ratio {
        let value = if over == under { 1.0 } else { over / under };
        let verdict = if is_exact { verdict((value, value), better) } else { Verdict::Unsure };
        Ratio { estimate: Estimate::exact(value), verdict }
    }

    pub(super) fn without_interval(self) -> Ratio {
        Ratio { estimate: Estimate::exact(self.estimate.value), ..self }
    }
}

fn verdict((low, high): (f64, f64), better: Better) -> Verdict {
    if low >= 1.0 / SAME_WITHIN && high <= SAME_WITHIN {
        Verdict::Same
    } else if low <= 1.0 && high >= 1.0 {
        Verdict::Unsure
    } else if (low > 1.0) == (better == Better::Higher) {
        Verdict::Faster
    } else {
        Verdict::Slower
    }
}

/// A mean, or a weighted sum of independent means, with what its Student's t interval needs.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    /// Of the mean itself. Not a number where a part has a single sample.
    pub variance: f64,
    /// The sum of each part's squared variance over its degrees of freedom, from which the
    /// Welch-Satterthwaite equation gives those of the whole.
    pub welch_term: f64,
}

impl Mean {
    pub fn of(samples: &[f64]) -> Option<Mean> {
        let count = samples.len() as f64;
        let value = samples.iter().sum::<f64>() / count;
        let variance =
            samples.iter().map(|x| (x - value).powi(2)).sum::<f64>() / (count - 1.0) / count;
        value.is_finite().then(|| Mean {
            value,
            variance,
            welch_term: variance.powi(2) / (count - 1.0),
        })
    }

    /// A value that has no noise. None if it is not finite.
    pub fn exact(value: f64) -> Option<Mean> {
        value.is_finite().then_some(Mean { value, variance: 0.0, welch_term: 0.0 })
    }

    /// None if there is no sample, or one is not above 0.
    pub fn of_logs(samples: impl IntoIterator<Item = f64>) -> Option<Mean> {
        Mean::of(&samples.into_iter().map(f64::ln).collect::<Vec<_>>())
    }

    /// The mean of independent means. None if there are none.
    pub fn across(parts: &[Mean]) -> Option<Mean> {
        let weight = 1.0 / parts.len() as f64;
        (!parts.is_empty()).then(|| Mean::weighted_sum(parts.iter().map(|part| (weight, *part))))
    }

    /// The difference of two independent means, which has Welch's interval.
    pub fn minus(self, other: Mean) -> Mean {
        Mean::weighted_sum([(1.0, self), (-1.0, other)])
    }

    pub fn weighted_sum(parts: impl IntoIterator<Item = (f64, Mean)>) -> Mean {
        let zero = Mean { value: 0.0, variance: 0.0, welch_term: 0.0 };
        parts.into_iter().fold(zero, |sum, (weight, part)| Mean {
            value: sum.value + weight * part.value,
            variance: sum.variance + weight.powi(2) * part.variance,
            welch_term: sum.welch_term + weight.powi(4) * part.welch_term,
        })
    }

    pub fn estimate(self, confidence: f64) -> Estimate {
        let reach = if self.variance < f64::EPSILON.powi(2) {
            Some(0.0)
        } else {
            let t = critical_t(self.variance.powi(2) / self.welch_term, confidence);
            t.map(|t| t * self.variance.sqrt())
        };
        Estimate { value: self.value, interval: reach.map(|r| (self.value - r, self.value + r)) }
    }

    /// For a mean of logarithms, what it is the logarithm of.
    pub fn exponential(self, confidence: f64) -> Estimate {
        let Estimate { value, interval } = self.estimate(confidence);
        Estimate {
            value: value.exp(),
            interval: interval.map(|(low, high)| (low.exp(), high.exp())),
        }
    }
}

/// How many standard errors a 95% interval reaches to each side, at these degrees of freedom.
pub fn interval_reach(freedom: f64) -> Option<f64> {
    critical_t(freedom, CONFIDENCE)
}

fn critical_t(freedom: f64, confidence: f64) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.5 + confidence / 2.0))
}

/// Of an even number of values, the upper of the two in the middle.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// The factor by which a line through the samples' logarithms changes from the first to the last,
/// if that slope is too steep to be chance at 99%.
pub(super) fn trend(samples: &[f64]) -> Option<f64> {
    let count = samples.len() as f64;
    let mean = Mean::of_logs(samples.iter().copied()).filter(|_| samples.len() >= 4)?.value;
    let points =
        || samples.iter().enumerate().map(|(i, y)| (i as f64 - (count - 1.0) / 2.0, y.ln() - mean));
    let spread: f64 = points().map(|(x, _)| x * x).sum();
    let slope = points().map(|(x, y)| x * y).sum::<f64>() / spread;
    let residual = points().map(|(x, y)| (y - slope * x).powi(2)).sum::<f64>() / (count - 2.0);
    let is_real = slope.abs() > critical_t(count - 2.0, 0.99)? * (residual / spread).sqrt();
    is_real.then(|| (slope * (count - 1.0)).exp())
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use rand_distr::{Distribution, LogNormal};

    use super::*;

    #[test]
    fn an_interval_is_students_t_on_the_logarithms() {
        // The logarithms are 1, 2 and 3: mean 2, standard error 1/sqrt(3), and t(2) is 4.3027.
        let estimate = Estimate::of_samples(&[1.0, 2.0, 3.0].map(f64::exp)).unwrap();
        let (low, high) = estimate.interval.unwrap();
        assert!((estimate.value.ln() - 2.0).abs() < 1e-12);
        assert!((high.ln() - 4.4841).abs() < 1e-3 && (low.ln() + 0.4841).abs() < 1e-3);
    }

    #[test]
    fn one_sample_has_no_interval_and_no_verdict() {
        assert_eq!(Estimate::of_samples(&[1.0]), Some(Estimate::exact(1.0)));
        let logs = Mean::of_logs([9.0]).unwrap();
        assert_eq!(Ratio::of_logs(logs, Better::Higher).verdict, Verdict::Unsure);
    }

    #[test]
    fn the_interval_of_a_ratio_holds_the_truth_95_times_in_100() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut mean = |median: f64, sigma, runs| {
            let noise = LogNormal::new(median.ln(), sigma).unwrap();
            Mean::of_logs(noise.sample_iter(&mut random).take(runs)).unwrap()
        };
        let hits = (0..2000).filter(|_| {
            let ratio = Mean::weighted_sum([(1.0, mean(3.0, 0.3, 5)), (-1.0, mean(2.0, 0.05, 8))]);
            let (low, high) = ratio.exponential(CONFIDENCE).interval.unwrap();
            (low..high).contains(&1.5)
        });
        assert!((1870..1930).contains(&hits.count()));
    }

    #[test]
    fn each_verdict_has_its_intervals() {
        for (interval, better, expected) in [
            ((0.97, 1.04), Better::Higher, Verdict::Same),
            ((0.9, 1.04), Better::Higher, Verdict::Unsure),
            ((1.02, 1.3), Better::Higher, Verdict::Faster),
            ((1.02, 1.3), Better::Lower, Verdict::Slower),
            ((0.5, 0.9), Better::Higher, Verdict::Slower),
        ] {
            assert_eq!(verdict(interval, better), expected, "{interval:?}");
        }
    }

    #[test]
    fn a_steady_fall_is_a_trend_and_scatter_is_not() {
        assert!((trend(&[100.0, 91.0, 80.0, 73.0, 65.0]).unwrap() - 0.65).abs() < 0.01);
        assert_eq!(trend(&[100.0, 70.0, 110.0, 65.0, 90.0]), None);
    }
}
