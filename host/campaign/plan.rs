//! From what the user asked for to the engines and scenarios of a result set.
//!
//! Everything is loaded and surveyed here, so that bad input is found before any time is spent.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};

use super::conduct::{Observer, Step};
use crate::engine::Engine;
use crate::measure::{Cut, Harness, Input, Pacing, parse_batch_size};
use crate::record::{EngineRecord, Manifest, Packed, ResultSet, Settings, Shard};
use crate::text::suggest;
use crate::workload::{Definition, Due, Pace, Params, Selection, Tempo};

const MOST_SCENARIOS: usize = 10_000;
/// Can be set and swept for every workload, whether or not it has a param of this name.
const BATCH_SIZE: &str = "batch_size";

pub struct Request {
    pub selections: Vec<Selection>,
    /// Each goes to the workloads that have the param, and overrides a suite's own.
    pub set: Params,
    pub sweep: IndexMap<String, Vec<String>>,
    pub engines: Vec<Engine>,
    pub settings: Settings,
    pub pace: PaceChoice,
    pub shard: Option<Shard>,
    /// A bigger input file is recorded by its hash alone.
    pub most_stored_bytes: u64,
}

/// What overrides a workload's `[pace]`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PaceChoice {
    pub tempo: Option<Tempo>,
    /// Makes a rate or an interval random, the workload's own too.
    pub is_random: bool,
    pub due: Option<Due>,
    pub batch_size: Option<usize>,
    pub duration_ns: Option<u64>,
}

impl PaceChoice {
    pub(super) fn over(self, own: Pace, input: &Input) -> Pace {
        let (mut tempo, mut batch_size) =
            (self.tempo.or(own.tempo), self.batch_size.or(own.batch_size));
        if tempo.is_none() && self.is_random {
            tempo = Some(Pacing::DEFAULT_TEMPO);
            batch_size = batch_size.or(Some(Pacing::default_batch_size(input)));
        }
        if let Some(Tempo::Rate { random, .. } | Tempo::Interval { random, .. }) = &mut tempo {
            *random |= self.is_random;
        }
        Pace {
            tempo,
            due: self.due.unwrap_or(own.due),
            batch_size,
            duration_ns: self.duration_ns.or(own.duration_ns),
        }
    }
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
        let variants = expand(&request)?;
        let engines = load_engines(harness, &request.engines, observer)?;
        let mut scenarios = Vec::new();
        let mut titles = HashSet::new();
        for variant in variants {
            observer(Step::preparing(format!("reading {}", variant.definition.name)));
            let (mut input, workload) = Input::survey(&variant.definition, Cut::default())?;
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
            let mut packed =
                Packed::new(&input, &workload, &variant.swept, pacing, request.most_stored_bytes)?;
            let name = packed.scenario.workload.clone();
            for number in 2.. {
                if titles.insert(packed.scenario.title()) {
                    break;
                }
                packed.scenario.workload = format!("{name}#{number}");
            }
            scenarios.push(packed);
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
                "{folder} was begun by another command: {mismatch}; repeat that one, or choose another --out"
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
            failure: finding.clone().err(),
            loaded: finding.unwrap_or_default(),
        })
    });
    records.collect()
}

/// A workload with one value for each swept param.
#[derive(Clone)]
struct Variant {
    definition: Definition,
    swept: Params,
    batch_size: Option<usize>,
}

impl Variant {
    fn assign(&mut self, params: &[String], key: &str, value: &str) -> Result<()> {
        if params.iter().any(|param| param == key) {
            self.definition.set.insert(key.to_string(), value.to_string());
        } else {
            self.batch_size = Some(parse_batch_size(value).map_err(anyhow::Error::msg)?);
        }
        Ok(())
    }
}

fn expand(request: &Request) -> Result<Vec<Variant>> {
    if let Some(key) = request.set.keys().find(|key| request.sweep.contains_key(*key)) {
        bail!("`{key}` is both set and swept; keep one");
    }
    let mut known = IndexSet::from([BATCH_SIZE.to_string()]);
    let mut all = Vec::new();
    for selection in &request.selections {
        let params = selection.definition.param_names()?;
        let applies = |key: &String| key == BATCH_SIZE || params.contains(key);
        let mut base = Variant {
            definition: selection.definition.clone(),
            swept: Params::new(),
            batch_size: None,
        };
        for (key, value) in request.set.iter().filter(|(key, _)| applies(key)) {
            base.assign(&params, key, value)?;
        }
        let mut sweep: IndexMap<String, Vec<String>> = selection.sweep.iter().cloned().collect();
        sweep.extend(request.sweep.clone().into_iter().filter(|(key, _)| applies(key)));
        let mut variants = vec![base];
        for (key, values) in &sweep {
            // A param that a suite sweeps keeps its column when it is set to one value.
            let values = request.set.get(key).map_or(&values[..], std::slice::from_ref);
            let count = all.len() + variants.len() * values.len();
            ensure!(
                count <= MOST_SCENARIOS,
                "the sweeps make over {MOST_SCENARIOS} scenarios; sweep fewer values"
            );
            let pairs = variants
                .iter()
                .flat_map(|variant| values.iter().map(move |value| (variant, value)));
            let assigned = pairs.map(|(variant, value)| {
                let mut variant = variant.clone();
                variant.swept.insert(key.clone(), value.clone());
                variant.assign(&params, key, value).map(|()| variant)
            });
            variants = assigned.collect::<Result<_>>()?;
        }
        all.extend(variants);
        known.extend(params);
    }
    if let Some(key) =
        request.set.keys().chain(request.sweep.keys()).find(|key| !known.contains(*key))
    {
        bail!(
            "no workload here has the param `{key}`; {}",
            suggest(key, known.iter().map(String::as_str))
        );
    }
    Ok(all)
}
