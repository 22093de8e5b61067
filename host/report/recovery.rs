//! The table of how engines recover, from the passes that `--crashes` adds.

use super::subject::Subject;
use super::table::{Entry, Table};
use super::{entries, figure};
use crate::analysis::{Cell, Metric, Unit};
use crate::format::Checkpointing;
use crate::text::with_thousands;

const COLUMNS: [(&str, Metric); 5] = [
    ("recovery", Metric::RecoveryTime),
    ("replayed", Metric::ReplayedEvents),
    ("pause", Metric::CheckpointPause),
    ("size", Metric::CheckpointBytes),
    ("cost", Metric::CheckpointCost),
];

/// None if no scenario has crashes.
pub(super) fn table(subject: &Subject) -> Option<Table> {
    let mut table = Table::new(
        "Recovery: the time and the events replayed for each crash, the pause and size of each \
         checkpoint, and the share of throughput that checkpoints cost.",
        &["scenario", "engine", "recovers by", ">crashes", ">interval"],
    );
    COLUMNS.iter().for_each(|(heading, _)| table.number_column(heading));
    table.headline(1, 5);
    for cells in subject.analysis.scenarios() {
        let Some(crashes) = cells[0].scenario.crashes else { continue };
        for cell in cells.iter().filter(|cell| !cell.engine.is_baseline()) {
            let facts = [
                figure::shortened(&cell.scenario.title(), 120).into(),
                subject.engine(cell.engine),
                way(cell),
                crashes.count.to_string().into(),
                with_thousands(crashes.checkpoint_events).into(),
            ];
            let figures = COLUMNS.map(|(_, metric)| match cell.estimate(metric) {
                Some(cost) if metric == Metric::CheckpointCost => {
                    format!("{}%", figure::amount(100.0 * cost.value, Unit::Ratio)).into()
                }
                estimate => figure::value(estimate, metric.unit()).into(),
            });
            table.row(facts.into_iter().chain(figures));
        }
    }
    (!table.is_empty()).then_some(table)
}

fn way(cell: &Cell) -> Entry {
    if !cell.is_ok() {
        return entries::status(cell.status());
    }
    Entry::from(match cell.engine.loaded.checkpointing {
        Checkpointing::None => "replay from the start",
        Checkpointing::Snapshots => "snapshots",
        Checkpointing::Own => "own checkpoints",
    })
}
