use std::path::Path;

use anyhow::Result;

use crate::analysis::{self, Analysis, Cell};
use crate::format::Status;
use crate::record;

/// The figures of a result set, worked out from its raw runs. Its CSV files are not read.
#[derive(Clone, Debug)]
pub struct ResultSet {
    figures: Vec<Figure>,
    warnings: Vec<String>,
    is_finished: bool,
}

/// One metric of one cell, as in a row of `summary.csv`.
///
/// Its text is as the set's author wrote it, so escape it before you show it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// A built-in name, or a file's stem.
    pub workload: String,
    /// The swept params, each with its value.
    pub params: Vec<(String, String)>,
    /// The label that the user gave it, with its options.
    pub engine: String,
    /// Only figures of [`Status::Ok`] are of a verified answer.
    pub status: Status,
    /// Such as `throughput`, which every cell has a figure for.
    pub metric: String,
    /// None for the throughput of a cell that failed or was declined.
    pub value: Option<f64>,
    /// The bounds of the 95% interval, where the metric has one.
    pub interval: Option<(f64, f64)>,
    /// Such as `events/s`, `ns` or `bytes`.
    pub unit: &'static str,
}

impl ResultSet {
    /// Opens a result set, which may be a stranger's, and checks its hashes. No engine is run.
    ///
    /// # Errors
    /// If the folder is no result set, is of a later format, or has a changed or missing file.
    pub fn open(folder: impl AsRef<Path>) -> Result<ResultSet> {
        let set = record::ResultSet::open(folder.as_ref())?;
        let analysis = Analysis::of(&set)?;
        Ok(ResultSet {
            figures: analysis.cells.iter().flat_map(figures_of).collect(),
            warnings: analysis.warnings()?.iter().map(ToString::to_string).collect(),
            is_finished: set.is_sealed(),
        })
    }

    /// By scenario, then engine, then metric.
    pub fn figures(&self) -> &[Figure] {
        &self.figures
    }

    /// Reasons to doubt some of the figures, such as a busy machine.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// False for a set that was interrupted, and that `run --resume` can finish.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }
}

fn figures_of(cell: &Cell) -> Vec<Figure> {
    let figures =
        cell.figures().into_iter().map(|analysis::Figure { name, metric, estimate }| Figure {
            workload: cell.scenario.workload.clone(),
            params: cell.scenario.swept.clone().into_iter().collect(),
            engine: cell.engine.label.clone(),
            status: cell.status(),
            metric: name,
            value: estimate.map(|estimate| estimate.value),
            interval: estimate.and_then(|estimate| estimate.interval),
            unit: metric.unit().symbol(),
        });
    figures.collect()
}
