//! The front page: one answer, what it rests on, and the result sets to read and download.

use indexmap::IndexMap;

use super::board::Board;
use super::field::Field;
use super::published::{Published, site_page};
use crate::analysis::{Criteria, League, Metric};
use crate::report::capacity;
use crate::report::contents::{self, setup};
use crate::report::contest::{Contest, leaders_by_metric, leaders_table};
use crate::report::figure::{self, counted, label, some_of};
use crate::report::page::{Block, Finding, Page, Section};
use crate::report::table::{Entry, Table, Tone};

const VERIFIED: &str = "Verified means that in every run the engine's results were the same as those of \
    an oracle, a plain evaluator that shares no code with any engine. An engine that gives a wrong \
    answer, fails or declines a query gets no figure in that scenario.";

pub(super) fn page(field: &Field, source: Option<&str>) -> Page {
    let sections = vec![
        Section::new("overall", "Overall, and by kind of query", overall(field)),
        Section::new("about", "What is compared", about(field)),
        Section::new("leaders", "Fastest in each scenario", by_scenario(field)),
        Section::new("sets", "Result sets and downloads", downloads(field.sets, source)),
    ];
    let title = "Benchmarks of event processing engines";
    Page { verdict: answer(field), ..site_page(title, field.sets, sections) }
}

fn answer(field: &Field) -> Option<Finding> {
    let league = field.league(&field.boards, Metric::Throughput);
    let outcome = Contest::of(&league, &Criteria::only(Metric::Throughput))?.outcome();
    let mut sentences = vec![format!(
        "{} got the same events and queries in {}, and only verified answers count.",
        counted(field.engines.len(), "engine"),
        counted(field.boards.len(), "scenario")
    )];
    let wrong = league.teams.iter().filter(|team| team.was_wrong());
    let wrong: Vec<String> = wrong.map(|team| label(&team.engine.label)).collect();
    if !wrong.is_empty() {
        sentences.push(format!("Wrong answers came from {}.", some_of(wrong)));
    }
    let warnings: usize = field.sets.iter().map(|set| set.warnings).sum();
    if warnings > 0 {
        sentences.push(format!("The result sets below list {}.", counted(warnings, "warning")));
    }
    let tone = if outcome.is_settled && warnings == 0 { Tone::Good } else { Tone::Doubtful };
    Some(Finding { tone, headline: outcome.sentence, sentences, warnings: Vec::new() })
}

fn overall(field: &Field) -> Vec<Block> {
    let leagues: Vec<League> =
        field.metrics.iter().map(|&metric| field.league(&field.boards, metric)).collect();
    let of_metrics: Vec<_> = field.metrics.iter().copied().zip(&leagues).collect();
    let by_metric = leaders_by_metric(&of_metrics, &field.pens);
    if by_metric.is_empty() {
        return Vec::new();
    }

    let mut kinds: IndexMap<&str, Vec<&Board>> = IndexMap::new();
    for board in &field.boards {
        kinds.entry(board.kind).or_default().push(board);
    }
    let kinds = kinds.into_iter().map(|(kind, boards)| (Entry::from(kind), boards));
    let caption = "The highest throughput on each kind of query.";
    let link = Entry::from("Choose your own workloads, engines and metric on the leaderboard");
    vec![
        Block::Table(by_metric),
        Block::Table(fastest(field, caption, "kind of query", kinds)),
        Block::Link(link.linked("leaderboard.html".to_string())),
    ]
}

fn by_scenario(field: &Field) -> Vec<Block> {
    let boards = field.boards.iter().map(|board| {
        let title = Entry::from(some_of(board.titles.iter().cloned()));
        (title.linked(format!("leaderboard.html#{}", board.id)), vec![board])
    });
    let caption = "The highest throughput in each table of the leaderboard.";
    let table = fastest(field, caption, "scenario", boards);
    if table.is_empty() { Vec::new() } else { vec![Block::Table(table)] }
}

/// A row for each group of boards.
fn fastest<'a>(
    field: &Field<'a>,
    caption: &str,
    heading: &'static str,
    groups: impl Iterator<Item = (Entry, Vec<&'a Board<'a>>)>,
) -> Table {
    let criteria = Criteria::only(Metric::Throughput);
    let leagues: Vec<(Entry, League)> =
        groups.map(|(title, boards)| (title, field.league(boards, Metric::Throughput))).collect();
    let contests = leagues
        .iter()
        .filter_map(|(title, league)| Some((title.clone(), Contest::of(league, &criteria)?)));
    leaders_table(caption, heading, contests, &field.pens)
}

fn about(field: &Field) -> Vec<Block> {
    let mut blocks = vec![
        Block::text(
            "A complex event processing engine runs standing queries over streams of events: filters, \
             windows, joins and patterns. cepbench sends every engine the same events and queries, and \
             measures its throughput, response time and memory. A scenario is one workload with its params.",
        ),
        Block::text(VERIFIED),
    ];
    let mut engines =
        Table::new("Each summary is the engine's own.", &["engine", "version", "summary"]);
    engines.headline(0, 1);
    for engine in field.engines.values() {
        let description = &engine.loaded.description;
        let version = label(&description.version);
        engines.row([field.engine(engine), version.into(), Entry::from(&description.summary)]);
    }
    if !engines.is_empty() {
        blocks.push(Block::Table(engines));
    }
    let meanings = vec![setup::definitions(&field.metrics), Block::text(setup::READING_RATIOS)];
    blocks.push(Block::fold("What the figures mean", meanings));
    blocks
}

fn downloads(sets: &[Published], source: Option<&str>) -> Vec<Block> {
    let mut table = Table::new("", &["result set", "date", "holds", "download"]);
    table.headline(0, 3);
    for set in sets.iter().rev() {
        let manifest = &set.analysis.set.manifest;
        let detail = match &manifest.capacity {
            Some(search) => capacity::finding(&set.analysis, search),
            None => some_of(manifest.engines.iter().map(|engine| label(&engine.label))),
        };
        let mut download = Entry::from("tar.gz").linked(set.archive_path());
        if !manifest.scenarios.iter().flat_map(|each| &each.inputs).all(|input| input.is_stored) {
            download = download.beside("without its big inputs");
        }
        let holds = Entry::from(contents::title(manifest)).beside(detail);
        table.row([set.link(), figure::day(set.created()).into(), holds, download]);
    }

    let mut blocks = vec![
        Block::Table(table),
        Block::text(
            "A download holds the engines, inputs and raw samples. To measure it again, get cepbench, \
             which is free software under the MIT or Apache 2.0 licence. It is installed from its \
             source folder with Rust's Cargo:",
        ),
        Block::code("cargo install --locked --path ."),
    ];
    if let Some(address) = source {
        let link = Entry::from(format!("Get cepbench from {address}"));
        blocks.push(Block::Link(link.linked(address.to_string())));
    }
    if let Some(newest) = sets.last() {
        blocks
            .push(Block::text("Then, for the newest set (each set's page has its own commands):"));
        blocks.push(Block::code(&setup::reproducing(&newest.name)));
    }
    blocks
}
