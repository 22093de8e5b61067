//! The front page: who leads each board, and the result sets to read and download.

use super::board::{Board, verdict};
use super::{Published, leaderboard, site_page};
use crate::analysis::Verdict;
use crate::report::contents::{self, some_of};
use crate::report::figure::{self, NONE, label};
use crate::report::page::{Block, Page, Section};
use crate::report::table::{Entry, Table, Tone};

pub(super) fn page(sets: &[Published], boards: &[Board]) -> Page {
    let mut table = Table::new("", &["result set", "date", "verdict", "download"]);
    for set in sets.iter().rev() {
        let (manifest, finding) = (&set.analysis.set.manifest, &set.verdict);
        let mut inputs = manifest.scenarios.iter().flat_map(|scenario| &scenario.inputs);
        let download = Entry::from("tar.gz").linked(set.archive());
        let sentences = finding.sentences.join(" ");
        table.row([
            set.link(),
            figure::day(set.created()).into(),
            Entry::from(format!("{}. {}", contents::title(manifest), finding.headline))
                .beside(sentences),
            if inputs.all(|input| input.is_stored) {
                download
            } else {
                download.beside("without its big inputs")
            },
        ]);
    }
    let of_sets = vec![
        Block::Table(table),
        Block::text(
            "A download holds the engines, inputs and raw samples. To check and measure again:",
        ),
        Block::code("tar xzf NAME.tar.gz\ncepbench reproduce NAME"),
    ];
    let leaders = Vec::from_iter((!boards.is_empty()).then(|| Block::Table(leaders(boards))));
    let sections = vec![
        Section::new("leaders", "Fastest in each scenario", leaders),
        Section::new("sets", "Result sets and downloads", of_sets),
    ];
    site_page("Benchmark results", sets, sections)
}

fn leaders(boards: &[Board]) -> Table {
    let mut table = Table::new(
        "Each row is a table of the leaderboard, in which all runs are comparable. Rows are not comparable \
         with each other.",
        &["scenario", "fastest verified", ">events/s", "lead", "conditions"],
    );
    for (index, board) in boards.iter().enumerate() {
        let places = board.places();
        let ranked: Vec<_> =
            places.iter().filter_map(|p| Some((p, p.measured.throughput()?))).collect();
        let leader = match &ranked[..] {
            [] => ["none".into(), NONE.into(), NONE.into()],
            [(first, best), rivals @ ..] => {
                // An engine's own earlier builds are no rivals of its.
                let rivals: Vec<_> =
                    rivals.iter().filter(|(p, _)| p.engine.label != first.engine.label).collect();
                let is_sure = rivals.iter().all(|(_, own)| verdict(*own, *best) == Verdict::Slower);
                let lead = match rivals.first() {
                    None => Entry::from("no rival").toned(Tone::Neutral),
                    Some((second, _)) if is_sure => {
                        let [ratio, _] = first.measured.against(&second.measured);
                        ratio.beside(format!("over {}", label(&second.engine.label)))
                    }
                    Some(_) => Entry::from("unsure").toned(Tone::Doubtful),
                };
                let version = label(&first.engine.loaded.description.version);
                let [speed, _] = first.measured.figures();
                [Entry::from(label(&first.engine.label)).beside(version), speed, lead]
            }
        };
        let link = format!("leaderboard.html#{}", leaderboard::anchor(index));
        let title = Entry::from(some_of(board.titles.iter().cloned())).linked(link);
        let conditions = Entry::from(board.conditions.describe());
        table.row([title].into_iter().chain(leader).chain([conditions]));
    }
    table
}
