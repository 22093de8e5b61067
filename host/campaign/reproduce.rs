//! Runs a result set again from its own contents.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::capacity::breach;
use super::conduct::conduct;
use super::packing::queries_json;
use super::plan::{load_engines, store_engines};
use super::step::{Observer, Step};
use super::stored_events::EventsFile;
use super::supplies::Supplies;
use crate::files::sha256;
use crate::format::{EventSource, Manifest, Scenario, StoredEvents};
use crate::record::ResultSet;
use crate::worker::Harness;
use crate::workload::Workload;

/// Writes a new result set with the same plan. Inputs are surveyed and engines asked anew: nothing
/// that the original says of them is taken on trust.
///
/// # Errors
/// If the original is unfinished, or an input is lacking or bad.
pub fn reproduce(
    harness: &Harness,
    original: &ResultSet,
    mut supplies: Supplies,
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
    let harness = &Harness { limits: old.settings.limits, ..harness.clone() };
    let engines: Vec<_> = supplies.engines(original).into_iter().flatten().collect();
    ensure!(
        !engines.is_empty(),
        "{name} holds the code of none of its engines; name them with -e NAME or -e exec:PROGRAM"
    );
    let records = load_engines(harness, &engines, observer)?;
    let manifest = Manifest {
        shard: old.shard,
        capacity: old.capacity.clone(),
        ..Manifest::new(old.settings.clone(), records)
    };
    let mut set = ResultSet::begin(folder, manifest);
    store_engines(&set, &engines)?;
    supplies.offer_whole_files(original);
    let mut copier = Copier { original, supplies: &supplies, converted: HashMap::new() };
    for scenario in &old.scenarios {
        observer(Step::preparing(format!("reading {}", scenario.title())));
        let scenario = copier.copy(scenario, &set)?;
        set.manifest.scenarios.push(scenario);
    }
    set.save_manifest()?;
    conduct(harness, &mut set, &supplies, observer)?;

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

struct Copier<'a> {
    original: &'a ResultSet,
    supplies: &'a Supplies,
    /// By the key of their events, what has become of the files of a format 1 set.
    converted: HashMap<String, StoredEvents>,
}

impl Copier<'_> {
    /// Stores a scenario's files in the new set, with its queries and survey as they come out here.
    fn copy(&mut self, old: &Scenario, set: &ResultSet) -> Result<Scenario> {
        let (input, workload) = self.supplies.read(self.original, old)?;
        let queries = queries_json(&input.network()?)?;
        let mut new =
            Scenario { survey: input.survey, queries_sha256: sha256(&queries), ..old.clone() };
        set.store_workload(&new, &input.definition.text)?;
        set.store_queries(&new, &queries)?;
        let has_all_files =
            !old.inputs.is_empty() && old.inputs.iter().all(|input| input.is_stored);
        match (&old.events, workload) {
            (EventSource::Stored(events), _) => {
                set.store_events(events, File::open(self.original.events_path(events))?)?;
            }
            (EventSource::Format1Sources, Some(workload)) if has_all_files => {
                self.convert(&mut new, &workload, set)?;
            }
            // A set holds all of a scenario's events or none of them.
            _ => new.inputs.iter_mut().for_each(|input| input.is_stored = false),
        }
        Ok(new)
    }

    /// Stores the events in place of the whole files that format 1 held.
    fn convert(&mut self, new: &mut Scenario, workload: &Workload, set: &ResultSet) -> Result<()> {
        let key = workload.events_key();
        if !self.converted.contains_key(&key) {
            let file =
                EventsFile::write(workload, u64::MAX)?.context("the events are too large")?;
            file.store_in(set)?;
            self.converted.insert(key.clone(), file.record);
        }
        new.events = EventSource::Stored(self.converted[&key].clone());
        Ok(())
    }
}
