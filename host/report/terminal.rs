//! The tables that `run` prints.

use comfy_table::{CellAlignment, Table, presets};

use super::figure::{self, NONE};
use crate::analysis::{Analysis, Cell, Metric, Ratio, Standing, Unit};
use crate::engine::Status;
use crate::text::{excerpt, printable};

const MOST_LABEL_CHARS: usize = 48;
/// Shown beside the ranked metric, where any cell has them.
const ALSO_SHOWN: [(&str, &str); 4] = [
    ("response_p50", "resp. p50"),
    ("response_p99", "resp. p99"),
    ("memory_peak", "memory"),
    ("results", "results"),
];

/// Columns under their headings, without borders. A heading that starts with `>` is set to the right.
pub fn plain_table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
    table.add_rows(
        rows.into_iter().map(|row| row.iter().map(|text| printable(text)).collect::<Vec<_>>()),
    );
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_cell_alignment(if heading.starts_with('>') {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.trim_fmt() + "\n"
}

/// A table for each scenario, and one across them if there are several.
pub fn standings_text(analysis: &Analysis) -> String {
    let mut parts: Vec<String> =
        analysis.scenarios().map(|cells| scenario_text(analysis, cells)).collect();
    let overall = analysis.overall();
    if parts.len() > 1 && !overall.is_empty() {
        let count = analysis.set.manifest.scenarios.len();
        let rows = overall.iter().map(|each| {
            let [ratio, verdict] = against_best(each.rank, each.to_best);
            vec![
                rank(each.rank),
                label(&each.engine.label),
                format!("{} of {count}", each.ok_scenarios),
                figure::value(each.geometric_mean, Unit::EventsPerSecond),
                figure::interval(each.geometric_mean, Unit::EventsPerSecond),
                ratio,
                verdict,
            ]
        });
        let headings =
            [">rank", "engine", "ok in", ">events/s", "95% interval", "ratio to best", "verdict"];
        let title = "Overall: the geometric mean of throughput, for engines that are ok throughout";
        parts.push(format!("{title}\n{}", plain_table(&headings, rows)));
    }
    parts.join("\n")
}

fn scenario_text(analysis: &Analysis, cells: &[Cell]) -> String {
    let ranked = analysis.ranked_metrics();
    let Some(&(first, ..)) = ranked.first() else { return String::new() };
    let also = ranked[1..].iter().map(|(metric, ..)| (metric.name, metric.name));
    let also = also.chain(
        ALSO_SHOWN.into_iter().filter(|(name, _)| ranked.iter().all(|(m, ..)| m.name != *name)),
    );
    let also: Vec<(Metric, &str)> = also
        .filter(|(name, _)| cells.iter().any(|cell| cell.estimate(name).is_some()))
        .filter_map(|(name, heading)| Some((Metric::named(name).ok()?, heading)))
        .collect();
    let is_weighted = ranked.len() > 1;

    let mut headings: Vec<String> = [">rank", "engine", "status"].map(String::from).into();
    headings.extend(is_weighted.then(|| ">score".to_string()));
    headings.push(format!(">{}", if first.name == "throughput" { "events/s" } else { first.name }));
    headings.extend(["95% interval", "ratio to best", "verdict"].map(String::from));
    headings.extend(also.iter().map(|(_, heading)| format!(">{heading}")));
    let standings = analysis.standings(cells);
    let rows = standings.iter().map(|standing| {
        let Standing { cell, score, .. } = standing;
        let mut row =
            vec![rank(standing.rank), label(&cell.engine.label), cell.status().to_string()];
        row.extend(
            is_weighted
                .then(|| score.map_or(NONE.into(), |score| figure::amount(score, Unit::Ratio))),
        );
        let estimate = cell.estimate(first.name);
        row.extend([figure::value(estimate, first.unit), figure::interval(estimate, first.unit)]);
        row.extend(against_best(standing.rank, standing.to_best));
        row.extend(
            also.iter().map(|(metric, _)| figure::value(cell.estimate(metric.name), metric.unit)),
        );
        row
    });

    let scenario = cells[0].scenario;
    let (events, batch_size) =
        (figure::whole(scenario.survey.events as f64), figure::whole(scenario.batch_size as f64));
    let rate = cells.iter().find_map(|cell| cell.estimate("paced_rate"));
    let pace = rate.map(|rate| {
        format!("; paced at {} events/s", figure::amount(rate.value, Unit::EventsPerSecond))
    });
    let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
    format!(
        "{}: {events} events in batches of {batch_size}{}\n{}{}",
        scenario.title(),
        pace.unwrap_or_default(),
        plain_table(&headings, rows),
        standings.iter().map(|standing| fault_text(standing.cell)).collect::<String>()
    )
}

/// Why a cell is not `ok`, with the first missing and extra results of a wrong one.
pub(super) fn fault_text(cell: &Cell) -> String {
    let is_as_meant =
        cell.engine.loaded.description.baseline && cell.status() == Status::Unverified;
    let Some(fault) = cell.fault.filter(|_| !is_as_meant) else { return String::new() };
    let mut text =
        format!("  {}: {}\n", label(&cell.engine.label), printable(&fault.failure.to_string()));
    text.extend(
        fault.difference.iter().flat_map(|d| d.examples()).map(|line| format!("    {line}\n")),
    );
    text
}

pub(super) fn label(text: &str) -> String {
    excerpt(text, MOST_LABEL_CHARS)
}

fn rank(rank: Option<usize>) -> String {
    rank.map_or(NONE.to_string(), |rank| rank.to_string())
}

fn against_best(rank: Option<usize>, ratio: Option<Ratio>) -> [String; 2] {
    match (rank, ratio) {
        (_, Some(ratio)) => [figure::factor(ratio.estimate), ratio.verdict.to_string()],
        (Some(1), None) => ["1.00x".to_string(), "best".to_string()],
        _ => [NONE.to_string(), NONE.to_string()],
    }
}
