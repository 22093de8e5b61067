//! Which engine managed what: by scenario, by feature, and why not.

use super::queries::{ByScenario, KINDS};
use super::{scenario_link, standing};
use crate::analysis::{Analysis, Cell};
use crate::format::Status;
use crate::report::figure::{self, NONE, label};
use crate::report::page::{Block, Fold};
use crate::report::ranks;
use crate::report::table::{Entry, Table, Tone};
use crate::text::excerpt;

const MOST_FAULTS: usize = 50;
const MOST_OPEN_FAULTS: usize = 3;

pub(super) fn blocks(analysis: &Analysis, queries: &ByScenario) -> Vec<Block> {
    if analysis.cells.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Table(statuses(analysis))];
    blocks.extend(faults(analysis));
    let features = features(analysis, queries);
    blocks.extend((!features.is_empty()).then_some(Block::Table(features)));
    blocks
}

pub(in crate::report) fn statuses(analysis: &Analysis) -> Table {
    let engines = &analysis.set.manifest.engines;
    let metric = standing::main_metrics(analysis)[0];
    let caption = format!(
        "Each cell's status, with its rank and {}. Only ok, an answer equal to the oracle's, is ranked.",
        metric.name
    );
    let mut table = Table::new(&caption, &["scenario"]);
    let mut order: Vec<usize> = (0..engines.len()).collect();
    order.sort_by_key(|&engine| engines[engine].is_baseline());
    for engine in order.iter().map(|&engine| &engines[engine]) {
        let remark = if engine.is_baseline() { " (baseline)" } else { "" };
        table.text_column(&(label(&engine.label) + remark));
    }
    for cells in analysis.scenarios() {
        let mut row = vec![Entry::from(NONE); engines.len()];
        for standing in analysis.standings(cells) {
            let (cell, status) = (standing.cell, ranks::status(standing.cell.status()));
            let value = cell.estimate(metric.name).map(|e| figure::amount(e.value, metric.unit));
            row[cell.engine_index] = match (standing.rank, value) {
                (Some(rank), Some(value)) => status.beside(format!("{}, {value}", ordinal(rank))),
                (None, Some(value)) => status.beside(value),
                (_, None) => status,
            };
        }
        let row = order.iter().map(|&engine| row[engine].clone());
        table.row([scenario_link(&cells[0])].into_iter().chain(row));
    }
    table
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) | (_, 0 | 4..) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, _) => "rd",
    };
    format!("{number}{suffix}")
}

pub(in crate::report) fn features(analysis: &Analysis, queries: &ByScenario) -> Table {
    let engines = analysis.set.manifest.engines.iter().enumerate();
    let rivals: Vec<_> = engines.filter(|(_, e)| !e.is_baseline()).collect();
    let mut table = Table::new(
        "Of the scenarios that use a feature, those in which the engine was ok. A scenario with \
         several features counts against all of them. The command cepbench conform tests them singly.",
        &["feature"],
    );
    rivals.iter().for_each(|(_, engine)| table.text_column(&label(&engine.label)));
    let mut row = |feature: &str, is_used: &dyn Fn(&Cell) -> bool| {
        let using: Vec<&Cell> = analysis.cells.iter().filter(|cell| is_used(cell)).collect();
        if !using.is_empty() && !rivals.is_empty() {
            let tallies = rivals.iter().map(|(engine, _)| {
                let own = using.iter().filter(|cell| cell.engine_index == *engine);
                tally(&own.map(|cell| cell.status()).collect::<Vec<_>>())
            });
            table.row([Entry::from(feature)].into_iter().chain(tallies));
        }
    };
    for (place, (_, feature)) in KINDS.iter().enumerate() {
        row(feature, &|cell| queries[&cell.scenario_index].of_kind[place] > 0);
    }
    row("queries that feed others", &|cell| queries[&cell.scenario_index].has_inner);
    row("several streams", &|cell| cell.scenario.survey.mix.len() > 1);
    row("events out of order", &|cell| cell.scenario.survey.out_of_order > 0);
    table
}

fn tally(statuses: &[Status]) -> Entry {
    let Some(&worst) = statuses.iter().max() else { return NONE.into() };
    let ok = statuses.iter().filter(|status| **status == Status::Ok).count();
    let entry = Entry::from(format!("{ok} of {}", statuses.len()));
    match worst {
        Status::Ok => entry.toned(Tone::Good),
        worst if worst.is_fault() => entry.toned(Tone::Bad).beside(worst.to_string()),
        worst => entry.toned(Tone::Neutral).beside(worst.to_string()),
    }
}

/// Why each cell is not `ok`, the gravest first, with the first missing and extra results.
pub(super) fn faults(analysis: &Analysis) -> Vec<Block> {
    let mut cells: Vec<&Cell> =
        analysis.cells.iter().filter(|cell| cell.status().is_fault()).collect();
    cells.sort_by_key(|cell| std::cmp::Reverse(cell.status()));
    let folds = cells.iter().take(MOST_FAULTS).enumerate().map(|(place, cell)| {
        Block::Fold(Fold {
            title: format!("{} on {}", label(&cell.engine.label), label(&cell.scenario.title())),
            remark: Some(ranks::status(cell.status())),
            is_open: place < MOST_OPEN_FAULTS,
            blocks: fault(cell),
            id: None,
        })
    });
    let rest = cells.len().saturating_sub(MOST_FAULTS);
    let rest = (rest > 0).then(|| Block::text(format!("{rest} more are under their scenarios.")));
    folds.chain(rest).collect()
}

pub(super) fn fault(cell: &Cell) -> Vec<Block> {
    let Some(fault) = ranks::fault(cell) else { return Vec::new() };
    let reason = Block::text(format!("{}: {}", label(&cell.engine.label), fault.failure));
    let examples = fault.difference.iter().flat_map(|difference| difference.examples());
    let examples: Vec<String> = examples.map(|line| excerpt(&line, 400)).collect();
    let examples = (!examples.is_empty()).then(|| Block::code(&examples.join("\n")));
    [reason].into_iter().chain(examples).collect()
}
