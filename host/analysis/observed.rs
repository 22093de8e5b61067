//! One round with its metrics worked out. Its histograms are large, so only what is drawn is kept.

use anyhow::Result;

use super::distribution::Distribution;
use super::evidence::Evidence;
use super::latency_log::{Interval, Latencies};
use super::metric::Metric;
use crate::format::{Latency, Manifest, QUERIES_WITH_DETAIL, Round, Run};

/// The metrics that have a value, in the order of the enum.
#[derive(Debug, Default)]
pub(super) struct Values(Vec<(Metric, f64)>);

pub struct Observed<'a> {
    pub round: &'a Round,
    pub flat_out: Option<&'a Run>,
    pub paced: Option<&'a Run>,
    pub fuel: Option<&'a Run>,
    /// The paced run's latencies over time.
    pub intervals: Vec<Interval>,
    pub(super) values: Values,
    /// By query id, for the queries that have figures of their own.
    pub(super) values_by_query: Vec<Values>,
    pub(super) responses: Option<Distribution>,
    pub(super) tails: Option<Tails>,
}

/// The p99 of three latencies in a paced run, or the maximum where there are too few batches.
#[derive(Clone, Copy)]
pub(super) struct Tails {
    pub lateness_ns: f64,
    pub batch_ns: f64,
    pub response_ns: Option<f64>,
}

impl Values {
    pub fn of(evidence: &Evidence) -> Values {
        let value = |&metric: &Metric| Some((metric, metric.value_in(evidence)?));
        Values(Metric::ALL.iter().filter_map(value).collect())
    }

    pub fn get(&self, metric: Metric) -> Option<f64> {
        let place = self.0.binary_search_by_key(&metric, |(metric, _)| *metric).ok()?;
        Some(self.0[place].1)
    }
}

impl<'a> Observed<'a> {
    /// # Errors
    /// If the round's histogram log is damaged.
    pub(super) fn of(round: &'a Round, manifest: &Manifest) -> Result<Observed<'a>> {
        let (flat_out, paced, fuel) = (round.flat_out(), round.paced(), round.fuel());
        let log = paced.and_then(|run| run.paced.as_ref());
        let latencies = log.map(Latencies::read).transpose()?.unwrap_or_default();
        let evidence = Evidence {
            flat_out,
            paced,
            fuel,
            recovery: round.recovery(),
            for_memory: if manifest.settings.runs > 0 { flat_out } else { paced },
            latencies: Some(&latencies),
            difference: None,
            compile_ns: manifest.engines[round.id.engine].loaded.compile_ns,
            deadline_ns: manifest.settings.deadline_ns,
            query: None,
        };
        let query_count = flat_out.or(paced).map_or(0, |run| run.results_by_query.len());
        let of_query = |id| Values::of(&Evidence { query: Some(id), ..evidence });
        Ok(Observed {
            round,
            flat_out,
            paced,
            fuel,
            values: Values::of(&evidence),
            values_by_query: (0..query_count.min(QUERIES_WITH_DETAIL)).map(of_query).collect(),
            responses: latencies.of(Latency::Response, None).and_then(Distribution::coarse),
            tails: Tails::of(&latencies),
            intervals: latencies.intervals,
        })
    }

    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.values.get(metric)
    }
}

impl Tails {
    fn of(latencies: &Latencies) -> Option<Tails> {
        let tail = |kind| {
            let distribution = latencies.of(kind, None)?;
            Some(distribution.quantile(0.99).unwrap_or(distribution.max()))
        };
        Some(Tails {
            lateness_ns: tail(Latency::Lateness)?,
            batch_ns: tail(Latency::Batch)?,
            response_ns: tail(Latency::Response),
        })
    }
}
