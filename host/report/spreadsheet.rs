//! The CSV files of a result set.

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexSet;

use super::options;
use crate::analysis::{Analysis, Cell, Estimate, Figure, Metric, Source, stretches};
use crate::format::{Latency, Manifest};
use crate::text::printable;

const CELL_COLUMNS: [&str; 4] = ["workload", "params", "engine", "status"];
const FIGURE_COLUMNS: [&str; 5] = ["metric", "value", "low", "high", "unit"];

/// Writes `summary.csv`, `queries.csv`, `runs.csv` and `timeline.csv` into the set.
///
/// # Errors
/// If a file cannot be read or written.
pub fn write_csv_files(analysis: &Analysis) -> Result<()> {
    let manifest = &analysis.set.manifest;
    let run_metrics: Vec<Metric> =
        Metric::ALL.iter().copied().filter(|m| is_of_a_run(*m)).collect();
    let mut run_columns = vec!["round", "pass", "events", "engine_ns"];
    run_columns.extend(run_metrics.iter().map(|metric| metric.name()));

    let mut summary = Sheet::new(manifest, &FIGURE_COLUMNS)?;
    let mut queries = Sheet::new(manifest, &[&["query"][..], &FIGURE_COLUMNS].concat())?;
    let mut runs = Sheet::new(manifest, &run_columns)?;
    let mut timeline = Sheet::new(manifest, &["run", "axis", "at", "metric", "value"])?;
    for cells in analysis.scenarios() {
        let records = analysis.set.queries(cells[0].scenario)?;
        for cell in cells {
            for Figure { name, metric, estimate } in cell.figures() {
                summary.row(cell, figure(&name, metric, estimate))?;
            }
            for (id, query) in records.iter().enumerate().filter(|(_, query)| query.emit) {
                for (metric, estimate) in cell.estimates_of_query(id) {
                    let figure = figure(metric.name(), metric, Some(estimate));
                    queries.row(cell, [inert(&query.name)].into_iter().chain(figure))?;
                }
            }
            write_runs(cell, &run_metrics, &mut runs)?;
            write_timeline(cell, &mut timeline)?;
        }
    }
    for (name, sheet) in [
        ("summary.csv", summary),
        ("queries.csv", queries),
        ("runs.csv", runs),
        ("timeline.csv", timeline),
    ] {
        analysis.set.write(name, &sheet.writer.into_inner()?)?;
    }
    Ok(())
}

fn is_of_a_run(metric: Metric) -> bool {
    metric != Metric::Counter && !matches!(metric.source(), Source::Compiling | Source::Verifying)
}

fn write_runs(cell: &Cell, metrics: &[Metric], sheet: &mut Sheet) -> Result<()> {
    for observed in cell.measured() {
        // In a set with no flat-out runs, the memory is the paced run's.
        let source_of = |metric: Metric| match metric.source() {
            Source::FlatOut if observed.flat_out.is_none() => Source::Paced,
            Source::SelfReport => Source::FlatOut,
            source => source,
        };
        for (pass, source, run) in [
            ("flat-out", Source::FlatOut, observed.flat_out),
            ("paced", Source::Paced, observed.paced),
            ("fuel", Source::Fuel, observed.fuel),
            ("recovery", Source::Recovery, observed.round.recovery()),
        ] {
            let Some(run) = run else { continue };
            let mut row = vec![observed.round.id.round.to_string(), pass.to_string()];
            row.extend([run.events.to_string(), run.engine_ns.to_string()]);
            for &metric in metrics {
                let value = observed.value(metric).filter(|_| source_of(metric) == source);
                row.push(value.map_or(String::new(), number));
            }
            sheet.row(cell, row)?;
        }
    }
    Ok(())
}

