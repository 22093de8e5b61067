//! The table of queries by engines, from the scenarios that `--each-query` makes.

use super::entries;
use super::figure::{self, NONE, label};
use super::subject::Subject;
use super::table::{Entry, Table};
use crate::analysis::{Cell, Metric};

pub(super) fn is_one_query(cells: &[Cell]) -> bool {
    cells[0].scenario.cut.only_query.is_some()
}

/// None if no scenario is of one query alone.
pub(super) fn table(subject: &Subject) -> Option<Table> {
    let analysis = subject.analysis;
    let caption =
        "Each query alone: its verdict, and then events/s, p99 response time and peak memory.";
    let mut table = Table::new(caption, &["query"]);
    analysis.engines().for_each(|(_, engine)| table.text_column(&label(&engine.label)));
    for cells in analysis.scenarios().filter(|cells| is_one_query(cells)) {
        let of_engines = analysis.engines().map(|(engine, _)| {
            analysis.cell(cells[0].scenario_index, engine).map_or(NONE.into(), verdict_and_cost)
        });
        table.row([entries::scenario_link(&cells[0])].into_iter().chain(of_engines));
    }
    (!table.is_empty()).then_some(table)
}

fn verdict_and_cost(cell: &Cell) -> Entry {
    let status = entries::status(cell.status());
    if cell.estimate(Metric::Throughput).is_none() {
        return status;
    }
    let metrics = [Metric::Throughput, Metric::ResponseP99, Metric::MemoryPeak];
    status.beside(
        metrics.map(|metric| figure::value(cell.estimate(metric), metric.unit())).join(", "),
    )
}
