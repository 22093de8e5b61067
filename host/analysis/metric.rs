//! Every metric's name, unit and direction. docs/method.md defines them.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use crate::text::suggest;

/// Starts the name of a counter that an engine reports of itself.
pub(super) const COUNTER_PREFIX: &str = "counter_";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    pub name: &'static str,
    pub unit: Unit,
    /// None for what is never ranked: facts of the workload or the harness, and self-reports.
    pub better: Option<Better>,
    pub nature: Nature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    Higher,
    Lower,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    EventsPerSecond,
    ResultsPerSecond,
    Results,
    Nanoseconds,
    Bytes,
    FuelPerEvent,
    Ratio,
    Score,
    Count,
}

/// What a metric depends on, which decides how runs are pooled and what may be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// On the machine's speed. Runs give a mean with an interval.
    Timed,
    /// As `Timed`, and on the pacing too.
    Paced,
    /// As `Paced`, but the worst run stands, with no interval.
    PacedWorst,
    /// Only on the engine and the input. Should runs differ, the largest stands.
    Exact,
}

impl Unit {
    /// As `summary.csv` writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Unit::EventsPerSecond => "events/s",
            Unit::ResultsPerSecond => "results/s",
            Unit::Results => "results",
            Unit::Nanoseconds => "ns",
            Unit::Bytes => "bytes",
            Unit::FuelPerEvent => "fuel/event",
            Unit::Ratio => "ratio",
            Unit::Score => "bytes/s^2",
            Unit::Count => "count",
        }
    }
}

const fn metric(name: &'static str, unit: Unit, better: Option<Better>, nature: Nature) -> Metric {
    Metric { name, unit, better, nature }
}

const HIGHER: Option<Better> = Some(Better::Higher);
const LOWER: Option<Better> = Some(Better::Lower);

/// In the order of `summary.csv`.
pub const METRICS: &[Metric] = {
    use Nature::*;
    use Unit::*;
    &[
        metric("throughput", EventsPerSecond, HIGHER, Timed),
        metric("output_throughput", ResultsPerSecond, HIGHER, Timed),
        metric("results", Results, None, Exact),
        metric("memory_peak", Bytes, LOWER, Exact),
        metric("live_ratio", Ratio, None, Exact),
        metric("cpu", Nanoseconds, LOWER, Timed),
        metric("fuel_per_event", FuelPerEvent, LOWER, Exact),
        metric("compile_time", Nanoseconds, None, Exact),
        metric("setup_time", Nanoseconds, LOWER, Timed),
        metric("information_latency", Ratio, LOWER, Exact),
        metric("information_latency_published", Ratio, LOWER, Exact),
        metric("combined_score", Score, HIGHER, Paced),
        metric("paced_rate", EventsPerSecond, None, Exact),
        metric("paced_utilization", Ratio, LOWER, Paced),
        metric("response_mean", Nanoseconds, LOWER, Paced),
        metric("response_stddev", Nanoseconds, LOWER, Paced),
        metric("response_p50", Nanoseconds, LOWER, Paced),
        metric("response_p90", Nanoseconds, LOWER, Paced),
        metric("response_p99", Nanoseconds, LOWER, Paced),
        metric("response_p999", Nanoseconds, LOWER, Paced),
        metric("response_max", Nanoseconds, LOWER, PacedWorst),
        metric("deadline_misses", Ratio, LOWER, Paced),
        metric("deadline_overrun", Nanoseconds, LOWER, Paced),
        metric("system_p50", Nanoseconds, LOWER, Paced),
        metric("system_p99", Nanoseconds, LOWER, Paced),
        metric("system_max", Nanoseconds, LOWER, PacedWorst),
        metric("targeted_p50", Nanoseconds, LOWER, Paced),
        metric("targeted_p99", Nanoseconds, LOWER, Paced),
        metric("targeted_max", Nanoseconds, LOWER, PacedWorst),
        metric("wait_p50", Nanoseconds, None, Exact),
        metric("wait_p99", Nanoseconds, None, Exact),
        metric("wait_max", Nanoseconds, None, Exact),
        metric("lateness_p50", Nanoseconds, None, Paced),
        metric("lateness_p99", Nanoseconds, None, Paced),
        metric("lateness_max", Nanoseconds, None, PacedWorst),
        metric("precision", Ratio, None, Exact),
        metric("recall", Ratio, None, Exact),
    ]
};

impl Metric {
    /// A metric of [`METRICS`], or the one that stands for all of an engine's own counters.
    ///
    /// # Errors
    /// If there is none of that name; the message suggests one.
    pub fn named(name: &str) -> Result<Metric> {
        if name.starts_with(COUNTER_PREFIX) {
            return Ok(metric(COUNTER_PREFIX, Unit::Count, None, Nature::Exact));
        }
        let names = || METRICS.iter().map(|metric| metric.name);
        let found = METRICS.iter().find(|metric| metric.name == name).copied();
        found.with_context(|| format!("no metric is called `{name}`; {}", suggest(name, names())))
    }

    /// Whether it comes from paced runs.
    pub fn is_paced(&self) -> bool {
        matches!(self.nature, Nature::Paced | Nature::PacedWorst)
    }

    /// A metric in which one value is better than another.
    ///
    /// # Errors
    /// If there is no such metric, or it says nothing of an engine's merit.
    pub fn judged(name: &str) -> Result<(Metric, Better)> {
        let metric = Metric::named(name)?;
        let Some(better) = metric.better else {
            bail!(
                "`{name}` does not judge an engine; choose one such as `throughput` or `response_p99`"
            );
        };
        Ok((metric, better))
    }
}

/// Reads `throughput=2,response_p99`, where a weight is 1 unless it is given.
///
/// # Errors
/// If a metric cannot rank engines, or a weight is not a positive number.
pub fn parse_weights(text: &str) -> Result<IndexMap<String, f64>> {
    let mut weights = IndexMap::new();
    for term in text.split(',') {
        let (name, weight) = term.split_once('=').unwrap_or((term, "1"));
        let name = Metric::judged(name.trim())?.0.name;
        ensure!(
            name != "fuel_per_event",
            "fuel compares versions of one engine and never ranks different ones; use `compare`"
        );
        let weight =
            weight.trim().parse().ok().filter(|weight: &f64| weight.is_normal() && *weight > 0.0);
        let weight =
            weight.with_context(|| format!("in `{term}`, the weight must be a number above 0"))?;
        ensure!(
            weights.insert(name.to_string(), weight).is_none(),
            "`{name}` is given twice; keep one"
        );
    }
    Ok(weights)
}
