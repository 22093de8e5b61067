//! How much each query sees and gives.

use anyhow::Result;
use foldhash::HashMap;

use super::runner::Oracle;
use crate::model::Expected;
use crate::query::Source;
use crate::workload::{Survey, Workload};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Activity {
    /// Of the streams that it reads, between its `start` and its `stop`.
    pub events: u64,
    /// Whether or not it emits them.
    pub results: u64,
}

impl Activity {
    /// Results for each event, if it saw any.
    pub fn selectivity(self) -> Option<f64> {
        (self.events > 0).then(|| self.results as f64 / self.events as f64)
    }
}

/// Runs the oracle on a workload, and gives each query's activity.
///
/// # Errors
/// If the input cannot be read, or the oracle meets its limit.
pub fn activity(workload: &Workload, survey: &Survey) -> Result<Vec<Activity>> {
    let queries = &workload.network.queries;
    let mut oracle = Oracle::new(&workload.network, survey.earliest_ns);
    oracle.queries.iter_mut().for_each(|query| query.emit = true);
    let spans_ns: Vec<[i128; 2]> =
        oracle.queries.iter().map(|query| [query.active_ns.start, query.active_ns.end]).collect();

    // For each stream, the times at which its readers start and stop, and the events before each.
    let mut edges: HashMap<Source, Vec<(i128, u64)>> = HashMap::default();
    for (query, span_ns) in queries.iter().zip(&spans_ns) {
        for source in query.sources() {
            edges.entry(source).or_default().extend(span_ns.map(|edge_ns| (edge_ns, 0)));
        }
    }
    for edges in edges.values_mut() {
        edges.sort_unstable();
        edges.dedup();
    }
    let mut count = |source, time_ns: i64| {
        let Some(edges) = edges.get_mut(&source) else { return };
        let next = edges.partition_point(|(edge_ns, _)| *edge_ns <= time_ns.into());
        if let Some((_, events)) = edges.get_mut(next) {
            *events += 1;
        }
    };

    let mut activities = vec![Activity::default(); queries.len()];
    for batch in workload.batches(survey, workload.batch_size).map(Some).chain([None]) {
        let batch = batch.transpose()?;
        for event in batch.iter().flat_map(|batch| &batch.events) {
            count(Source::Raw(event.stream), event.time_ns);
        }
        oracle.advance(batch.as_ref(), &mut |Expected { result, .. }, _| {
            activities[result.query as usize].results += 1;
            count(Source::Derived(result.query), result.time_ns);
        })?;
    }

    for edges in edges.values_mut() {
        for edge in 1..edges.len() {
            edges[edge].1 += edges[edge - 1].1;
        }
    }
    for ((activity, query), [start_ns, stop_ns]) in activities.iter_mut().zip(queries).zip(spans_ns)
    {
        for edges in query.sources().iter().map(|source| &edges[source]) {
            let before =
                |time_ns| edges[edges.partition_point(|(edge_ns, _)| *edge_ns < time_ns)].1;
            activity.events += before(stop_ns).saturating_sub(before(start_ns));
        }
    }
    Ok(activities)
}
