//! A result set and its reproduction side by side.

use super::figure::{self, NONE, label};
use super::plain::plain_table;
use crate::analysis::{Analysis, Cell, Metric, Unit};

pub fn reproduction_text(original: &Analysis, again: &Analysis) -> String {
    let rows = original.cells.iter().map(|cell| {
        let cells = [Some(cell), again.twin(cell)];
        let estimates =
            |metric| cells.map(|cell| cell.and_then(|cell: &Cell| cell.estimate(metric)));
        let [then, now] = estimates(Metric::Throughput);
        let ratio = then
            .zip(now)
            .map(|(then, now)| figure::amount(now.value / then.value, Unit::Ratio) + "x");
        let mut row = vec![cell.scenario.title(), label(&cell.engine.label)];
        row.push(cells[1].map_or(NONE.to_string(), |cell| cell.status().to_string()));
        row.extend([then, now].map(|estimate| figure::value(estimate, Unit::EventsPerSecond)));
        row.push(ratio.unwrap_or(NONE.to_string()));
        row.extend(
            estimates(Metric::ResponseP99)
                .map(|estimate| figure::value(estimate, Unit::Nanoseconds)),
        );
        row
    });
    let headings = [
        "workload",
        "engine",
        "status",
        ">events/s then",
        ">now",
        ">ratio",
        ">resp. p99 then",
        ">now",
    ];
    let [then, now] = [original, again].map(|side| {
        let manifest = &side.set.manifest;
        format!("{}; wasmtime {}", manifest.machine, label(&manifest.versions.wasmtime))
    });
    format!("then: {then}\nnow:  {now}\n\n{}", plain_table(&headings, rows))
}
