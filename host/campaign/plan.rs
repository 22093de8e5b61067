//! From what the user asked for to the engines and scenarios of a result set.
//!
//! Everything is loaded and surveyed here, so that bad input is found before any time is spent.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::crash_request::CrashRequest;
use super::pace_choice::PaceChoice;
use super::packing::{Packed, Packer};
use super::step::{Observer, Step};
use super::supplies::Supplies;
use super::sweep::{Sweeps, Variant, expand, with_checkpoints, with_each_query, with_threads};
use crate::engine::Engine;
use crate::format::{EngineRecord, Manifest, Pacing, Settings, Shard};
use crate::record::ResultSet;
use crate::text::{printable, some_of};
use crate::worker::Harness;
use crate::workload::{Input, Params, Selection, Workload};

pub struct Request {
    pub selections: Vec<Selection>,
    /// Each goes to the workloads that have the param, and overrides a suite's own.
    pub set: Params,
    pub sweep: Sweeps,
    /// Whether every query is also run alone.
    pub each_query: bool,
    /// Each number makes a scenario. With none, an engine has one thread and is timed as usual.
    pub threads: Vec<u32>,
    pub crashes: Option<CrashRequest>,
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
    supplies: Supplies,
}

impl Plan {
    /// # Errors
    /// If an engine's file, a workload, an input or a param is bad.
    pub fn new(harness: &Harness, request: Request, observer: Observer) -> Result<Plan> {
        let mut variants = expand(&request.selections, &request.set, &request.sweep)?;
        if request.each_query {
            variants = with_each_query(variants)?;
        }
        if let Some(crashes) = &request.crashes {
            variants = with_checkpoints(variants, &crashes.intervals_events)?;
        }
        if !request.threads.is_empty() {
            variants = with_threads(&variants, &request.threads)?;
        }
        let engines = load_engines(harness, &request.engines, observer)?;
        allow_open_files_for(variants.len());
        let mut packer = Packer::new(request.most_stored_bytes);
        let mut supplies = Supplies::default();
        let mut scenarios = Vec::new();
        let mut titles = HashSet::new();
        let mut titles_hide_folders = false;
        for variant in variants {
            observer(Step::preparing(format!("reading {}", variant.definition.name)));
            let (mut packed, input) = plan_scenario(&request, &variant, &mut packer)?;
            let name = packed.scenario.workload.clone();
            for number in 2.. {
                if titles.insert(packed.scenario.title()) {
                    break;
                }
                packed.scenario.workload = format!("{name}#{number}");
            }
            titles_hide_folders |= packed.scenario.swept != variant.swept;
            if !input.is_self_contained {
                supplies.inputs.insert(scenarios.len(), input);
            }
            scenarios.push(packed);
        }
        if titles_hide_folders {
            let legend = packer.folders.legend().map(|line| printable(&line));
            tracing::warn!("note: {}", some_of(legend, 20));
        }
        supplies.recordings = packer.recordings.into();
        supplies.offer_engines(&request.engines);
        let manifest =
            Manifest { shard: request.shard, ..Manifest::new(request.settings, engines) };
        Ok(Plan { manifest, engines: request.engines, scenarios, supplies })
    }

    /// Writes a new result set with no rounds yet, into a folder that has been claimed for it.
    ///
    /// # Errors
    /// If the folder cannot be written.
    pub fn begin(self, folder: &Path) -> Result<(ResultSet, Supplies)> {
        let mut set = ResultSet::begin(folder, self.manifest);
        store_engines(&set, &self.engines)?;
        for packed in self.scenarios {
            packed.add_to(&mut set)?;
        }
        set.save_manifest()?;
        Ok((set, self.supplies))
    }

    /// Opens the result set that this same plan began.
    ///
    /// # Errors
    /// If the folder holds something else.
    pub fn resume(mut self, folder: &Path) -> Result<(ResultSet, Supplies)> {
        let set = ResultSet::open(folder)?;
        self.manifest.scenarios =
            self.scenarios.into_iter().map(|packed| packed.scenario).collect();
        let other_shard =
            (set.manifest.shard != self.manifest.shard).then(|| "the shard differs".into());
        if let Some(mismatch) = set.manifest.mismatch(&self.manifest).or(other_shard) {
            bail!(
                "{} was begun by another command: {mismatch}; give only --resume and --out to \
                 finish it, or choose another --out",
                folder.display()
            );
        }
        Ok((set, self.supplies))
    }
}

fn plan_scenario(
    request: &Request,
    variant: &Variant,
    packer: &mut Packer,
) -> Result<(Packed, Input)> {
    let (definition, cut) = (&variant.definition, variant.cut);
    let origin = &definition.origin;
    let mut workload = Workload::load_cut(definition, cut)?;
    let mut input = packer.read(definition, &mut workload, cut)?;
    input.batch_size = variant.batch_size.unwrap_or(input.batch_size);
    ensure!(
        input.events() > 0,
        "{origin} has no events, so nothing can be timed; check its sources"
    );
    let mut pacing = None;
    if request.settings.paced_runs > 0 && variant.threads.is_none_or(|threads| threads == 1) {
        let resolved = Pacing::resolve(request.pace.over(workload.pace, &input), &input);
        pacing = Some(resolved.with_context(|| format!("cannot pace {origin}"))?);
    }
    let mut packed = packer.pack(&input, &workload, &variant.swept, pacing)?;
    packed.scenario.threads = variant.threads;
    let crashes = request.crashes.as_ref();
    packed.scenario.crashes =
        crashes.map(|it| it.for_input(variant.checkpoint_events, input.events()));
    Ok((packed, input))
}

/// A scenario may hold its tape and its Parquet file open, and the usual limit is 1,024 files.
fn allow_open_files_for(scenarios: usize) {
    let needed = 2 * scenarios as u64 + 200;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < needed) {
        let current = Some(needed.min(maximum.unwrap_or(needed)));
        // If it is refused, a file that cannot be opened says so.
        let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

pub(super) fn store_engines(set: &ResultSet, engines: &[Engine]) -> Result<()> {
    for engine in engines.iter().filter(|engine| engine.is_stored()) {
        set.store_engine(&engine.sha256, &engine.wasm()?)?;
    }
    Ok(())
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
