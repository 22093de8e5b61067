//! What the report of one result set says. The page and the files for papers both draw on it.

pub(super) mod behaviour;
pub(super) mod matrix;
pub(super) mod queries;
pub(super) mod scenario;
mod setup;
pub(super) mod standing;
pub(super) mod sweep;
pub(super) mod trade_off;
mod verdict;

use anyhow::Result;
use indexmap::IndexMap;

pub(super) use verdict::verdict;

use super::chart::Chart;
use super::figure::label;
use super::page::{Block, Fold, Page, Section};
use super::table::Entry;
use super::{capacity, figure, ranks};
use crate::analysis::{Analysis, Cell, Metric, Unit};
use crate::format::Status;
use crate::record::Manifest;
use queries::Queries;

/// These keep a page to about two megabytes and quick to write. `report` writes every figure.
const MOST_CHARTED_CELLS: usize = 120;
const MOST_CHARTED_GROUPS: usize = 30;
const MOST_OPEN_GROUPS: usize = 3;
const REST_IN_FIGURES: &str = "The command cepbench report writes every chart into figures/.";

/// Charts of one workload or sweep, under a title.
pub(super) type Group = (String, Vec<Chart>);

pub(super) fn page(analysis: &Analysis, links: Vec<Entry>) -> Result<Page> {
    let manifest = &analysis.set.manifest;
    let queries = Queries::of_each_scenario(analysis)?;
    let mut sections = match &manifest.capacity {
        Some(search) => {
            let mut blocks = Vec::from_iter(Block::charts(trade_off::of_search(analysis, search))?);
            blocks.push(Block::Table(capacity::probes(analysis, search)));
            let faults = Section::new("status", "Status", matrix::faults(analysis));
            vec![Section::new("trade-offs", "Trade-off", blocks), faults]
        }
        None => vec![
            Section::new("ranks", "Ranks", standing::blocks(analysis)?),
            Section::new("status", "Status and features", matrix::blocks(analysis, &queries)),
            Section::new("sweeps", "Sweeps", folded(sweep::groups(analysis, false))?),
            Section::new("trade-offs", "Trade-offs", folded(trade_off::groups(analysis))?),
        ],
    };
    sections.extend([
        Section::new("scenarios", "Scenarios", scenario::blocks(analysis, &queries)?),
        Section::new("engines", "Engines", setup::engines(analysis)),
        Section::new("machine", "Machine and method", setup::machine(analysis)),
    ]);
    let (title, byline) = (title(manifest), setup::byline(manifest));
    Ok(Page { title, byline, links, verdict: Some(verdict(analysis)?), sections })
}

pub(super) fn title(manifest: &Manifest) -> String {
    let workloads = manifest.scenarios.iter().map(|scenario| scenario.workload.as_str());
    let workloads = some_of(indexmap::IndexSet::<_>::from_iter(workloads).into_iter().map(label));
    match manifest.capacity {
        Some(_) => format!("Capacity on {workloads}"),
        None => format!("Results on {workloads}"),
    }
}

/// Few enough for a sentence.
pub(super) fn some_of(names: impl IntoIterator<Item = String>) -> String {
    crate::text::some_of(names, 3)
}

fn folded(groups: Vec<Group>) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    let left_out = groups.len().saturating_sub(MOST_CHARTED_GROUPS);
    for (place, (title, charts)) in groups.into_iter().take(MOST_CHARTED_GROUPS).enumerate() {
        let (charts, is_open) = (Vec::from_iter(Block::charts(charts)?), place < MOST_OPEN_GROUPS);
        blocks.push(Block::Fold(Fold { title, is_open, blocks: charts, ..Fold::default() }));
    }
    if left_out > 0 {
        blocks.push(Block::text(format!("{left_out} more are left out here. {REST_IN_FIGURES}")));
    }
    Ok(blocks)
}

/// The cells of each scenario, by its workload's name.
fn by_workload<'a>(analysis: &'a Analysis) -> IndexMap<&'a str, Vec<&'a [Cell<'a>]>> {
    let mut workloads: IndexMap<&str, Vec<&[Cell]>> = IndexMap::new();
    for cells in analysis.scenarios() {
        workloads.entry(&cells[0].scenario.workload).or_default().push(cells);
    }
    workloads
}

/// One engine's name in a chart of these cells of its, which owns up to figures that are not verified.
fn legend(cells: &[&Cell]) -> String {
    let Some(first) = cells.first() else { return String::new() };
    let remark = match cells.iter().any(|cell| cell.status() == Status::Unverified) {
        _ if first.engine.is_baseline() => " (baseline)",
        true => " (unverified)",
        false => "",
    };
    label(&first.engine.label) + remark
}

fn axis_title(name: &str, metric: Metric) -> String {
    match metric.unit {
        Unit::EventsPerSecond | Unit::ResultsPerSecond => metric.unit.symbol().to_string(),
        _ => name.to_string(),
    }
}

fn is_self_reported(metric: Metric) -> bool {
    metric.unit == Unit::Count || metric.name == "live_ratio"
}

fn anchor(scenario_index: usize) -> String {
    format!("scenario-{}", scenario_index + 1)
}

fn scenario_link(cell: &Cell) -> Entry {
    Entry::from(figure::shortened(&cell.scenario.title(), 120))
        .linked(format!("#{}", anchor(cell.scenario_index)))
}

/// A value with its interval beside it.
fn estimate_entry(cell: &Cell, name: &str, unit: Unit) -> Entry {
    match cell.estimate(name) {
        None if cell.status() != Status::Ok => ranks::status(cell.status()),
        estimate if estimate.is_some_and(|estimate| estimate.interval.is_some()) => {
            Entry::from(figure::value(estimate, unit)).beside(figure::interval(estimate, unit))
        }
        estimate => figure::value(estimate, unit).into(),
    }
}
