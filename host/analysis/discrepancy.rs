//! What came out otherwise when a result set was run again.

use std::fmt;

use super::cell::Cell;
use super::metric::Metric;
use super::set::Analysis;
use crate::format::{Run, Status};
use crate::text::excerpt;

/// Something that must be equal in a reproduction, and is not.
pub struct Discrepancy {
    pub place: String,
    pub what: &'static str,
    pub recorded: String,
    pub found: String,
}

impl fmt::Display for Discrepancy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [recorded, found] = [&self.recorded, &self.found].map(|text| excerpt(text, 80));
        write!(f, "{}: {} was recorded as {recorded}, but is {found}", self.place, self.what)
    }
}

/// Inputs, queries, answers and statuses must be equal, and so must fuel under one wasmtime.
pub fn discrepancies(original: &Analysis, again: &Analysis) -> Vec<Discrepancy> {
    let mut all = Vec::new();
    let mut demand = |place: String, what, [recorded, found]: [Option<String>; 2]| {
        if recorded.is_some() && recorded != found {
            let [recorded, found] = [recorded, found].map(|text| text.unwrap_or("missing".into()));
            all.push(Discrepancy { place, what, recorded, found });
        }
    };
    let [old, new] = [original.set, again.set];
    for (index, (a, b)) in old.manifest.scenarios.iter().zip(&new.manifest.scenarios).enumerate() {
        demand(
            a.title(),
            "the hash of the events",
            [a, b].map(|each| Some(each.survey.sha256.clone())),
        );
        demand(
            a.title(),
            "the hash of the queries",
            [a, b].map(|each| Some(each.queries_sha256.clone())),
        );
        let answers = [old, new].map(|set| {
            set.rounds
                .values()
                .filter(|r| r.id.scenario == index)
                .find_map(|r| r.answer_sha256.clone())
        });
        demand(a.title(), "the hash of the answer", answers);
    }
    let compares_fuel = compares_fuel(original, again);
    for cell in &original.cells {
        let cells = [Some(cell), again.twin(cell)];
        if cells[1].is_none() && !cell.engine.is_sandboxed {
            continue;
        }
        let is_steered = cell.rounds().any(|round| round.paced().is_some_and(Run::is_steered));
        if !is_steered || cells[1].is_none_or(|again| again.status() != Status::Ok) {
            demand(cell.title(), "the status", cells.map(|cell| Some(cell?.status().to_string())));
        }
        demand(
            cell.title(),
            "the number of results",
            cells.map(|cell| Some(cell?.estimate(Metric::Results)?.value.to_string())),
        );
        if compares_fuel {
            demand(cell.title(), "the fuel", cells.map(|cell| Some(fuel(cell?)?.to_string())));
        }
    }
    all
}

/// Whether [`discrepancies`] looks at fuel: some was counted, at the same prices.
pub fn compares_fuel(original: &Analysis, again: &Analysis) -> bool {
    let [old, new] = [original, again].map(|side| &side.set.manifest.versions.wasmtime);
    old == new && original.cells.iter().any(|cell| fuel(cell).is_some())
}

fn fuel(cell: &Cell) -> Option<u64> {
    cell.rounds().find_map(|round| round.fuel()?.fuel)
}
