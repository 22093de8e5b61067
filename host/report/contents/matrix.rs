//! Which engine managed what: by scenario, by feature, and why not.

use super::queries::{ByScenario, KINDS};
use crate::analysis::{Analysis, Cell, Standing};
use crate::format::Status;
use crate::report::figure::{self, NONE, label};
use crate::report::page::{Block, Fold};
use crate::report::subject::Subject;
use crate::report::table::{Entry, Table, Tone};
use crate::report::{entries, faults};

const MOST_FAULTS: usize = 50;
const MOST_OPEN_FAULTS: usize = 3;
/// A block of code is cut off at a length that this many lines never reach.
const LINES_IN_A_BLOCK: usize = 20;

pub(super) fn blocks(subject: &Subject, queries: &ByScenario) -> Vec<Block> {
    if subject.analysis.cells.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Table(statuses(subject))];
    blocks.extend(faults(subject.analysis));
    let features = features(subject, queries);
    if !features.is_empty() {
        blocks.push(Block::Table(features));
    }
    blocks
}

pub fn statuses(subject: &Subject) -> Table {
    let analysis = subject.analysis;
    let metric = analysis.criteria().first();
    let caption = format!(
        "Each cell's status, with its rank and {}. Only ok, an answer equal to the oracle's, is ranked.",
        figure::noun(metric)
    );
    let mut table = Table::new(&caption, &["scenario"]);
    let mut engines: Vec<_> = analysis.engines().collect();
    engines.sort_by_key(|(_, engine)| engine.is_baseline());
    for (_, engine) in &engines {
        let remark = if engine.is_baseline() { " (baseline)" } else { "" };
        table.text_column(&(label(&engine.label) + remark));
    }
    let entry = |&Standing { cell, rank }: &Standing| {
        let status = entries::status(cell.status());
        let value = cell.estimate(metric).map(|each| figure::amount(each.value, metric.unit()));
        match (rank, value) {
            (Some(rank), Some(value)) => status.beside(format!("{}, {value}", ordinal(rank.place))),
            (None, Some(value)) => status.beside(value),
            (_, None) => status,
        }
    };
    for cells in analysis.scenarios() {
        let standings = analysis.standings(cells);
        let of_engines = engines.iter().map(|(engine, _)| {
            standings
                .iter()
                .find(|each| each.cell.engine_index == *engine)
                .map_or(NONE.into(), entry)
        });
        table.row([entries::scenario_link(&cells[0])].into_iter().chain(of_engines));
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

pub fn features(subject: &Subject, queries: &ByScenario) -> Table {
    let analysis = subject.analysis;
    let rivals: Vec<_> = analysis.engines().filter(|(_, e)| !e.is_baseline()).collect();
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
            remark: Some(entries::status(cell.status())),
            is_open: place < MOST_OPEN_FAULTS,
            blocks: fault(cell),
            ..Fold::default()
        })
    });
    let rest = cells.len().saturating_sub(MOST_FAULTS);
    let rest = (rest > 0).then(|| Block::text(format!("{rest} more are under their scenarios.")));
    folds.chain(rest).collect()
}

pub(super) fn fault(cell: &Cell) -> Vec<Block> {
    let Some(explanation) = faults::explain(cell) else { return Vec::new() };
    let mut blocks = vec![Block::text(explanation.reason)];
    blocks.extend(
        explanation.details.chunks(LINES_IN_A_BLOCK).map(|lines| Block::code(&lines.join("\n"))),
    );
    blocks
}
