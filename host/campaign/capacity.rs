//! The highest load at which an engine meets an objective.
//!
//! Short trials find roughly where the limit is, and lasting runs then settle it.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::capacity_request::CapacityRequest;
use super::conduct::conduct;
use super::plan::{load_engines, store_engines};
use super::probe_input::{Length, MOST_RATE, ProbeInput, ProbeInputs};
use super::search::{Guess, highest_load, three_digits};
use super::step::{Observer, Step};
use super::supplies::Supplies;
use crate::analysis::{Cell, Objective};
use crate::format::{Capacity, Cut, Manifest, Probe, QueryMix, Settings, Status, Vary};
use crate::query::{Body, Network, Operation};
use crate::record::ResultSet;
use crate::text::{excerpt, printable, suggest};
use crate::worker::{Harness, Mode, Verifier};
use crate::workload::{Input, Params, Workload};

/// The rates tried lie within this factor of the flat-out throughput.
const RATE_REACH: u64 = 32;
const MOST_QUERIES: u64 = 20_000;
/// Another param is tried up to this many times its own value.
const PARAM_REACH: u64 = 1000;

/// Writes a result set with one scenario for each probe, and the search in its manifest.
///
/// # Errors
/// If the input is bad, or has too few results for the objective.
pub fn find_capacity(
    harness: &Harness,
    request: &CapacityRequest,
    folder: &Path,
    observer: Observer,
) -> Result<ResultSet> {
    let harness = &Harness { limits: request.settings.limits, ..harness.clone() };
    let engines = std::slice::from_ref(&request.engine);
    let records = load_engines(harness, engines, observer)?;
    ensure!(
        !records[0].is_baseline(),
        "`{}` is a baseline, which gives no results to time; name an engine that answers",
        request.engine.label
    );
    observer(Step::preparing(format!("reading {}", request.definition.name)));
    let mut inputs = ProbeInputs::new(request);
    let (sample, workload) = inputs.sample(&request.definition, Cut::default())?;
    let has_trials = inputs.has_trials(&sample, &workload);
    let load = match &request.vary {
        Vary::Rate => {
            observer(Step::preparing("measuring the flat-out throughput".to_string()));
            Load::of_rate(request, rough_throughput(harness, request, &sample, &workload)?)
        }
        Vary::Queries => Load::of_queries(request, &workload),
        Vary::Param(name) => Load::of_param(request, &workload, name)?,
    };

    let settings = Settings { runs: 0, counts_fuel: false, ..request.settings.clone() };
    let capacity = Capacity {
        vary: request.vary.clone(),
        objective: request.objective.to_string(),
        probes: Vec::new(),
    };
    let manifest = Manifest { capacity: Some(capacity), ..Manifest::new(settings, records) };
    let set = ResultSet::begin(folder, manifest);
    store_engines(&set, engines)?;
    let mut search = Search { harness, request, load: &load, inputs, set, observer };
    if !has_trials {
        search.run(load.first, Guess::Rough, Length::Lasting)?;
    } else if let Some(rough) = search.run(load.first, Guess::Rough, Length::Trial)? {
        search.run(rough, Guess::Close, Length::Lasting)?;
    }
    ensure!(
        !search.set.manifest.scenarios.is_empty(),
        "{} cannot be made into runs of 2 s at this pace; give a lower --rate or --speed",
        request.definition.origin
    );
    Ok(search.set)
}

/// What the search raises, and how far.
struct Load {
    /// As the scenarios' params show it.
    name: String,
    kind: LoadKind,
    first: u64,
    range: RangeInclusive<u64>,
}

enum LoadKind {
    Rate {
        flat_out: u64,
    },
    Param,
    /// The workload is cut to its first so many queries.
    FirstQueries,
}

impl Load {
    fn of_rate(request: &CapacityRequest, flat_out: f64) -> Load {
        let flat_out = three_digits(flat_out).max(1);
        let reach = three_digits(flat_out as f64 * RATE_REACH as f64);
        let most = request.most_load.unwrap_or(reach).min(MOST_RATE);
        let least = three_digits(flat_out.min(most) as f64 / RATE_REACH as f64).max(1);
        let kind = LoadKind::Rate { flat_out };
        Load { name: "rate".to_string(), kind, first: flat_out, range: least..=most }
    }

    fn of_queries(request: &CapacityRequest, workload: &Workload) -> Load {
        let name = request.queries_param.clone();
        let declared = workload.network.queries.len() as u64;
        let most = request.most_load.unwrap_or(MOST_QUERIES);
        match workload.params.get(&name) {
            Some(count) => {
                let first = count.parse().unwrap_or(declared);
                Load { name, kind: LoadKind::Param, first, range: 1..=most }
            }
            None => {
                let range = 1..=declared.clamp(1, most);
                Load { name, kind: LoadKind::FirstQueries, first: declared, range }
            }
        }
    }

    fn of_param(request: &CapacityRequest, workload: &Workload, name: &str) -> Result<Load> {
        let origin = &request.definition.origin;
        let Some(value) = workload.params.get(name) else {
            let known = workload.params.keys().map(String::as_str).chain(["rate", "queries"]);
            bail!(
                "{origin} has no param `{}` to vary; {}",
                excerpt(name, 60),
                suggest(name, known)
            );
        };
        let first: u64 = value.parse().ok().with_context(|| {
            let value = excerpt(value, 60);
            format!("the param `{name}` of {origin} is `{value}`; --vary takes a whole-number one")
        })?;
        let most = request.most_load.unwrap_or(first.max(1).saturating_mul(PARAM_REACH));
        Ok(Load { name: name.to_string(), kind: LoadKind::Param, first, range: 1..=most })
    }
}

