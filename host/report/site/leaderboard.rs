//! Ranks in each metric, overall and for each board, with what the page's script needs to narrow them.

use indexmap::IndexSet;
use serde_json::json;

use super::board::{Board, exclusion, version};
use super::field::Field;
use super::published::site_page;
use crate::analysis::{Better, Cell, Criteria, Metric, SAME_WITHIN, Standing, Verdict};
use crate::analysis::{interval_reach, standings};
use crate::format::EngineRecord;
use crate::report::contents::setup::{READING_RATIOS, definitions};
use crate::report::contents::standing::direction;
use crate::report::entries;
use crate::report::figure::{self, NONE, some_of};
use crate::report::page::{Block, Chooser, Fold, Page, Section};
use crate::report::table::{Data, Entry, Table, Tone};

/// The script gets Student's t at 1 degree of freedom, and then at each step of this factor.
const FREEDOM_STEP: f64 = 1.05;
const FREEDOM_STEPS: i32 = 150;

const RULES: &str = "Runs share a table only if they had the same events, queries and batches, on the \
    same kind of machine, under the same wasmtime and method. Each build of an engine stands with its \
    newest result, and one that was ever wrong there has no rank. A table's ranks and ratios are \
    among all its engines, also those that are not shown.";

pub(super) fn page(field: &Field) -> Page {
    let workloads: IndexSet<String> = field.boards.iter().map(Board::workload).collect();
    let mut boards = vec![Block::text(RULES)];
    for (index, board) in field.boards.iter().enumerate() {
        let workload = workloads.get_index_of(&board.workload()).unwrap_or_default();
        let data = vec![("workload", workload.to_string())];
        boards.push(Block::Fold(Fold { data, ..board_fold(field, board, &field.boards[..index]) }));
    }

    let mut left_out = Table::new("", &["result set", "why"]);
    for set in field.sets {
        if let Some(reason) = exclusion(set) {
            left_out.row([set.link(), reason.into()]);
        }
    }
    let left_out = if left_out.is_empty() { Vec::new() } else { vec![Block::Table(left_out)] };
    let overall = field.metrics.iter().map(|&metric| overall_fold(field, metric)).collect();
    let meanings = vec![definitions(&field.metrics), Block::text(READING_RATIOS)];
    let mut sections = vec![Section::new("left-out", "Not on the leaderboard", left_out)];
    if field.boards.is_empty() {
        return site_page("Leaderboard", field.sets, sections);
    }
    sections.insert(0, Section::new("overall", "Overall", overall));
    sections.insert(1, Section::new("ranks", "Scenario by scenario", boards));
    sections.push(Section::new("metrics", "What the figures mean", meanings));
    let chooser = Some(chooser(field, workloads));
    Page { chooser, ..site_page("Leaderboard", field.sets, sections) }
}

fn chooser(field: &Field, workloads: IndexSet<String>) -> Chooser {
    let reaches =
        (0..FREEDOM_STEPS).map(|step| interval_reach(FREEDOM_STEP.powi(step)).map(rounded));
    Chooser {
        metrics: field.metrics.iter().map(|metric| (metric.name(), metric.title())).collect(),
        workloads: Vec::from_iter(workloads),
        engines: field.engines.values().map(|engine| field.engine(engine)).collect(),
        data: vec![
            ("reaches", json!(reaches.collect::<Vec<_>>()).to_string()),
            ("freedom-step", FREEDOM_STEP.to_string()),
            ("same-within", SAME_WITHIN.to_string()),
        ],
    }
}

/// Without the script, each metric has a section that the reader opens.
fn metric_fold(field: &Field, metric: Metric, mut data: Data, block: Block) -> Block {
    data.push(("metric", metric.name().to_string()));
    let (title, is_open) = (metric.title().to_string(), metric == field.metrics[0]);
    Block::Fold(Fold { title, is_open, blocks: vec![block], data, ..Fold::default() })
}

