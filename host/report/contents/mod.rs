//! What the report of one result set says. The page and the files for papers both draw on it.

pub(super) mod behaviour;
pub(super) mod crashes;
pub(super) mod matrix;
pub(super) mod queries;
pub(super) mod scaling;
pub(super) mod scenario;
pub(super) mod setup;
pub(super) mod standing;
pub(super) mod sweep;
pub(super) mod trade_off;
mod verdict;
mod wordings;

use anyhow::Result;
use indexmap::IndexSet;

use super::figure::{label, some_of};
use super::page::{Block, Fold, Page, Section};
use super::subject::Subject;
use super::table::Entry;
use super::{capacity, each_query, recovery, threads};
use crate::format::Manifest;
use queries::Queries;
use sweep::Group;

/// These keep a page to about two megabytes and quick to write. `report` writes every figure.
const MOST_CHARTED_GROUPS: usize = 30;
const MOST_OPEN_GROUPS: usize = 3;

pub(super) fn page(subject: &Subject, links: Vec<Entry>) -> Result<Page> {
    let analysis = subject.analysis;
    let manifest = &analysis.set.manifest;
    let queries = Queries::of_each_scenario(analysis)?;
    let mut sections = match &manifest.capacity {
        Some(search) => {
            let mut blocks = Vec::from_iter(Block::charts(trade_off::of_search(analysis, search))?);
            blocks.push(Block::Table(capacity::probes(analysis, search)));
            let faults = Section::new("status", "Status", matrix::faults(analysis));
            vec![Section::new("trade-offs", "Trade-off", blocks), faults]
        }
        None => {
            let each_query = Vec::from_iter(each_query::table(subject).map(Block::Table));
            vec![
                Section::new("ranks", "Ranks", standing::blocks(subject)?),
                Section::new("queries", "Each query", each_query),
                Section::new("status", "Status and features", matrix::blocks(subject, &queries)),
                Section::new("threads", "Threads", on_threads(subject)?),
                Section::new("recovery", "Recovery", recovering(subject)?),
                Section::new("sweeps", "Sweeps", folded(sweep::groups(subject, false))?),
                Section::new("trade-offs", "Trade-offs", folded(trade_off::groups(subject))?),
            ]
        }
    };
    sections.extend([
        Section::new("scenarios", "Scenarios", scenario::blocks(subject, &queries)?),
        Section::new("engines", "Engines", setup::engines(subject)),
        Section::new("metrics", "What the figures mean", setup::glossary(analysis)),
        Section::new("machine", "Machine and method", setup::machine(subject)),
    ]);
    Ok(Page {
        title: title(manifest),
        byline: setup::byline(analysis),
        links,
        verdict: Some(verdict::verdict(subject)?),
        sections,
        chooser: None,
    })
}

pub(super) fn title(manifest: &Manifest) -> String {
    let workloads: IndexSet<&str> =
        manifest.scenarios.iter().map(|scenario| scenario.workload.as_str()).collect();
    let workloads = some_of(workloads.into_iter().map(label));
    match manifest.capacity {
        Some(_) => format!("Capacity on {workloads}"),
        None => format!("Results on {workloads}"),
    }
}

fn on_threads(subject: &Subject) -> Result<Vec<Block>> {
    let mut blocks = folded(scaling::groups(subject))?;
    blocks.extend(threads::table(subject).map(Block::Table));
    blocks.extend(threads::splits(subject).iter().map(Block::text));
    Ok(blocks)
}

fn recovering(subject: &Subject) -> Result<Vec<Block>> {
    let mut blocks = Vec::from_iter(recovery::table(subject).map(Block::Table));
    blocks.extend(folded(crashes::groups(subject))?);
    Ok(blocks)
}

fn folded(groups: Vec<Group>) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    let left_out = groups.len().saturating_sub(MOST_CHARTED_GROUPS);
    for (place, (title, charts)) in groups.into_iter().take(MOST_CHARTED_GROUPS).enumerate() {
        let (charts, is_open) = (Vec::from_iter(Block::charts(charts)?), place < MOST_OPEN_GROUPS);
        blocks.push(Block::Fold(Fold { title, is_open, blocks: charts, ..Fold::default() }));
    }
    if left_out > 0 {
        let rest = scenario::REST_IN_FIGURES;
        blocks.push(Block::text(format!("{left_out} more are left out here. {rest}")));
    }
    Ok(blocks)
}
