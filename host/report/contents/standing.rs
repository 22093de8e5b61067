//! Ranks at a glance: bars with intervals, and one metric in every cell.

use anyhow::Result;

use super::{axis_title, estimate_entry, legend, scenario_link};
use crate::analysis::{Analysis, Better, Cell, Estimate, Metric, Unit};
use crate::format::Status;
use crate::record::EngineRecord;
use crate::report::chart::{Bar, Chart, Plot, Scale};
use crate::report::figure::{self, NONE, label};
use crate::report::page::Block;
use crate::report::ranks;
use crate::report::table::{Entry, Table};

pub(super) fn blocks(analysis: &Analysis) -> Result<Vec<Block>> {
    let mut scenarios = analysis.scenarios();
    let (table, charts) = match (scenarios.next(), scenarios.next()) {
        (Some(only), None) => (ranks::of_scenario(analysis, only), of_scenario(analysis, only)),
        _ => (ranks::overall(analysis), overall(analysis)),
    };
    Ok(table.map(Block::Table).into_iter().chain(Block::charts(charts)?).collect())
}

/// The metrics that rank the set, and then the usual others.
pub(in crate::report) fn main_metrics(analysis: &Analysis) -> Vec<Metric> {
    let mut metrics: Vec<Metric> = analysis.ranked_metrics().iter().map(|(m, ..)| *m).collect();
    for usual in
        ["throughput", "response_p99", "memory_peak"].map(Metric::named).into_iter().flatten()
    {
        metrics.extend((!metrics.contains(&usual)).then_some(usual));
    }
    metrics
}

pub(super) fn heading(metric: Metric) -> &'static str {
    match metric.name {
        "throughput" => "Throughput",
        "response_p50" => "Response p50",
        "response_p99" => "Response p99",
        "memory_peak" => "Peak memory",
        name => name,
    }
}

pub(super) fn direction(metric: Metric) -> &'static str {
    if metric.better == Some(Better::Higher) { "Higher is better" } else { "Lower is better" }
}

/// For the engines that rank overall, the geometric mean of each main metric that all scenarios have.
pub(in crate::report) fn overall(analysis: &Analysis) -> Vec<Chart> {
    let overall = analysis.overall();
    let count = analysis.set.manifest.scenarios.len();
    let chart = |metric: Metric| {
        let bars = overall.iter().filter(|each| each.rank.is_some()).filter_map(|each| {
            let estimate = match metric.name {
                "throughput" => each.geometric_mean?,
                name => geometric_mean(analysis, each.engine, name)?,
            };
            Some(bar(analysis, each.engine, label(&each.engine.label), estimate, metric.unit))
        });
        let interval = if metric.name == "throughput" { ", with its 95% interval" } else { "" };
        let caption =
            format!("Geometric mean of {count} scenarios{interval}. {}.", direction(metric));
        bar_chart(metric, &caption, bars.collect())
    };
    main_metrics(analysis).into_iter().filter_map(chart).collect()
}

fn geometric_mean(analysis: &Analysis, engine: &EngineRecord, name: &str) -> Option<Estimate> {
    let cells = analysis.cells.iter().filter(|cell| std::ptr::eq(cell.engine, engine));
    let logs: Vec<f64> =
        cells.map(|c| Some(c.estimate(name)?.value.ln())).collect::<Option<_>>()?;
    Some(Estimate { value: (logs.iter().sum::<f64>() / logs.len() as f64).exp(), interval: None })
}

/// The main metrics of the engines that answer queries, in the order of their ranks.
pub(in crate::report) fn of_scenario(analysis: &Analysis, cells: &[Cell]) -> Vec<Chart> {
    let standings = analysis.standings(cells);
    let chart = |metric: Metric| {
        let rivals = standings.iter().map(|standing| standing.cell);
        let bars = rivals.filter(|cell| !cell.engine.is_baseline()).filter_map(|cell| {
            let estimate = cell.estimate(metric.name)?;
            Some(bar(analysis, cell.engine, legend(&[cell]), estimate, metric.unit))
        });
        let bars: Vec<Bar> = bars.collect();
        let has_intervals = bars.iter().any(|bar| bar.estimate.interval.is_some());
        let whiskers = if has_intervals { " Whiskers are 95% intervals." } else { "" };
        bar_chart(metric, &format!("{}.{whiskers}", direction(metric)), bars)
    };
    main_metrics(analysis).into_iter().filter_map(chart).collect()
}

fn bar(
    analysis: &Analysis,
    engine: &EngineRecord,
    name: String,
    estimate: Estimate,
    unit: Unit,
) -> Bar {
    let label = format!("{name}: {}", figure::amount(estimate.value, unit));
    Bar { label, pen: ranks::pen(analysis, engine), estimate }
}

fn bar_chart(metric: Metric, caption: &str, bars: Vec<Bar>) -> Option<Chart> {
    let (scale, title) = (Scale::Linear(metric.unit), axis_title(metric.name, metric));
    Chart::new(metric.name, heading(metric), caption, Plot::Bars { scale, title, bars })
}

/// Scenarios down and engines across. None if no cell has the metric.
pub(in crate::report) fn across(analysis: &Analysis, metric: Metric) -> Option<Table> {
    analysis.cells.iter().find_map(|cell| cell.estimate(metric.name))?;
    let engines = &analysis.set.manifest.engines;
    let unit = match metric.unit {
        Unit::EventsPerSecond | Unit::ResultsPerSecond => format!(" in {}", metric.unit.symbol()),
        _ => String::new(),
    };
    let caption = format!("{}{unit}, with 95% intervals where there are any.", heading(metric));
    let mut table = Table::new(&caption, &["scenario"]);
    engines.iter().for_each(|engine| table.number_column(&label(&engine.label)));
    for cells in analysis.scenarios() {
        let entry = |engine| match analysis.cell(cells[0].scenario_index, engine) {
            Some(cell) if cell.status() == Status::Unverified => {
                let value = figure::value(cell.estimate(metric.name), metric.unit);
                Entry::from(value).beside("unverified")
            }
            Some(cell) => estimate_entry(cell, metric.name, metric.unit),
            None => NONE.into(),
        };
        table.row([scenario_link(&cells[0])].into_iter().chain((0..engines.len()).map(entry)));
    }
    Some(table)
}
