//! The entries and labels that many tables and charts share.

use super::figure::{self, NONE, label};
use super::table::{Entry, Tone};
use crate::analysis::{Better, Cell, Estimate, Metric, Pairing, Rank, Ratio, Verdict};
use crate::format::{Fault, Status};

pub(super) fn status(status: Status) -> Entry {
    Entry::from(status.to_string()).toned(match status {
        Status::Ok => Tone::Good,
        status if status.is_fault() => Tone::Bad,
        _ => Tone::Neutral,
    })
}

pub(super) fn rank(rank: Option<Rank>) -> Entry {
    rank.map_or(NONE.to_string(), |rank| rank.place.to_string()).into()
}

pub(super) fn verdict(verdict: Verdict, metric: Metric) -> Entry {
    let word = Entry::from(figure::verdict(verdict, metric));
    if verdict == Verdict::Unsure { word.toned(Tone::Doubtful) } else { word }
}

/// A ratio with its interval, and its verdict. A value of 0 can leave a verdict but no ratio.
pub(super) fn ratio(ratio: Option<Ratio>, metric: Metric) -> [Entry; 2] {
    let Some(Ratio { estimate, verdict: word }) = ratio else { return [NONE.into(), NONE.into()] };
    let factor = if estimate.value.is_finite() { figure::factor(estimate) } else { NONE.into() };
    [factor.into(), verdict(word, metric)]
}

/// A ratio, on how many of all the scenarios it rests, and its verdict.
pub(super) fn pairing(pairing: Pairing, scenario_count: usize, metric: Metric) -> [Entry; 3] {
    let [factor, verdict] = ratio(pairing.ratio, metric);
    let shared = match pairing.scenarios {
        0 => NONE.to_string(),
        shared => format!("{shared} of {scenario_count}"),
    };
    [factor, shared.into(), verdict]
}

/// The best of several values. None if there is nothing to be better than.
pub(super) fn best_of(values: impl Iterator<Item = Estimate>, metric: Metric) -> Option<f64> {
    let values: Vec<f64> = values.map(|estimate| estimate.value).collect();
    if values.len() < 2 || metric == Metric::FuelPerEvent {
        return None;
    }
    let better = if metric.better()? == Better::Higher { f64::max } else { f64::min };
    values.into_iter().reduce(better)
}

/// Whether a cell has the best verified value in its scenario.
pub(super) fn is_best(cell: &Cell, rivals: &[Cell], metric: Metric) -> bool {
    let verified = |cell: &Cell| cell.estimate(metric).filter(|_| cell.is_ok());
    let best = best_of(rivals.iter().filter_map(verified), metric);
    verified(cell).is_some_and(|own| Some(own.value) == best)
}

/// A value with its interval beside it or, where a cell that is not `ok` has none, its status.
pub(super) fn estimate(cell: &Cell, estimate: Option<Estimate>, metric: Metric) -> Entry {
    let value = Entry::from(figure::value(estimate, metric.unit()));
    match estimate {
        None if !cell.is_ok() => status(cell.status()),
        Some(Estimate { interval: Some(_), .. }) => {
            value.beside(figure::interval(estimate, metric.unit()))
        }
        _ => value,
    }
}

/// Why a cell is not `ok`, unless it is a baseline's and so is not meant to be.
pub(super) fn fault<'a>(cell: &Cell<'a>) -> Option<&'a Fault> {
    let is_as_meant = cell.engine.is_baseline() && cell.status() == Status::Unverified;
    cell.fault.filter(|_| !is_as_meant)
}

/// One engine's name in a chart of these cells of its, marked if their figures are not verified.
pub(super) fn legend(cells: &[&Cell]) -> String {
    let Some(first) = cells.first() else { return String::new() };
    let remark = if first.engine.is_baseline() {
        " (baseline)"
    } else if cells.iter().any(|cell| cell.status() == Status::Unverified) {
        " (unverified)"
    } else {
        ""
    };
    label(&first.engine.label) + remark
}

/// The id of a scenario's section in its set's report.
pub(super) fn anchor(scenario_index: usize) -> String {
    format!("scenario-{}", scenario_index + 1)
}

pub(super) fn scenario_link(cell: &Cell) -> Entry {
    Entry::from(figure::shortened(&cell.scenario.title(), 120))
        .linked(format!("#{}", anchor(cell.scenario_index)))
}

/// Says so where most of a scenario's response time is no engine's doing.
pub(super) fn watermark_wait(cells: &[Cell]) -> Option<String> {
    let wait_ns = cells.iter().filter_map(Cell::watermark_wait_ns).reduce(f64::min)?;
    Some(format!(
        "The input is out of order, so the median result waits {} for the watermark before any \
         engine may emit it. Response times include that wait; system_p50 and system_p99 do not.",
        figure::amount(wait_ns, Metric::ResponseP50.unit())
    ))
}
