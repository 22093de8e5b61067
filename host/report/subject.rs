//! What a report is about.

use indexmap::{IndexMap, IndexSet};

use super::figure::label;
use super::palette::Pens;
use super::table::Entry;
use crate::analysis::{Analysis, Cell, Metric};
use crate::format::EngineRecord;

const USUAL_METRICS: [Metric; 3] = [Metric::Throughput, Metric::ResponseP99, Metric::MemoryPeak];
const WITH_CRASHES: [Metric; 3] =
    [Metric::RecoveryTime, Metric::CheckpointBytes, Metric::CheckpointCost];

/// A result set, with the choices that decide how it is shown.
pub struct Subject<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) pens: Pens,
    /// The metrics that get ranks, charts and tables of their own. There is at least one.
    pub(super) metrics: Vec<Metric>,
    /// Whether the user named the metrics, and so wants figures of no others.
    pub(super) has_chosen_metrics: bool,
    /// The name of the set's download, if the report is a page of a published site.
    pub(super) published_as: Option<&'a str>,
}

impl<'a> Subject<'a> {
    /// Shows the metrics that rank the set, and then the usual others.
    pub fn of(analysis: &'a Analysis<'a>) -> Subject<'a> {
        let mut metrics: IndexSet<Metric> =
            analysis.criteria().metrics().chain(USUAL_METRICS).collect();
        if analysis.set.manifest.scenarios.iter().any(|scenario| scenario.crashes.is_some()) {
            metrics.extend(WITH_CRASHES);
        }
        Subject {
            analysis,
            pens: Pens::new(&analysis.set.manifest.engines),
            metrics: Vec::from_iter(metrics),
            has_chosen_metrics: false,
            published_as: None,
        }
    }

    /// Shows these metrics instead, unless there are none.
    pub fn with_metrics(self, metrics: &[Metric]) -> Subject<'a> {
        if metrics.is_empty() {
            return self;
        }
        let distinct: IndexSet<Metric> = metrics.iter().copied().collect();
        Subject { metrics: Vec::from_iter(distinct), has_chosen_metrics: true, ..self }
    }

    /// Those of its metrics in which one engine can be better than another. Fuel is left out, since
    /// it only compares versions of one engine.
    pub(super) fn judged_metrics(&self) -> impl Iterator<Item = Metric> {
        let is_judged = |m: &Metric| m.better().is_some() && *m != Metric::FuelPerEvent;
        self.metrics.iter().copied().filter(is_judged)
    }

    /// An engine's name with the swatch of its colour.
    pub(super) fn engine(&self, engine: &EngineRecord) -> Entry {
        Entry::from(label(&engine.label)).keyed(self.pens.of(engine))
    }

    /// The engine that the user wants ratios to.
    pub(super) fn yardstick(&self) -> Option<&'a EngineRecord> {
        Some(&self.analysis.set.manifest.engines[self.analysis.yardstick?])
    }

    /// The cells of each scenario, by its workload's name.
    pub(super) fn by_workload(&self) -> IndexMap<&'a str, Vec<&'a [Cell<'a>]>> {
        let mut workloads: IndexMap<&str, Vec<&[Cell]>> = IndexMap::new();
        for cells in self.analysis.scenarios() {
            workloads.entry(&cells[0].scenario.workload).or_default().push(cells);
        }
        workloads
    }
}
