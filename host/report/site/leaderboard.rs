//! A table of ranks for each board, and why boards of one scenario stand apart.

use super::board::{Board, Place, exclusion, version};
use super::{Published, site_page};
use crate::analysis::Unit;
use crate::report::contents::some_of;
use crate::report::figure::label;
use crate::report::page::{Block, Fold, Page, Section};
use crate::report::table::{Entry, Table, Tone};
use crate::report::{figure, ranks};

pub(super) fn anchor(board: usize) -> String {
    format!("board-{}", board + 1)
}

pub(super) fn page(sets: &[Published], boards: &[Board]) -> Page {
    let mut blocks = vec![Block::text(
        "Runs share a table only if they had the same events, queries and batches, on the same kind \
         of machine, under the same wasmtime. Each build of an engine stands with its newest result, \
         and one that was ever wrong there has no rank. A verdict is unsure where the 95% intervals \
         overlap. Figures are as each set recorded them: download one to reproduce it.",
    )];
    for (index, board) in boards.iter().enumerate() {
        let namesakes = boards[..index].iter().filter(|b| !b.titles.is_disjoint(&board.titles));
        let apart = namesakes.map(|other| board.conditions.differences(&other.conditions)).next();
        let reason = apart.as_ref().map(|differences| {
            let differences = differences.join(", ");
            Block::text(format!("Ranked apart from the first table of this name: {differences}."))
        });
        blocks.push(Block::Fold(Fold {
            id: Some(anchor(index)),
            title: some_of(board.titles.iter().cloned()),
            remark: apart
                .map(|_| Entry::from("not comparable with the above").toned(Tone::Doubtful)),
            is_open: true,
            blocks: reason.into_iter().chain([Block::Table(table(board))]).collect(),
        }));
    }

    let mut left_out = Table::new("", &["result set", "why"]);
    for (set, reason) in sets.iter().filter_map(|set| Some((set, exclusion(set)?))) {
        left_out.row([set.link(), reason.into()]);
    }
    let left_out = Vec::from_iter((!left_out.is_empty()).then_some(Block::Table(left_out)));
    let sections = vec![
        Section::new("ranks", "Throughput, scenario by scenario", blocks),
        Section::new("left-out", "Not on the leaderboard", left_out),
    ];
    site_page("Leaderboard", sets, sections)
}

fn table(board: &Board) -> Table {
    let headings = [
        ">rank",
        "engine",
        "version",
        "status",
        ">events/s",
        "95% interval",
        ">ratio to best",
        "verdict",
        ">memory",
        "result set",
    ];
    let mut table = Table::new(&board.conditions.describe(), &headings);
    let places = board.places();
    for (index, &Place { engine, measured, rank }) in places.iter().enumerate() {
        let [speed, interval] = measured.figures();
        let [ratio, verdict] = measured.against(&places[0].measured);
        table.row([
            ranks::rank(rank),
            label(&engine.label).into(),
            version(engine),
            ranks::status(measured.cell.status()),
            speed,
            interval,
            ratio,
            if index == 0 && rank.is_some() { "best".into() } else { verdict },
            figure::value(measured.cell.estimate("memory_peak"), Unit::Bytes).into(),
            measured.set.link(),
        ]);
    }
    table
}