fn write_timeline(cell: &Cell, sheet: &mut Sheet) -> Result<()> {
    let mut row = |run: usize, axis: &str, at: u64, metric: &str, value: f64| {
        let texts = [run.to_string(), axis.into(), at.to_string(), metric.into(), number(value)];
        sheet.row(cell, texts)
    };
    for (run, flat_out) in cell.flat_out_runs().enumerate() {
        for stretch in stretches(flat_out) {
            for (metric, value) in [
                ("throughput", stretch.throughput),
                ("output_throughput", stretch.output_throughput),
                ("cpu", Some(stretch.cpu_ns)),
                ("memory", Some(stretch.memory_bytes)),
                ("live_heap", stretch.live_heap_bytes),
                ("live_ratio", stretch.live_ratio),
            ] {
                if let Some(value) = value {
                    row(run, "events", stretch.events, metric, value)?;
                }
            }
        }
    }
    for (run, observed) in cell.timed().filter(|observed| observed.paced.is_some()).enumerate() {
        for kind in Latency::REPORTED {
            let name = kind.tag(None);
            for interval in observed.intervals.iter().filter(|interval| interval.kind == kind) {
                row(run, "due_ns", interval.start_ns, &format!("{name}_mean"), interval.mean_ns)?;
                row(run, "due_ns", interval.start_ns, &format!("{name}_max"), interval.max_ns)?;
            }
        }
    }
    Ok(())
}

/// A file whose rows begin with the cell, and end with each swept param and engine option.
struct Sheet<'a> {
    writer: csv::Writer<Vec<u8>>,
    params: IndexSet<&'a str>,
    options: IndexSet<&'a str>,
}

impl<'a> Sheet<'a> {
    fn new(manifest: &'a Manifest, columns: &[&str]) -> Result<Sheet<'a>> {
        let swept = manifest.scenarios.iter().flat_map(|scenario| scenario.swept.keys());
        let params: IndexSet<&str> = swept.map(String::as_str).collect();
        let options = options::swept_keys(&manifest.engines);

        let mut header: Vec<String> =
            CELL_COLUMNS.iter().chain(columns).map(|c| c.to_string()).collect();
        let taken: HashSet<String> = header.iter().cloned().collect();
        for param in &params {
            let prefix = if taken.contains(*param) { "param:" } else { "" };
            header.push(inert(&format!("{prefix}{param}")));
        }
        header.extend(options.iter().map(|key| inert(&format!("engine:{key}"))));
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(header)?;
        Ok(Sheet { writer, params, options })
    }

    fn row(&mut self, cell: &Cell, own: impl IntoIterator<Item = String>) -> Result<()> {
        let scenario = cell.scenario;
        let mut row = vec![inert(&scenario.workload), inert(&scenario.swept_text())];
        row.extend([inert(&cell.engine.label), cell.status().to_string()]);
        row.extend(own);
        let params = self.params.iter().map(|&key| scenario.swept.get(key).map(String::as_str));
        let options = self.options.iter().map(|key| options::value(cell.engine, key));
        row.extend(params.chain(options).map(|value| swept_value(value.unwrap_or_default())));
        Ok(self.writer.write_record(row)?)
    }
}

fn figure(name: &str, metric: Metric, estimate: Option<Estimate>) -> [String; 5] {
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    let [value, low, high] =
        [estimate.map(|e| e.value), low, high].map(|n| n.map_or(String::new(), number));
    [inert(name), value, low, high, metric.unit().symbol().to_string()]
}

/// Plain decimal digits: whole numbers as they are, and others to twelve significant places.
fn number(value: f64) -> String {
    let rounded =
        if value.fract() == 0.0 { value } else { format!("{value:.11e}").parse().unwrap_or(value) };
    // Adding 0 turns -0 into 0.
    (rounded + 0.0).to_string()
}

/// A negative number starts like a formula but is none, and has to stay a number.
fn swept_value(text: &str) -> String {
    if text.parse().is_ok_and(f64::is_finite) { text.to_string() } else { inert(text) }
}

/// A spreadsheet would run text that starts like a formula.
fn inert(text: &str) -> String {
    let quote = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{quote}{}", printable(text))
}