/// The script tells engines by their places in its form.
fn engine_data(field: &Field, engine: &EngineRecord) -> [(&'static str, String); 1] {
    [("engine", field.engines.get_index_of(engine.label.as_str()).unwrap_or_default().to_string())]
}

fn overall_fold(field: &Field, metric: Metric) -> Block {
    let caption = format!(
        "{}: the geometric mean of each engine's ratios to the leader, on the scenarios that both \
         pass. The leader is the best of the engines that pass the most. {}",
        metric.title(),
        direction(metric)
    );
    let headings =
        ["engine", "verified in", "ratio to leader (95% interval)", "scenarios", "verdict"];
    let mut table = Table::new(&caption, &headings);
    table.headline(0, 2);
    let league = field.league(&field.boards, metric);
    let count = league.scenario_count;
    for row in league.table(&Criteria::only(metric)) {
        let passed = format!("{} of {count}", row.team.passed());
        let comparison = match row.to_leader {
            Some(pairing) => entries::pairing(pairing, count, metric),
            None if row.team.passed() > 0 => ["1.00x", NONE, "leader"].map(Entry::from),
            None => [NONE; 3].map(Entry::from),
        };
        let line = [field.engine(row.team.engine), passed.into()].into_iter().chain(comparison);
        table.row_with(engine_data(field, row.team.engine), line);
    }

    let (better, above, below) = match metric.better() {
        Some(Better::Higher) => ("higher", Verdict::Faster, Verdict::Slower),
        _ => ("lower", Verdict::Slower, Verdict::Faster),
    };
    let data = vec![
        ("better", better.to_string()),
        ("above", figure::verdict(above, metric)),
        ("below", figure::verdict(below, metric)),
    ];
    metric_fold(field, metric, data, Block::Table(table))
}

fn board_fold(field: &Field, board: &Board, earlier: &[Board]) -> Fold {
    let mut fold = Fold {
        id: Some(board.id.clone()),
        title: some_of(board.titles.iter().cloned()),
        is_open: true,
        ..Fold::default()
    };
    if let Some(namesake) = earlier.iter().find(|other| !other.titles.is_disjoint(&board.titles)) {
        let differences = board.conditions.differences(&namesake.conditions).join(", ");
        let reason = format!("Ranked apart from the first table of this name: {differences}.");
        fold.blocks.push(Block::text(reason));
        fold.remark = Some(Entry::from("not comparable with the above").toned(Tone::Doubtful));
    }
    for &metric in &field.metrics {
        let data = vec![("scenario", scenario_json(field, board, metric))];
        fold.blocks.push(metric_fold(field, metric, data, board_table(field, board, metric)));
    }
    fold
}

fn board_table(field: &Field, board: &Board, metric: Metric) -> Block {
    let places = board.places(metric);
    let standings = standings(places.iter().map(|place| place.cell), &Criteria::only(metric));
    let best = standings.first().filter(|first| first.rank.is_some()).map(|first| first.cell);
    if best.is_none() && metric.is_paced() {
        let noun = figure::noun(metric);
        let why = "it was not paced, or too few batches had results";
        return Block::text(format!("No verified engine has a {noun} here: {why}."));
    }
    let mut caption = board.conditions.describe();
    if places.len() < board.places(Metric::Throughput).len() {
        caption += ". Builds that were not run at the newest pace are left out";
    }
    let mut table = Table::new(&caption, &[">rank", "engine", "version", "status"]);
    table.number_column(&figure::heading(metric));
    for heading in ["95% interval", "ratio to best", "verdict", "result set"] {
        table.text_column(heading);
    }
    table.headline(1, 4);
    for &Standing { cell, rank } in &standings {
        let estimate = cell.estimate(metric).filter(|_| cell.is_ok());
        let mut row = vec![entries::rank(rank), field.engine(cell.engine), version(cell.engine)];
        row.push(entries::status(cell.status()));
        row.push(figure::value(estimate, metric.unit()).into());
        row.push(figure::interval(estimate, metric.unit()).into());
        row.extend(match best.filter(|_| rank.is_some()) {
            Some(best) if std::ptr::eq(best, cell) => ["1.00x".into(), "best".into()],
            best => entries::ratio(best.and_then(|best| cell.ratio_to(best, metric)), metric),
        });
        let place = places.iter().find(|place| std::ptr::eq(place.cell, cell));
        row.extend(place.map(|place| place.set.link_to(cell)));
        table.row_with(engine_data(field, cell.engine), row);
    }
    Block::Table(table)
}

/// The `Scenario` of leaderboard.js. It holds only numbers, and so no text of a stranger's.
fn scenario_json(field: &Field, board: &Board, metric: Metric) -> String {
    let league = field.league([board], metric);
    let (mut passed, mut wrong): (Vec<(usize, &Cell)>, Vec<usize>) = Default::default();
    for (place, team) in league.teams.iter().enumerate() {
        passed.extend(team.cells[0].filter(|cell| cell.is_ok()).map(|cell| (place, cell)));
        if team.was_wrong() {
            wrong.push(place);
        }
    }
    let mut pairs = Vec::new();
    for (at, &(first, own)) in passed.iter().enumerate() {
        for &(second, rival) in &passed[at + 1..] {
            let Some(log) = own.log_ratio_to(rival, metric) else { continue };
            let [value, variance, term] = [log.value, log.variance, log.welch_term].map(rounded);
            let is_exact = own.is_exact(metric) && rival.is_exact(metric);
            pairs.push(json!([first, second, value, variance, term, is_exact]));
        }
    }
    let passed: Vec<usize> = passed.iter().map(|(place, _)| *place).collect();
    json!({ "passed": passed, "wrong": wrong, "pairs": pairs }).to_string()
}

/// Seven digits are plenty, and halve the size of the script's data.
fn rounded(value: f64) -> f64 {
    format!("{value:.6e}").parse().unwrap_or(value)
}
