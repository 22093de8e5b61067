//! Ranks at a glance: bars with intervals, and one metric in every cell.

use anyhow::Result;

use crate::analysis::{Better, Cell, Criteria, Estimate, League, Metric, Unit};
use crate::format::{EngineRecord, Status};
use crate::report::chart::{Bar, Chart, Plot, Scale};
use crate::report::figure::{self, NONE, label};
use crate::report::page::Block;
use crate::report::subject::Subject;
use crate::report::table::{Entry, Table};
use crate::report::{entries, ranks};

pub(super) fn blocks(subject: &Subject) -> Result<Vec<Block>> {
    let scenarios: Vec<&[Cell]> = subject.analysis.scenarios().collect();
    let criteria = subject.analysis.criteria();
    let (table, charts, folds) = match scenarios[..] {
        [only] => {
            let table = Some(ranks::of_scenario(subject, only));
            (table, of_scenario(subject, only), other_ranks(subject, only))
        }
        _ => (ranks::overall(subject, &criteria), overall(subject), overall_by_metric(subject)),
    };
    let tables = table.into_iter().chain(ranks::leaders(subject)).map(Block::Table);
    Ok(tables.chain(Block::charts(charts)?).chain(folds).collect())
}

/// A fold for each main metric, with its overall ranks and the ratio of every pair of engines.
fn overall_by_metric(subject: &Subject) -> Vec<Block> {
    let folds = subject.judged_metrics().filter_map(|metric| {
        let overall = ranks::overall(subject, &Criteria::only(metric))?;
        let tables = [overall].into_iter().chain(ranks::pairs(subject, metric));
        let title = format!("{}: ranks, and each pair", metric.title());
        Some(Block::fold(&title, tables.map(Block::Table).collect()))
    });
    folds.collect()
}

/// A fold for each main metric that the scenario's own table is not ranked by.
pub(super) fn other_ranks(subject: &Subject, cells: &[Cell]) -> Vec<Block> {
    let criteria = subject.analysis.criteria();
    let is_other = |metric: &Metric| criteria.is_weighted() || *metric != criteria.first();
    let folds = subject.judged_metrics().filter(is_other).filter_map(|metric| {
        let table = Block::Table(ranks::by_metric(subject, cells, metric)?);
        Some(Block::fold(&format!("Ranked by {}", figure::noun(metric)), vec![table]))
    });
    folds.collect()
}

/// How to read a chart of the metric.
pub fn direction(metric: Metric) -> &'static str {
    match metric.better() {
        Some(Better::Higher) => "Higher is better.",
        Some(Better::Lower) => "Lower is better.",
        None => "",
    }
}

/// For the engines that are `ok` throughout, the geometric mean of each main metric.
pub fn overall(subject: &Subject) -> Vec<Chart> {
    let league = subject.analysis.league();
    let chart = |metric: Metric| {
        let rows = league.table(&Criteria::only(metric));
        let bars = rows.iter().filter_map(|row| {
            let engine = row.team.engine;
            Some(bar(subject, engine, label(&engine.label), row.mean?, metric.unit()))
        });
        let count = figure::counted(league.scenarios_with(metric).len(), "scenario");
        bar_chart(metric, &format!("Geometric mean of {count}. "), bars.collect())
    };
    let means = subject.metrics.iter().copied().filter_map(chart);
    means.chain(ratio_charts(subject, &league)).collect()
}

/// The main metrics of the engines that answer queries, in the order of their ranks.
pub fn of_scenario(subject: &Subject, cells: &[Cell]) -> Vec<Chart> {
    let standings = subject.analysis.standings(cells);
    let chart = |metric: Metric| {
        let rivals = standings.iter().map(|standing| standing.cell);
        let bars = rivals.filter(|cell| !cell.engine.is_baseline()).filter_map(|cell| {
            let name = entries::legend(&[cell]);
            Some(bar(subject, cell.engine, name, cell.estimate(metric)?, metric.unit()))
        });
        bar_chart(metric, "", bars.collect())
    };
    let league = subject.analysis.league_of(&[cells[0].scenario_index]);
    let values = subject.metrics.iter().copied().filter_map(chart);
    values.chain(ratio_charts(subject, &league)).collect()
}

