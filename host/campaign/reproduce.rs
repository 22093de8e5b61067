//! Runs a result set again from its own contents, and says what came out otherwise.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};

use super::capacity::breach;
use super::conduct::{Observer, Step, conduct};
use super::plan::load_engines;
use crate::analysis::{Analysis, Cell};
use crate::engine::Status;
use crate::measure::{Harness, Input, Run};
use crate::record::{Manifest, Packed, ResultSet};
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

/// Writes a new result set with the same plan. Inputs are surveyed and engines asked anew: nothing
/// that the original says of them is taken on trust.
///
/// # Errors
/// If the original is unfinished, an input is lacking or bad, or the folder is not empty.
pub fn reproduce(
    harness: &Harness,
    original: &ResultSet,
    folder: &Path,
    observer: Observer,
) -> Result<ResultSet> {
    let (old, name) = (&original.manifest, original.folder().display());
    ensure!(
        original.is_sealed(),
        "{name} has no SHA256SUMS, so it is unfinished; finish it with `run --resume`"
    );
    ResultSet::ensure_vacant(folder)?;
    let harness = &Harness { limits: old.settings.limits, ..harness.clone() };
    let engines: Vec<_> = original.engines().into_iter().flatten().collect();
    ensure!(
        !engines.is_empty(),
        "{name} has only engines that are not sandboxed; name them with -e exec:PROGRAM"
    );
    let engines = load_engines(harness, &engines, observer)?;
    let mut manifest = Manifest {
        shard: old.shard,
        capacity: old.capacity.clone(),
        ..Manifest::new(old.settings.clone(), engines)
    };
    let mut queries = Vec::new();
    for scenario in &old.scenarios {
        observer(Step::preparing(format!("reading {}", scenario.title())));
        let (input, workload) = Input::survey(&original.input(scenario)?.definition, scenario.cut)?;
        let mut scenario = scenario.clone();
        scenario.survey = input.survey;
        queries.push(Packed::queries_json(&workload)?);
        manifest.scenarios.push(scenario);
    }
    let mut set = original.copy_plan(folder, manifest)?;
    set.replace_queries(&queries)?;
    conduct(harness, &mut set, observer)?;
    // The same loads were tried, but whether each holds is for the new runs to say.
    if let Some(mut capacity) = set.manifest.capacity.clone() {
        let objective = capacity.objective.parse()?;
        for probe in &mut capacity.probes {
            probe.breach = breach(&set, probe.scenario, &objective)?;
        }
        set.manifest.capacity = Some(capacity);
        set.save_manifest()?;
    }
    Ok(set)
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
    for cell in &original.cells {
        let cells = [Some(cell), again.twin(cell)];
        if cells[1].is_none() && !cell.engine.is_sandboxed {
            continue;
        }
        let place = || format!("{} on {}", excerpt(&cell.engine.label, 60), cell.scenario.title());
        let is_steered =
            cell.rounds().any(|round| round.paced.as_ref().is_some_and(Run::is_steered));
        if !is_steered || cells[1].is_none_or(|again| again.status() != Status::Ok) {
            demand(place(), "the status", cells.map(|cell| Some(cell?.status().to_string())));
        }
        demand(
            place(),
            "the number of results",
            cells.map(|cell| Some(cell?.estimate("results")?.value.to_string())),
        );
        if old.manifest.versions.wasmtime == new.manifest.versions.wasmtime {
            let fuel = |cell: &Cell| cell.rounds().find_map(|round| round.fuel.as_ref()?.fuel);
            demand(place(), "the fuel", cells.map(|cell| Some(fuel(cell?)?.to_string())));
        }
    }
    all
}
