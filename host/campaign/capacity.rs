//! The highest rate or number of queries at which an engine meets an objective.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::conduct::conduct;
use super::pace_choice::PaceChoice;
use super::plan::load_engines;
use super::search::highest_load;
use super::step::{Observer, Step};
use crate::analysis::{Cell, Objective};
use crate::drive::Input;
use crate::engine::Engine;
use crate::format::{Cut, Pacing, Status};
use crate::query::{Body, Network, Operation};
use crate::record::{
    Capacity, Folders, Manifest, Packed, Probe, QueryMix, ResultSet, Settings, Vary,
};
use crate::worker::{Harness, Mode, Verifier};
use crate::workload::{Definition, Pace, Params, Tempo, Workload};

const DEFAULT_PROBE_NS: u64 = 1_000_000_000;
/// So that a probe's batches can be packed beforehand, and its results read afterwards.
const MOST_PROBE_EVENTS: u64 = 1_000_000;
/// The rates tried lie within this factor of the flat-out throughput.
const RATE_REACH: u64 = 32;

pub struct CapacityRequest {
    pub definition: Definition,
    pub engine: Engine,
    pub vary: Vary,
    pub objective: Objective,
    /// Of a probe's runs, only the paced ones are made.
    pub settings: Settings,
    /// Its duration is that of one run at about the limit.
    pub pace: PaceChoice,
    /// The least number of batches in a run; by default twice what the objective needs.
    pub batches: Option<u64>,
    /// The param that sets the number of queries. Without it, the workload's first ones are taken.
    pub queries_param: String,
    pub most_queries: u64,
    pub most_stored_bytes: u64,
}

/// Writes a result set with one scenario for each probe, and the search in its manifest.
///
/// # Errors
/// If the input is bad, or has too few events or results for the objective.
pub fn find_capacity(
    harness: &Harness,
    request: CapacityRequest,
    folder: &Path,
    observer: Observer,
) -> Result<ResultSet> {
    ResultSet::ensure_vacant(folder)?;
    let harness = &Harness { limits: request.settings.limits, ..harness.clone() };
    let engines = std::slice::from_ref(&request.engine);
    let records = load_engines(harness, engines, observer)?;
    ensure!(
        !records[0].is_baseline(),
        "`{}` is a baseline, which gives no results to time; name an engine that answers",
        request.engine.label
    );
    let cut = Cut { arrivals: Some(MOST_PROBE_EVENTS), ..Cut::default() };
    let (input, workload) = Input::survey(&request.definition, cut)?;
    let batches = request.batches.unwrap_or(2 * request.objective.least_batches());
    ensure!(
        input.events() >= batches,
        "{} has {} events, too few for a probe of {batches} batches; lengthen it, or lower --min-batches",
        request.definition.origin,
        input.events()
    );

    let settings = Settings { runs: 0, counts_fuel: false, ..request.settings.clone() };
    let capacity = Capacity {
        vary: request.vary,
        objective: request.objective.to_string(),
        probes: Vec::new(),
    };
    let manifest = Manifest { capacity: Some(capacity), ..Manifest::new(settings, records) };
    let set = ResultSet::create(folder, manifest, engines, Vec::new())?;
    let mut search = Search { harness, request: &request, batches, set, observer };
    match request.vary {
        Vary::Rate => search.vary_rate(input, &workload)?,
        Vary::Queries => search.vary_queries(&input, &workload)?,
    }
    Ok(search.set)
}

struct Search<'a> {
    harness: &'a Harness,
    request: &'a CapacityRequest,
    batches: u64,
    set: ResultSet,
    observer: Observer<'a>,
}

