//! A service-level objective, such as `response_p99<10ms`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};

use super::metric::Metric;
use super::statistics::median;
use super::unit::Unit;
use crate::text::{parse_bytes, parse_duration_ns};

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

    /// Why a load is too high, if it is, given a metric's value in each run. The median run counts,
    /// so that one hiccup of the machine does not mislead a search.
    ///
    /// An engine that is busy for longer than the schedule lasts is falling behind, even if the run
    /// ends before a latency shows it.
    ///
    /// # Errors
    /// If the runs cannot tell, having too few results.
    pub fn breach(&self, samples: impl Fn(Metric) -> Vec<f64>) -> Result<Option<String>> {
        if median(samples(Metric::PacedUtilization)).is_some_and(|utilization| utilization >= 1.0) {
            return Ok(Some("falls behind".to_string()));
        }
        for Bound { text, metric, limit, is_inclusive } in &self.0 {
            let value = median(samples(*metric)).with_context(|| {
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
