//! One cell over another. Every table takes its ratios from here, so the same runs get one verdict.

use super::cell::Cell;
use super::metric::Metric;
use super::statistics::{Mean, Ratio};
use super::unit::Pooling;

impl Cell<'_> {
    /// This cell over a rival of the same scenario, which may be in another result set.
    pub fn ratio_to(&self, rival: &Cell, metric: Metric) -> Option<Ratio> {
        let better = metric.better()?;
        let is_exact = self.is_exact(metric) && rival.is_exact(metric);
        if !is_exact && let Some(logs) = self.log_ratio_to(rival, metric) {
            return Some(Ratio::of_logs(logs, better));
        }
        let (own, other) = (self.estimate(metric)?, rival.estimate(metric)?);
        Some(Ratio::of_values(own.value, other.value, is_exact, better))
    }

    /// The logarithm of [`Cell::ratio_to`]. None if either cell lacks the metric or has a 0.
    pub fn log_ratio_to(&self, rival: &Cell, metric: Metric) -> Option<Mean> {
        let has_mean = |cell: &Cell| !cell.is_exact(metric) && metric.pooling() != Pooling::Worst;
        if std::ptr::eq(self.set, rival.set)
            && has_mean(self)
            && has_mean(rival)
            && let Some(paired) = self.paired_log_ratio_to(rival, metric)
        {
            return Some(paired);
        }
        Some(self.log_estimate(metric)?.minus(rival.log_estimate(metric)?))
    }

    /// The logarithm of [`Cell::estimate`].
    pub(super) fn log_estimate(&self, metric: Metric) -> Option<Mean> {
        let value = self.estimate(metric)?.value;
        if self.is_exact(metric) {
            Mean::exact(value.ln())
        } else if metric.pooling() == Pooling::Worst {
            Mean::of_logs([value])
        } else {
            Mean::of_logs(self.samples(metric))
        }
    }

    /// Pairs the runs round by round. That cancels the machine's drift, and even which machine it was.
    fn paired_log_ratio_to(&self, rival: &Cell, metric: Metric) -> Option<Mean> {
        let ratios = self.measured().filter_map(|own| {
            let other = rival.measured().find(|other| {
                other.round.id.round == own.round.id.round
                    && other.round.machine.is_like(&own.round.machine)
            })?;
            Some(own.value(metric)? / other.value(metric)?)
        });
        Mean::of_logs(ratios)
    }
}
