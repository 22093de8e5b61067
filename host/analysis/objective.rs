//! A service-level objective, such as `response_p99<10ms`.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};

use super::cell::Cell;
use super::latency_log::Interval;
use super::metric::Metric;
use super::statistics::median;
use super::unit::Unit;
use crate::format::Latency;
use crate::text::{parse_bytes, parse_duration_ns};

/// A backlog grows if it gains this share of a run's length, and at least so many nanoseconds.
const BACKLOG_SHARE: f64 = 0.01;
const LEAST_BACKLOG_NS: f64 = 20e6;

/// Upper bounds on metrics of a paced run, all of which must hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Objective(Vec<Bound>);

#[derive(Clone, Debug, PartialEq)]
struct Bound {
    text: String,
    metric: Metric,
    limit: f64,
    is_inclusive: bool,
}

impl Objective {
    /// The metrics that it bounds.
    pub fn metrics(&self) -> impl Iterator<Item = Metric> {
        self.0.iter().map(|bound| bound.metric)
    }

    /// Each metric that it bounds, with the limit.
    pub fn limits(&self) -> impl Iterator<Item = (Metric, f64)> {
        self.0.iter().map(|bound| (bound.metric, bound.limit))
    }

    /// Why a cell's load is too high, if it is.
    ///
    /// # Errors
    /// If the runs cannot tell, having too few results.
    pub fn breach_in(&self, cell: &Cell) -> Result<Option<String>> {
        let breach = self.breach(|metric| cell.over_all_runs(metric))?;
        let duration_ns = cell.scenario.pacing.map_or(0, |pacing| pacing.duration_ns);
        let has_growing_backlog =
            cell.timed().any(|run| backlog_grows(&run.intervals, duration_ns));
        Ok(breach.or(has_growing_backlog.then(|| "its backlog grows".to_string())))
    }

    /// Which of the figures breaks the objective, if one does. An engine that is busy for longer
    /// than the schedule lasts is falling behind, even if the run ends before a latency shows it.
    ///
    /// # Errors
    /// If a figure is lacking.
    pub fn breach(&self, figure: impl Fn(Metric) -> Option<f64>) -> Result<Option<String>> {
        if figure(Metric::PacedUtilization).is_some_and(|utilization| utilization >= 1.0) {
            return Ok(Some("falls behind".to_string()));
        }
        for Bound { text, metric, limit, is_inclusive } in &self.0 {
            let value = figure(*metric).with_context(|| {
                format!(
                    "too few batches had results to give `{}`; raise --min-batches, or bound a lower \
                     percentile or `response_max`",
                    metric.name()
                )
            })?;
            if value > *limit || (value == *limit && !is_inclusive) {
                return Ok(Some(format!("breaks {text}")));
            }
        }
        Ok(None)
    }

    /// How many batches with results its highest percentile needs.
    pub fn least_batches(&self) -> u64 {
        if self.metrics().any(|metric| metric == Metric::ResponseP999) { 1000 } else { 100 }
    }
}

impl Cell<'_> {
    /// The figure that an objective is held against. A percentile of the response time is that of
    /// all runs pooled, as the report draws it. Any other figure is the worst run's.
    pub fn over_all_runs(&self, metric: Metric) -> Option<f64> {
        let quantile = match metric {
            Metric::ResponseP50 => 0.5,
            Metric::ResponseP90 => 0.9,
            Metric::ResponseP99 => 0.99,
            Metric::ResponseP999 => 0.999,
            _ => return self.samples(metric).into_iter().reduce(f64::max),
        };
        self.responses()?.quantile(quantile)
    }
}

/// Whether batches or results wait much longer throughout a run's last quarter than they usually
/// did in its first half. One hiccup near the end is not enough, since the engine catches up.
fn backlog_grows(intervals: &[Interval], duration_ns: u64) -> bool {
    let allowed_ns = (duration_ns as f64 * BACKLOG_SHARE).max(LEAST_BACKLOG_NS);
    [Latency::Batch, Latency::Response].into_iter().any(|kind| {
        let means_ns = |starts_ns: Range<u64>| {
            let within =
                intervals.iter().filter(|it| it.kind == kind && starts_ns.contains(&it.start_ns));
            within.map(|interval| interval.mean_ns).collect::<Vec<f64>>()
        };
        let early_ns = median(means_ns(0..duration_ns / 2));
        let late_ns = means_ns(duration_ns / 4 * 3..u64::MAX).into_iter().reduce(f64::min);
        early_ns.zip(late_ns).is_some_and(|(early_ns, late_ns)| late_ns > early_ns + allowed_ns)
    })
}

impl FromStr for Objective {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Objective> {
        text.split(',').map(|bound| parse_bound(bound.trim())).collect::<Result<_>>().map(Objective)
    }
}

fn parse_bound(text: &str) -> Result<Bound> {
    let (name, limit) = text
        .split_once('<')
        .context("write a metric, `<` and a limit, as in 'response_p99<10ms'")?;
    let (is_inclusive, limit) =
        limit.strip_prefix('=').map_or((false, limit), |limit| (true, limit));
    let (metric, limit) = (Metric::judged(name.trim())?, limit.trim());
    let is_paced = metric.is_paced() && metric.unit() != Unit::Score;
    ensure!(
        is_paced || metric == Metric::MemoryPeak,
        "`{}` is not measured in a paced run; bound a latency or `memory_peak`",
        metric.name()
    );
    let limit = match metric.unit() {
        Unit::Nanoseconds => parse_duration_ns(limit).map(|ns| ns as f64),
        Unit::Bytes => parse_bytes(limit).map(|bytes| bytes as f64),
        _ => limit
            .parse()
            .ok()
            .filter(|n: &f64| n.is_finite())
            .ok_or(format!("`{limit}` is not a number")),
    };
    Ok(Bound {
        text: text.to_string(),
        metric,
        limit: limit.map_err(|fault| anyhow!(fault))?,
        is_inclusive,
    })
}

impl fmt::Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|bound| bound.text.as_str()).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Over a run of 2.5 s, given the wait in milliseconds in each tenth of a second.
    fn grows(wait_ms: impl Fn(u64) -> f64) -> bool {
        let interval = |place| {
            let mean_ns = wait_ms(place) * 1e6;
            Interval {
                kind: Latency::Batch,
                start_ns: place * 100_000_000,
                mean_ns,
                max_ns: mean_ns,
            }
        };
        backlog_grows(&Vec::from_iter((0..25).map(interval)), 2_500_000_000)
    }

    #[test]
    fn a_backlog_grows_under_a_lasting_overload_and_not_from_a_hiccup() {
        assert!(grows(|place| 3.0 * place as f64));
        assert!(grows(|place| 50.0 * place.saturating_sub(17) as f64));
        assert!(!grows(|_| 500.0));
        assert!(!grows(|place| if place == 23 { 300.0 } else { 0.1 }));
    }
}