impl Search<'_> {
    /// Every probe sends the same events in the same batches, so only the rate differs.
    fn vary_rate(&mut self, input: Input, workload: &Workload) -> Result<()> {
        let pace = self.request.pace.over(workload.pace, &input);
        let flat_out = self.rough_throughput(&input, pace)?;
        let events = ((flat_out * self.probe_seconds()) as u64).clamp(self.batches, input.events());
        let random = self.request.pace.is_random;
        let flat_out = flat_out as u64 + 1;
        let range = flat_out.div_ceil(RATE_REACH)..=flat_out * RATE_REACH;
        highest_load(flat_out, range, |rate| {
            let pacing =
                self.pacing(&input, pace, Tempo::Rate { per_second: rate as f64, random }, events)?;
            self.probe("rate", rate, &input, workload, pacing)
        })?;
        Ok(())
    }

    /// Every probe has the workload's own mean rate.
    fn vary_queries(&mut self, input: &Input, workload: &Workload) -> Result<()> {
        let (request, param) = (self.request, &self.request.queries_param);
        let pace = request.pace.over(workload.pace, input);
        let own = Pacing::resolve(pace, input)?;
        let tempo = match own.tempo {
            Tempo::Interval { mean_ns, .. } => Tempo::Rate {
                per_second: own.batch_size as f64 * 1e9 / mean_ns as f64,
                random: request.pace.is_random,
            },
            tempo => tempo,
        };
        let events = match tempo {
            Tempo::Rate { per_second, .. } => (per_second * self.probe_seconds()) as u64,
            _ => own.events,
        };
        let events = events.clamp(self.batches, input.events());

        let declared = workload.network.queries.len() as u64;
        let own_count = workload.params.get(param).map(|count| count.parse().unwrap_or(declared));
        let most = if own_count.is_some() {
            request.most_queries
        } else {
            declared.min(request.most_queries)
        };
        highest_load(own_count.unwrap_or(declared), 1..=most.max(1), |count| {
            let mut definition = input.definition.clone();
            let mut cut = input.cut;
            if own_count.is_some() {
                definition.set.insert(param.clone(), count.to_string());
            } else {
                cut.queries = Some(count as usize);
            }
            let (input, workload) = Input::survey(&definition, cut)?;
            self.probe(param, count, &input, &workload, self.pacing(&input, pace, tempo, events)?)
        })?;
        Ok(())
    }

    fn probe_seconds(&self) -> f64 {
        self.request.pace.duration_ns.unwrap_or(DEFAULT_PROBE_NS) as f64 / 1e9
    }

    /// Where to start. If the engine fails here, the first probe will record how.
    fn rough_throughput(&self, input: &Input, pace: Pace) -> Result<f64> {
        const EVENTS: u64 = 50_000;
        (self.observer)(Step::preparing("measuring the flat-out throughput".to_string()));
        let batch_size = pace.batch_size.unwrap_or(input.batch_size).min((EVENTS / 50) as usize);
        let input =
            Input { batch_size, cut: Cut { events: Some(EVENTS), ..input.cut }, ..input.clone() };
        let verifier = Verifier::new(self.harness, input, &|_| {})?;
        let (run, _) = verifier.measure(&self.request.engine, false, Mode::FlatOut, 0, &|_| {})?;
        Ok(run.map_or(EVENTS as f64, |run| run.events as f64 * 1e9 / run.engine_ns.max(1) as f64))
    }

    /// Batches shrink until the events fill enough of them, unless the user chose their size.
    fn pacing(&self, input: &Input, pace: Pace, tempo: Tempo, events: u64) -> Result<Pacing> {
        let fitting =
            pace.batch_size.unwrap_or(input.batch_size).min((events / self.batches) as usize);
        let batch_size = self.request.pace.batch_size.unwrap_or(fitting);
        let events = events.max(self.batches.saturating_mul(batch_size as u64));
        let pace = Pace {
            tempo: Some(tempo),
            batch_size: Some(batch_size),
            duration_ns: Some(u64::MAX),
            ..pace
        };
        Pacing::resolve(
            pace,
            &Input { cut: Cut { events: Some(events), ..input.cut }, ..input.clone() },
        )
    }

    fn probe(
        &mut self,
        param: &str,
        load: u64,
        input: &Input,
        workload: &Workload,
        pacing: Pacing,
    ) -> Result<bool> {
        // After a wrong or declined answer, or if it cannot start, no other load is worth trying.
        let cannot_start = self.set.manifest.engines[0].failure.is_some();
        let mut statuses = self.set.rounds.values().map(|round| round.status());
        if statuses
            .any(|status| cannot_start || matches!(status, Status::Wrong | Status::Unsupported))
        {
            return Ok(false);
        }
        let swept = Params::from([(param.to_string(), load.to_string())]);
        let packed = Packed::new(
            input,
            workload,
            &swept,
            Some(pacing),
            self.request.most_stored_bytes,
            &mut Folders::default(),
        )?;
        let scenario = self.set.manifest.scenarios.len();
        self.set.add_scenarios(vec![packed])?;
        conduct(self.harness, &mut self.set, &|step| (self.observer)(Step::preparing(step.what)))?;

        let breach = breach(&self.set, scenario, &self.request.objective)?;
        let holds = breach.is_none();
        let probe = Probe { scenario, load, mix: mix(&workload.network), breach };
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
    match cell.fault {
        Some(fault) => Ok(Some(fault.failure.status.to_string())),
        None => objective.breach(|metric| cell.samples(metric)),
    }
}

/// A select is a filter while it only passes events on; one that computes is a transformation.
fn mix(network: &Network) -> QueryMix {
    let mut mix = QueryMix::default();
    for query in &network.queries {
        *match &query.body {
            Body::Select(branches)
                if branches.len() == 1
                    && branches[0]
                        .items
                        .iter()
                        .all(|item| matches!(item.operation, Operation::Current(_))) =>
            {
                &mut mix.filters
            }
            Body::Select(_) | Body::Window(_) | Body::Join(_) | Body::Ranking(_) => {
                &mut mix.transformations
            }
            Body::Pattern(_) | Body::RowPattern(_) => &mut mix.patterns,
        } += 1;
    }
    mix
}
