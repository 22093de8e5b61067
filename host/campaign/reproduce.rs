//! Runs a result set again from its own contents.

use std::path::Path;

use anyhow::{Result, ensure};

use super::capacity::breach;
use super::conduct::conduct;
use super::plan::load_engines;
use super::step::{Observer, Step};
use crate::drive::Input;
use crate::record::{Manifest, Packed, ResultSet};
use crate::worker::Harness;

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
    ensure!(
        !original.rounds.is_empty(),
        "{name} has no runs to repeat; `merge` it with its other shards"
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
