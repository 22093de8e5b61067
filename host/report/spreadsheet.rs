//! The CSV files of a result set.

use anyhow::Result;

use crate::analysis::{Analysis, Cell, Estimate, Metric, over_time};
use crate::format::{Latency, QUERIES_WITH_DETAIL};
use crate::text::printable;

const CELL_COLUMNS: [&str; 4] = ["workload", "params", "engine", "status"];
const FIGURE_COLUMNS: [&str; 5] = ["metric", "value", "low", "high", "unit"];

pub(super) fn write(analysis: &Analysis) -> Result<()> {
    let mut summary = Sheet::new(&FIGURE_COLUMNS)?;
    let mut queries = Sheet::new(&[&["query"][..], &FIGURE_COLUMNS].concat())?;
    let mut timeline = Sheet::new(&["run", "axis", "at", "metric", "value"])?;
    let results = Metric::named("results")?;
    for cells in analysis.scenarios() {
        let names = analysis.set.queries(cells[0].scenario)?;
        for cell in cells {
            for (name, metric, estimate) in cell.summary() {
                summary.row(cell, figure(&name, metric, estimate))?;
            }
            trace(cell, &mut timeline)?;
            for (id, query) in names.iter().enumerate().filter(|(_, query)| query.emit) {
                for (metric, estimate) in of_query(cell, id, results) {
                    let figure = figure(metric.name, metric, Some(estimate));
                    queries.row(cell, [inert(&query.name)].into_iter().chain(figure))?;
                }
            }
        }
    }
    for (name, sheet) in
        [("summary.csv", summary), ("queries.csv", queries), ("timeline.csv", timeline)]
    {
        analysis.set.write(name, &sheet.0.into_inner()?)?;
    }
    Ok(())
}

/// Past the first queries only results are counted, and there may be tens of thousands to write.
fn of_query(cell: &Cell, id: usize, results: Metric) -> Vec<(Metric, Estimate)> {
    if id < QUERIES_WITH_DETAIL {
        return cell.estimates_of_query(id);
    }
    let counts = cell.timed_rounds().filter_map(|r| r.flat_out()?.results_by_query.get(id));
    Vec::from_iter(counts.max().map(|&n| (results, Estimate { value: n as f64, interval: None })))
}

fn trace(cell: &Cell, sheet: &mut Sheet) -> Result<()> {
    let mut row = |run: usize, axis: &str, at: u64, metric: String, value| {
        sheet.row(cell, [run.to_string(), axis.to_string(), at.to_string(), metric, number(value)])
    };
    for (run, flat_out) in cell.timed_rounds().filter_map(|round| round.flat_out()).enumerate() {
        for (events, seen) in over_time(flat_out) {
            seen.0
                .into_iter()
                .try_for_each(|(metric, value)| row(run, "events", events, metric, value))?;
        }
    }
    for (run, latencies) in cell.latencies().enumerate() {
        for kind in Latency::REPORTED {
            for (start_ns, interval) in latencies.over_time(kind) {
                for (statistic, ns) in
                    [("mean", interval.mean_of(|ns| ns)), ("max", interval.max())]
                {
                    row(run, "due_ns", start_ns, format!("{}_{statistic}", kind.tag(None)), ns)?;
                }
            }
        }
    }
    Ok(())
}

struct Sheet(csv::Writer<Vec<u8>>);

impl Sheet {
    fn new(columns: &[&str]) -> Result<Sheet> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(CELL_COLUMNS.iter().chain(columns))?;
        Ok(Sheet(writer))
    }

    fn row(&mut self, cell: &Cell, rest: impl IntoIterator<Item = String>) -> Result<()> {
        let names = [&cell.scenario.workload, &cell.scenario.swept_text(), &cell.engine.label]
            .map(|name| inert(name));
        Ok(self.0.write_record(names.into_iter().chain([cell.status().to_string()]).chain(rest))?)
    }
}

fn figure(name: &str, metric: Metric, estimate: Option<Estimate>) -> [String; 5] {
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    let [value, low, high] =
        [estimate.map(|e| e.value), low, high].map(|n| n.map_or(String::new(), number));
    [inert(name), value, low, high, metric.unit.symbol().to_string()]
}

/// Plain decimal digits: whole numbers as they are, and others to twelve significant places.
fn number(value: f64) -> String {
    let rounded =
        if value.fract() == 0.0 { value } else { format!("{value:.11e}").parse().unwrap_or(value) };
    (rounded + 0.0).to_string()
}

/// A spreadsheet would run text that starts like a formula.
fn inert(text: &str) -> String {
    let quote = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{quote}{}", printable(text))
}
