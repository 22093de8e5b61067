//! The tables of ranks, which the terminal, the page and papers share.

use super::chart::Pen;
use super::figure::{self, NONE, label};
use super::table::{Entry, Table, Tone};
use crate::analysis::{Analysis, Cell, Metric, Ratio, Standing, Unit, Verdict};
use crate::format::{Fault, Status};
use crate::record::EngineRecord;

/// Shown beside the ranked metric, where any cell has them.
const ALSO_SHOWN: [(&str, &str); 4] = [
    ("response_p50", "resp. p50"),
    ("response_p99", "resp. p99"),
    ("memory_peak", "memory"),
    ("results", "results"),
];

/// None unless there are several scenarios, and an engine that is no baseline.
pub(super) fn overall(analysis: &Analysis) -> Option<Table> {
    let overall = analysis.overall();
    (analysis.scenarios().count() > 1 && !overall.is_empty()).then_some(())?;
    let count = analysis.set.manifest.scenarios.len();
    let mut table = Table::new(
        "The geometric mean of throughput over all scenarios, for engines that are ok in every one.",
        &[">rank", "engine", "ok in", ">events/s", "95% interval", "ratio to best", "verdict"],
    );
    for each in overall {
        let [ratio, verdict] = against_best(each.rank, each.to_best);
        table.row([
            rank(each.rank),
            engine(analysis, each.engine),
            format!("{} of {count}", each.ok_scenarios).into(),
            figure::value(each.geometric_mean, Unit::EventsPerSecond).into(),
            figure::interval(each.geometric_mean, Unit::EventsPerSecond).into(),
            ratio,
            verdict,
        ]);
    }
    Some(table)
}

/// None if the set is ranked by no known metric.
pub(super) fn of_scenario(analysis: &Analysis, cells: &[Cell]) -> Option<Table> {
    let ranked = analysis.ranked_metrics();
    let &(first, ..) = ranked.first()?;
    let also = ranked[1..].iter().map(|(metric, ..)| (metric.name, metric.name));
    let also = also.chain(
        ALSO_SHOWN.into_iter().filter(|(name, _)| ranked.iter().all(|(m, ..)| m.name != *name)),
    );
    let also: Vec<(Metric, &str)> = also
        .filter(|(name, _)| cells.iter().any(|cell| cell.estimate(name).is_some()))
        .filter_map(|(name, heading)| Some((Metric::named(name).ok()?, heading)))
        .collect();
    let is_weighted = ranked.len() > 1;

    let mut table = Table::new(&load(cells), &[">rank", "engine", "status"]);
    if is_weighted {
        table.number_column("score");
    }
    table.number_column(if first.name == "throughput" { "events/s" } else { first.name });
    for heading in ["95% interval", "ratio to best", "verdict"] {
        table.text_column(heading);
    }
    also.iter().for_each(|(_, heading)| table.number_column(heading));
    for Standing { cell, rank: place, score, to_best } in analysis.standings(cells) {
        let mut row = vec![rank(place), engine(analysis, cell.engine), status(cell.status())];
        let score = score.map_or(NONE.into(), |score| figure::amount(score, Unit::Ratio));
        row.extend(is_weighted.then(|| score.into()));
        let estimate = cell.estimate(first.name);
        row.push(figure::value(estimate, first.unit).into());
        row.push(figure::interval(estimate, first.unit).into());
        row.extend(against_best(place, to_best));
        row.extend(also.iter().map(|(m, _)| figure::value(cell.estimate(m.name), m.unit).into()));
        table.row(row);
    }
    Some(table)
}

/// The scenario's title, and what engines were sent.
fn load(cells: &[Cell]) -> String {
    let scenario = cells[0].scenario;
    let (events, batch_size) =
        (figure::whole(scenario.survey.events as f64), figure::whole(scenario.batch_size as f64));
    let rate = cells.iter().find_map(|cell| cell.estimate("paced_rate"));
    let pace = rate.map(|rate| {
        format!("; paced at {} events/s", figure::amount(rate.value, Unit::EventsPerSecond))
    });
    let title = scenario.title();
    format!("{title}: {events} events in batches of {batch_size}{}", pace.unwrap_or_default())
}

/// Why a cell is not `ok`, unless it is a baseline's and so is not meant to be.
pub(super) fn fault<'a>(cell: &Cell<'a>) -> Option<&'a Fault> {
    let is_as_meant = cell.engine.is_baseline() && cell.status() == Status::Unverified;
    cell.fault.filter(|_| !is_as_meant)
}

pub(super) fn pen(analysis: &Analysis, engine: &EngineRecord) -> Pen {
    let engines = analysis.set.manifest.engines.iter();
    let mut rivals = engines.filter(|each| !each.is_baseline());
    rivals.position(|each| std::ptr::eq(each, engine)).map_or(Pen::Baseline, Pen::Nth)
}

pub(super) fn engine(analysis: &Analysis, engine: &EngineRecord) -> Entry {
    Entry::from(label(&engine.label)).keyed(pen(analysis, engine))
}

pub(super) fn status(status: Status) -> Entry {
    Entry::from(status.to_string()).toned(match status {
        Status::Ok => Tone::Good,
        status if status.is_fault() => Tone::Bad,
        _ => Tone::Neutral,
    })
}

pub(super) fn rank(rank: Option<usize>) -> Entry {
    rank.map_or(NONE.to_string(), |rank| rank.to_string()).into()
}

fn against_best(rank: Option<usize>, ratio: Option<Ratio>) -> [Entry; 2] {
    match (rank, ratio) {
        (_, Some(Ratio { estimate, verdict })) => {
            let word = Entry::from(verdict.to_string());
            let word = if verdict == Verdict::Unsure { word.toned(Tone::Doubtful) } else { word };
            [figure::factor(estimate).into(), word]
        }
        (Some(1), None) => ["1.00x".into(), "best".into()],
        _ => [NONE.into(), NONE.into()],
    }
}
