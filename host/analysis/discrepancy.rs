//! What came out otherwise when a result set was run again.

use std::fmt;

use super::cell::Cell;
use super::metric::Metric;
use super::set::Analysis;
use super::statistics::{Ratio, Verdict};
use crate::format::{Run, Status};
use crate::record::ResultSet;
use crate::text::excerpt;

/// The timings that a reproduction is held to. The tails of latencies vary too much between days.
const TIMINGS: [Metric; 2] = [Metric::Throughput, Metric::ResponseP50];
/// On a like machine, no honest timing is surely off by more than this factor.
const MOST_FACTOR: f64 = 3.0;
/// The factor for a throughput that has no narrow interval, or was measured by another method.
const MOST_ROUGH_FACTOR: f64 = 30.0;

/// Something that must hold in a reproduction, and does not.
pub struct Discrepancy {
    place: String,
    what: String,
}

impl fmt::Display for Discrepancy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.what)
    }
}

/// Inputs, queries, answers and statuses must be equal, and so must fuel at the same prices. No
/// sure verdict may be surely reversed, and no timing far off.
pub fn discrepancies(original: &Analysis, again: &Analysis) -> Vec<Discrepancy> {
    let mut all = Vec::new();
    let sets = [original.set, again.set];
    let scenarios = sets[0].manifest.scenarios.iter().zip(&sets[1].manifest.scenarios);
    for (index, (then, now)) in scenarios.enumerate() {
        let faults = [
            unequal("the hash of the events", [then, now].map(|it| Some(&it.survey.sha256))),
            unequal("the hash of the queries", [then, now].map(|it| Some(&it.queries_sha256))),
            unequal("the hash of the answer", sets.map(|set| answer_sha256(set, index))),
        ];
        all.extend(
            faults.into_iter().flatten().map(|what| Discrepancy { place: then.title(), what }),
        );
    }

    let compares_fuel = compares_fuel(original, again);
    for then in &original.cells {
        let now = again.twin(then);
        // An engine that the set lacks and the user did not bring is left out.
        if now.is_none() && !then.engine.is_stored() {
            continue;
        }
        let mut faults = unequal_figures(then, now, compares_fuel);
        if let Some(now) = now {
            faults.extend(TIMINGS.into_iter().filter_map(|metric| far_off(then, now, metric)));
        }
        all.extend(faults.into_iter().map(|what| Discrepancy { place: then.title(), what }));
    }

    for cells in original.scenarios() {
        let twins: Vec<[&Cell; 2]> =
            cells.iter().filter_map(|then| Some([then, again.twin(then)?])).collect();
        for (place, own) in twins.iter().enumerate() {
            for rival in &twins[place + 1..] {
                let faults =
                    TIMINGS.into_iter().filter_map(|metric| reversed(*own, *rival, metric));
                all.extend(faults.map(|what| Discrepancy { place: own[0].title(), what }));
            }
        }
    }
    all
}

/// Whether [`discrepancies`] looks at fuel: some was counted, at the same prices.
pub fn compares_fuel(original: &Analysis, again: &Analysis) -> bool {
    let [old, new] = [original, again].map(|side| &side.set.manifest.versions);
    old.wasmtime == new.wasmtime && original.cells.iter().any(|cell| fuel(cell).is_some())
}

/// Nothing is asked of a value that was not recorded.
fn unequal<T: PartialEq + fmt::Display>(what: &str, values: [Option<T>; 2]) -> Option<String> {
    if values[0].is_none() || values[0] == values[1] {
        return None;
    }
    let text = |value: T| excerpt(&value.to_string(), 80);
    let [recorded, found] = values.map(|value| value.map_or("missing".to_string(), text));
    Some(format!("{what} was recorded as {recorded}, but is {found}"))
}

fn unequal_figures(then: &Cell, now: Option<&Cell>, compares_fuel: bool) -> Vec<String> {
    let cells = [Some(then), now];
    let mut faults = Vec::new();
    // A run that was steered by hand is unverified, and its reproduction is not steered.
    let was_steered = then.rounds().any(|round| round.paced().is_some_and(Run::is_steered));
    if !(was_steered && now.is_some_and(|now| now.status() == Status::Ok)) {
        faults.extend(unequal("the status", cells.map(|cell| Some(cell?.status()))));
    }
    let results = cells.map(|cell| Some(cell?.estimate(Metric::Results)?.value));
    faults.extend(unequal("the number of results", results));
    // A program may go back to either of its latest two checkpoints.
    if then.engine.is_sandboxed {
        let replayed = cells.map(|cell| Some(cell?.median(Metric::ReplayedEvents)?.value));
        faults.extend(unequal("the number of events replayed", replayed));
    }
    if compares_fuel {
        faults.extend(unequal("the fuel", cells.map(|cell| fuel(cell?))));
    }
    faults
}

fn far_off(then: &Cell, now: &Cell, metric: Metric) -> Option<String> {
    let [old, new] = [then, now].map(|cell| &cell.set.manifest.versions);
    let is_like = then.machine.is_like(now.machine) && old.is_debug_build == new.is_debug_build;
    if !is_like || !is_the_engines_own(&[then, now], metric) {
        return None;
    }
    let ratio = now.ratio_to(then, metric)?.estimate;
    let is_beyond = |(low, high): (f64, f64), factor: f64| low > factor || high < 1.0 / factor;
    let is_surely_off =
        old.method == new.method && ratio.interval.is_some_and(|it| is_beyond(it, MOST_FACTOR));
    let is_wildly_off =
        metric == Metric::Throughput && is_beyond((ratio.value, ratio.value), MOST_ROUGH_FACTOR);
    if !is_surely_off && !is_wildly_off {
        return None;
    }
    let (factor, side) =
        if ratio.value < 1.0 { (1.0 / ratio.value, "higher") } else { (ratio.value, "lower") };
    Some(format!(
        "{} was recorded {factor:.1} times {side} than it is on this like machine",
        metric.name()
    ))
}

/// Each pair is a cell as it was recorded, and as it is now.
fn reversed(own: [&Cell; 2], rival: [&Cell; 2], metric: Metric) -> Option<String> {
    let cells = [own, rival].concat();
    if !cells.iter().all(|cell| cell.is_ok()) || !is_the_engines_own(&cells, metric) {
        return None;
    }
    let verdict = |ratio: Option<Ratio>| ratio.map(|ratio| ratio.verdict);
    let [then, now] = [0, 1].map(|side| verdict(own[side].ratio_to(rival[side], metric)));
    let (was, is) = match (then?, now?) {
        (Verdict::Faster, Verdict::Slower) => ("better", "worse"),
        (Verdict::Slower, Verdict::Faster) => ("worse", "better"),
        _ => return None,
    };
    let (name, rival) = (metric.name(), excerpt(&rival[0].engine.label, 60));
    Some(format!("{name} was recorded as surely {was} than that of {rival}, but is surely {is}"))
}

/// A baseline's timings are the harness's, which a release may change. So is a latency, if the
/// harness was late.
fn is_the_engines_own(cells: &[&Cell], metric: Metric) -> bool {
    let measures_harness = |cell: &&Cell| {
        cell.engine.is_baseline() || metric.is_paced() && cell.was_limited_by_harness()
    };
    !cells.iter().any(measures_harness)
}

fn answer_sha256(set: &ResultSet, scenario: usize) -> Option<&String> {
    let mut rounds = set.rounds.values().filter(|round| round.id.scenario == scenario);
    rounds.find_map(|round| round.answer_sha256.as_ref())
}

fn fuel(cell: &Cell) -> Option<u64> {
    cell.rounds().find_map(|round| round.fuel()?.fuel)
}