/// Every engine over the one that the user named, in each main metric.
fn ratio_charts(subject: &Subject, league: &League) -> Vec<Chart> {
    let Some(yardstick) = league.yardstick.map(|place| &league.teams[place]) else {
        return Vec::new();
    };
    let chart = |metric: Metric| {
        let mut bars = Vec::new();
        for team in league.teams.iter().filter(|team| !std::ptr::eq(*team, yardstick)) {
            let pairing = team.over(yardstick, metric);
            let Some(ratio) = pairing.ratio else { continue };
            let factor = figure::amount(ratio.estimate.value, Unit::Ratio);
            let mut name = format!("{}: {factor}x", label(&team.engine.label));
            if league.scenario_count > 1 {
                name += &format!(" on {} of {}", pairing.scenarios, league.scenario_count);
            }
            bars.push(Bar {
                label: name,
                pen: subject.pens.of(team.engine),
                estimate: ratio.estimate,
            });
        }
        let to = label(&yardstick.engine.label);
        let title = format!("{}, relative to {to}", figure::noun(metric));
        let caption = format!("{}{}", direction(metric), whiskers(&bars));
        let plot = Plot::Bars { scale: Scale::Linear(Unit::Ratio), title, bars };
        let heading = format!("{} relative to {to}", metric.title());
        Chart::new(&format!("{metric}-ratio"), &heading, &caption, plot)
    };
    subject.judged_metrics().filter_map(chart).collect()
}

fn bar(
    subject: &Subject,
    engine: &EngineRecord,
    name: String,
    estimate: Estimate,
    unit: Unit,
) -> Bar {
    let label = format!("{name}: {}", figure::amount(estimate.value, unit));
    Bar { label, pen: subject.pens.of(engine), estimate }
}

fn whiskers(bars: &[Bar]) -> &'static str {
    let has_intervals = bars.iter().any(|bar| bar.estimate.interval.is_some());
    if has_intervals { " Whiskers are 95% intervals." } else { "" }
}

fn bar_chart(metric: Metric, lead_in: &str, bars: Vec<Bar>) -> Option<Chart> {
    let caption = format!("{lead_in}{}{}", direction(metric), whiskers(&bars));
    let (scale, title) = (Scale::Linear(metric.unit()), figure::heading(metric));
    Chart::new(metric.name(), metric.title(), &caption, Plot::Bars { scale, title, bars })
}

/// Scenarios down and engines across. None if no cell has the metric.
pub fn across(subject: &Subject, metric: Metric) -> Option<Table> {
    subject.analysis.cells.iter().find_map(|cell| cell.estimate(metric))?;
    let unit = metric.unit();
    let in_unit = if unit.is_rate() { format!(" in {}", unit.symbol()) } else { String::new() };
    let caption = format!("{}{in_unit}, with 95% intervals where there are any.", metric.title());
    Some(by_scenario_and_engine(subject, &caption, |cell, cells| {
        let estimate = cell.estimate(metric);
        if cell.status() == Status::Unverified {
            return Entry::from(figure::value(estimate, unit)).beside("unverified");
        }
        entries::estimate(cell, estimate, metric).best_if(entries::is_best(cell, cells, metric))
    }))
}

/// As [`across`], but over the engine that the user named. None if there is none.
pub fn ratios(subject: &Subject, metric: Metric) -> Option<Table> {
    let (analysis, yardstick) = (subject.analysis, subject.analysis.yardstick?);
    analysis.cells.iter().find_map(|cell| cell.estimate(metric))?;
    let name = label(&subject.yardstick()?.label);
    let caption = format!("{} relative to {name}, with 95% intervals.", metric.title());
    Some(by_scenario_and_engine(subject, &caption, |cell, cells| {
        let reference = analysis.cell(cell.scenario_index, yardstick);
        let entry = match reference.filter(|each| each.is_ok() || each.engine.is_baseline()) {
            Some(reference) if std::ptr::eq(reference, cell) => "1.00x".into(),
            _ if !cell.is_ok() => entries::status(cell.status()),
            Some(reference) => {
                let [factor, _] = entries::ratio(cell.ratio_to(reference, metric), metric);
                factor
            }
            None => NONE.into(),
        };
        entry.best_if(entries::is_best(cell, cells, metric))
    }))
}

/// Each entry is made from a cell and all the cells of its scenario.
fn by_scenario_and_engine(
    subject: &Subject,
    caption: &str,
    entry: impl Fn(&Cell, &[Cell]) -> Entry,
) -> Table {
    let analysis = subject.analysis;
    let mut table = Table::new(caption, &["scenario"]);
    analysis.engines().for_each(|(_, engine)| table.number_column(&label(&engine.label)));
    for cells in analysis.scenarios() {
        let of_engines = analysis.engines().map(|(engine, _)| {
            let cell = analysis.cell(cells[0].scenario_index, engine);
            cell.map_or(NONE.into(), |cell| entry(cell, cells))
        });
        table.row([entries::scenario_link(&cells[0])].into_iter().chain(of_engines));
    }
    table
}
