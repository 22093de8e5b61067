//! From what the user asked for to the engines and scenarios of a result set.
//!
//! Everything is loaded and surveyed here, so that bad input is found before any time is spent.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::pace_choice::PaceChoice;
use super::step::{Observer, Step};
use super::sweep::{Sweeps, expand, with_each_query};
use crate::drive::Input;
use crate::engine::Engine;
use crate::format::Pacing;
use crate::record::{EngineRecord, Folders, Manifest, Packed, ResultSet, Settings, Shard};
use crate::text::{printable, some_of};
use crate::worker::Harness;
use crate::workload::{Params, Selection};

pub struct Request {
    pub selections: Vec<Selection>,
    /// Each goes to the workloads that have the param, and overrides a suite's own.
    pub set: Params,
    pub sweep: Sweeps,
    /// Whether every query is also run alone.
    pub each_query: bool,
    pub engines: Vec<Engine>,
    pub settings: Settings,
    pub pace: PaceChoice,
    pub shard: Option<Shard>,
    /// A bigger input file is recorded by its hash alone.
    pub most_stored_bytes: u64,
}

/// A result set that is ready to be written and run.
pub struct Plan {
    manifest: Manifest,
    engines: Vec<Engine>,
    scenarios: Vec<Packed>,
}

impl Plan {
    /// # Errors
    /// If an engine's file, a workload, an input or a param is bad.
    pub fn new(harness: &Harness, request: Request, observer: Observer) -> Result<Plan> {
        let mut variants = expand(&request.selections, &request.set, &request.sweep)?;
        if request.each_query {
            variants = with_each_query(variants)?;
        }
        let engines = load_engines(harness, &request.engines, observer)?;
        let mut scenarios = Vec::new();
        let (mut titles, mut folders) = (HashSet::new(), Folders::default());
        for variant in variants {
            observer(Step::preparing(format!("reading {}", variant.definition.name)));
            let (mut input, workload) = Input::survey(&variant.definition, variant.cut)?;
            input.batch_size = variant.batch_size.unwrap_or(input.batch_size);
            let origin = &variant.definition.origin;
            ensure!(
                input.events() > 0,
                "{origin} has no events, so nothing can be timed; check its sources"
            );

            let is_paced = request.settings.paced_runs > 0;
            let pacing =
                is_paced.then(|| Pacing::resolve(request.pace.over(workload.pace, &input), &input));
            let pacing = pacing.transpose().with_context(|| format!("cannot pace {origin}"))?;
            let mut packed = Packed::new(
                &input,
                &workload,
                &variant.swept,
                pacing,
                request.most_stored_bytes,
                &mut folders,
            )?;
            let name = packed.scenario.workload.clone();
            for number in 2.. {
                if titles.insert(packed.scenario.title()) {
                    break;
                }
                packed.scenario.workload = format!("{name}#{number}");
            }
            scenarios.push(packed);
        }
        if titles.iter().any(|title| title.contains("=folder-")) {
            tracing::warn!("note: {}", some_of(folders.legend().map(|line| printable(&line)), 20));
        }
        let manifest =
            Manifest { shard: request.shard, ..Manifest::new(request.settings, engines) };
        Ok(Plan { manifest, engines: request.engines, scenarios })
    }

    /// Writes a new result set with no rounds yet.
    ///
    /// # Errors
    /// If the folder is not empty, or cannot be written.
    pub fn begin(self, folder: &Path) -> Result<ResultSet> {
        ResultSet::ensure_vacant(folder)?;
        ResultSet::create(folder, self.manifest, &self.engines, self.scenarios)
    }

    /// Opens the result set that this same plan began, or begins it if it got nowhere.
    ///
    /// # Errors
    /// If the folder holds something else.
    pub fn resume(mut self, folder: &Path) -> Result<ResultSet> {
        if ResultSet::is_barely_begun(folder) {
            return ResultSet::create(folder, self.manifest, &self.engines, self.scenarios);
        }
        let mut set = ResultSet::open(folder)?;
        self.manifest.scenarios =
            self.scenarios.iter().map(|packed| packed.scenario.clone()).collect();
        let other_shard =
            (set.manifest.shard != self.manifest.shard).then(|| "the shard differs".into());
        if let Some(mismatch) = set.manifest.mismatch(&self.manifest).or(other_shard) {
            let folder = folder.display();
            bail!(
                "{folder} was begun by another command: {mismatch}; give only --resume and --out to finish it, or choose another --out"
            );
        }
        self.scenarios.iter().for_each(|packed| set.find_outside_inputs(packed));
        set.offer_programs(&self.engines);
        Ok(set)
    }
}

pub(super) fn load_engines(
    harness: &Harness,
    engines: &[Engine],
    observer: Observer,
) -> Result<Vec<EngineRecord>> {
    let records = engines.iter().map(|engine| {
        observer(Step::preparing(format!("compiling {}", engine.label)));
        let finding = harness.load(engine)?;
        Ok(EngineRecord {
            label: engine.label.clone(),
            sha256: engine.sha256.clone(),
            options: engine.options.clone(),
            is_sandboxed: engine.is_sandboxed(),
            name: engine.name.clone(),
            entry: engine.entry.clone(),
            fuel_prices: engine.fuel_prices,
            failure: finding.clone().err(),
            loaded: finding.unwrap_or_default(),
        })
    });
    records.collect()
}