/// Where to start. If the engine fails here, the first probe will record how.
fn rough_throughput(
    harness: &Harness,
    request: &CapacityRequest,
    sample: &Input,
    workload: &Workload,
) -> Result<f64> {
    const EVENTS: u64 = 50_000;
    let own_size = request.pace.over(workload.pace, sample).batch_size.unwrap_or(sample.batch_size);
    let batch_size = own_size.min((EVENTS / 50) as usize);
    let cut = Cut { events: Some(EVENTS), ..sample.cut };
    let verifier = Verifier::new(harness, Input { batch_size, cut, ..sample.clone() }, &|_| {})?;
    let (run, _) = verifier.measure(&request.engine, false, Mode::FlatOut, 0, &|_| {})?;
    Ok(run.map_or(EVENTS as f64, |run| run.events as f64 * 1e9 / run.engine_ns.max(1) as f64))
}

struct Search<'a> {
    harness: &'a Harness,
    request: &'a CapacityRequest,
    load: &'a Load,
    inputs: ProbeInputs<'a>,
    set: ResultSet,
    observer: Observer<'a>,
}

impl Search<'_> {
    fn run(&mut self, first: u64, guess: Guess, length: Length) -> Result<Option<u64>> {
        highest_load(first, guess, &self.load.range, |load| {
            if self.is_hopeless() {
                return Ok(false);
            }
            (self.observer)(Step::preparing(format!("preparing {}={load}", self.load.name)));
            match self.input_at(load, length)? {
                Some(input) => self.probe(load, input, length),
                None => Ok(false),
            }
        })
    }

    /// Whether the engine has failed in a way that no other load would mend.
    fn is_hopeless(&self) -> bool {
        let cannot_start = self.set.manifest.engines[0].failure.is_some();
        let keeps_its_queries = matches!(self.load.kind, LoadKind::Rate { .. });
        self.set.rounds.values().any(|round| match round.status() {
            Status::Wrong => true,
            Status::Unsupported => keeps_its_queries,
            _ => cannot_start,
        })
    }

    /// None if this load cannot be tried.
    fn input_at(&mut self, load: u64, length: Length) -> Result<Option<ProbeInput>> {
        let mut definition = self.request.definition.clone();
        let mut cut = Cut::default();
        match self.load.kind {
            LoadKind::Rate { flat_out } => return self.inputs.at_rate(load, flat_out, length),
            LoadKind::FirstQueries => cut.queries = Some(load as usize),
            LoadKind::Param => {
                definition.set.insert(self.load.name.clone(), load.to_string());
                // The probes so far are worth keeping when the workload has a limit of its own.
                if let Err(error) = Workload::load(&definition) {
                    let note = format!("{}={load} cannot be tried: {error:#}", self.load.name);
                    tracing::warn!("note: {}", printable(&note));
                    return Ok(None);
                }
            }
        }
        self.inputs.at_own_pace(&definition, cut, length)
    }

    /// Makes a probe's runs, and says whether its load holds.
    fn probe(&mut self, load: u64, probed: ProbeInput, length: Length) -> Result<bool> {
        let ProbeInput { input, workload, pacing } = probed;
        let is_trial = length == Length::Trial;
        let mut swept = Params::from([(self.load.name.clone(), load.to_string())]);
        if is_trial {
            swept.insert("trial".to_string(), "true".to_string());
        }
        let scenario = self.set.manifest.scenarios.len();
        self.inputs.packer.pack(&input, &workload, &swept, Some(pacing))?.add_to(&mut self.set)?;
        self.set.save_manifest()?;

        let mut supplies = Supplies::default();
        supplies.offer_engines(std::slice::from_ref(&self.request.engine));
        supplies.inputs.insert(scenario, input);
        let observer = &|step: Step| (self.observer)(Step::preparing(step.what));
        conduct(self.harness, &mut self.set, &supplies, observer)?;

        let breach = breach(&self.set, scenario, &self.request.objective)?;
        let holds = breach.is_none();
        let probe = Probe { scenario, load, mix: mix(&workload.network), breach, is_trial };
        self.set.manifest.capacity.as_mut().expect("the set was made with it").probes.push(probe);
        self.set.save_manifest()?;
        Ok(holds)
    }
}

/// Why a probe's load is too high, if it is.
pub(super) fn breach(
    set: &ResultSet,
    scenario: usize,
    objective: &Objective,
) -> Result<Option<String>> {
    let cells = Cell::all_of(set, scenario)?;
    let [cell] = &cells[..] else { bail!("a probe has {} cells, not one", cells.len()) };
    match cell.status() {
        // An answer that the oracle could not check says nothing about the load.
        Status::Ok | Status::Unverified => objective.breach_in(cell),
        failed => Ok(Some(failed.to_string())),
    }
}

/// A select is a filter while it only passes events on; one that computes is a transformation.
fn mix(network: &Network) -> QueryMix {
    let mut mix = QueryMix::default();
    for query in &network.queries {
        match &query.body {
            Body::Pattern(_) | Body::RowPattern(_) => mix.patterns += 1,
            body if only_passes_fields_on(body) => mix.filters += 1,
            _ => mix.transformations += 1,
        }
    }
    mix
}

fn only_passes_fields_on(body: &Body) -> bool {
    let Body::Select(branches) = body else { return false };
    let [branch] = &branches[..] else { return false };
    branch.items.iter().all(|item| matches!(item.operation, Operation::Current(_)))
}
