//! A cell's rounds pooled into its status and metrics.

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::distribution::{Distribution, Latencies};
use super::metric::{Better, COUNTER_PREFIX, METRICS, Metric, Nature};
use super::observe::{Observations, observe};
use super::statistics::{Estimate, Mean, Ratio, median};
use crate::format::{Fault, Latency, Machine, Round, Status};
use crate::record::{EngineRecord, ResultSet, Scenario};
use crate::text::excerpt;

/// A result set with its cells worked out.
pub struct Analysis<'a> {
    pub set: &'a ResultSet,
    /// By scenario and then engine. A cell with no round yet is left out.
    pub cells: Vec<Cell<'a>>,
}

pub struct Cell<'a> {
    pub scenario_index: usize,
    pub engine_index: usize,
    pub scenario: &'a Scenario,
    pub engine: &'a EngineRecord,
    /// The worst of its rounds'.
    pub fault: Option<&'a Fault>,
    /// The kind of machine that most of the scenario's rounds ran on. Timings come from there alone.
    pub machine: &'a Machine,
    pub(super) rounds: Vec<Observed<'a>>,
    deadline_ns: u64,
}

pub(super) struct Observed<'a> {
    pub round: &'a Round,
    pub latencies: Option<Latencies>,
    pub seen: Observations,
}

impl<'a> Analysis<'a> {
    /// # Errors
    /// If a histogram log is damaged.
    pub fn of(set: &'a ResultSet) -> Result<Analysis<'a>> {
        let mut cells = Vec::new();
        for scenario in 0..set.manifest.scenarios.len() {
            cells.extend(Cell::all_of(set, scenario)?);
        }
        Ok(Analysis { set, cells })
    }

    /// The cells of each scenario that has any.
    pub fn scenarios(&self) -> impl Iterator<Item = &[Cell<'a>]> {
        self.cells.chunk_by(|a, b| a.scenario_index == b.scenario_index)
    }

    pub fn cell(&self, scenario: usize, engine: usize) -> Option<&Cell<'a>> {
        let place = |cell: &Cell| (cell.scenario_index, cell.engine_index);
        self.cells.binary_search_by_key(&(scenario, engine), place).ok().map(|at| &self.cells[at])
    }

    /// In a reproduction, which has the same scenarios but may lack engines, the same cell.
    pub fn twin(&self, original: &Cell) -> Option<&Cell<'a>> {
        let engine = self
            .set
            .manifest
            .engines
            .iter()
            .position(|engine| engine.label == original.engine.label)?;
        self.cell(original.scenario_index, engine)
    }

    /// Whether an engine was wrong or failed.
    pub fn has_fault(&self) -> bool {
        self.cells.iter().any(|cell| cell.status().is_fault())
    }
}

impl<'a> Cell<'a> {
    /// The cells of one scenario.
    ///
    /// # Errors
    /// If a histogram log is damaged.
    pub fn all_of(set: &'a ResultSet, scenario_index: usize) -> Result<Vec<Cell<'a>>> {
        let manifest = &set.manifest;
        let (scenario, deadline_ns) =
            (&manifest.scenarios[scenario_index], manifest.settings.deadline_ns);
        let rounds_of = |engine| set.rounds_of(scenario_index, engine);
        let machines: Vec<&Machine> =
            (0..manifest.engines.len()).flat_map(rounds_of).map(|r| &r.machine).collect();
        let uses =
            |machine: &&&Machine| machines.iter().filter(|other| other.is_like(machine)).count();
        let Some(&machine) = machines.iter().rev().max_by_key(uses) else { return Ok(Vec::new()) };

        let mut cells = Vec::new();
        for (engine_index, engine) in manifest.engines.iter().enumerate() {
            let mut rounds = Vec::new();
            for round in rounds_of(engine_index) {
                let paced = round.paced().and_then(|run| run.paced.as_ref());
                let latencies = paced.map(Latencies::read).transpose();
                let latencies =
                    latencies.with_context(|| format!("in {}", set.folder().display()))?;
                let mut seen = observe(round, latencies.as_ref(), deadline_ns, None);
                // A paced run's memory counts only in a set that has no others.
                if round.flat_out().is_none() && manifest.settings.runs > 0 {
                    seen.0.shift_remove("memory_peak");
                }
                rounds.push(Observed { round, latencies, seen });
            }
            let faults = rounds.iter().rev().filter_map(|observed| observed.round.fault());
            let fault = faults.max_by_key(|fault| fault.failure.status);
            if !rounds.is_empty() {
                cells.push(Cell {
                    scenario_index,
                    engine_index,
                    scenario,
                    engine,
                    fault,
                    machine,
                    rounds,
                    deadline_ns,
                });
            }
        }
        Ok(cells)
    }

    /// Printable, and distinct within a result set.
    pub fn title(&self) -> String {
        format!("{} on {}", excerpt(&self.engine.label, 60), self.scenario.title())
    }

    pub fn status(&self) -> Status {
        self.fault.map_or(Status::Ok, |fault| fault.failure.status)
    }

    pub fn rounds(&self) -> impl Iterator<Item = &'a Round> {
        self.rounds.iter().map(|observed| observed.round)
    }

    /// The rounds whose timings count. A cell that failed has none, however fast it was.
    pub fn timed_rounds(&self) -> impl Iterator<Item = &'a Round> {
        self.counted(Nature::Timed).map(|observed| observed.round)
    }

    /// The histograms of each paced run that counts.
    pub fn latencies(&self) -> impl Iterator<Item = &Latencies> {
        self.counted(Nature::Paced).filter_map(|observed| observed.latencies.as_ref())
    }

    /// One kind of latency over all paced runs.
    pub fn distribution(&self, kind: Latency) -> Option<Distribution> {
        Distribution::pooled(self.latencies().filter_map(|latencies| latencies.of(kind, None)))
    }

    /// One value for each run that has the metric.
    pub fn samples(&self, name: &str) -> Vec<f64> {
        let Ok(metric) = Metric::named(name) else { return Vec::new() };
        self.counted(metric.nature).filter_map(|observed| observed.seen.get(name)).collect()
    }

    /// The median run's value, which is what an objective is held against.
    pub fn median(&self, name: &str) -> Option<Estimate> {
        median(self.samples(name)).map(Estimate::exact)
    }

    pub fn estimate(&self, name: &str) -> Option<Estimate> {
        let difference = self.fault.and_then(|fault| fault.difference.as_ref());
        let share_right = |wrong: u64, all: u64| (all > 0).then(|| 1.0 - wrong as f64 / all as f64);
        let value = match (name, difference) {
            ("results", Some(difference)) => Some(difference.emitted as f64),
            ("precision", Some(difference)) => share_right(difference.extra, difference.emitted),
            ("recall", Some(difference)) => share_right(difference.missing, difference.expected),
            ("compile_time", _) => {
                self.timed_rounds().next().and(self.engine.loaded.compile_ns).map(|ns| ns as f64)
            }
            _ => return pool(Metric::named(name).ok()?, &self.samples(name)),
        };
        value.map(Estimate::exact)
    }

    /// Every metric that it has, and then the engine's own counters.
    pub fn estimates(&self) -> Vec<(String, Metric, Estimate)> {
        let seen =
            self.rounds.iter().flat_map(|observed| observed.seen.0.keys().map(String::as_str));
        let counters: IndexSet<&str> =
            seen.filter(|name| name.starts_with(COUNTER_PREFIX)).collect();
        let names = METRICS.iter().map(|metric| metric.name).chain(counters);
        names
            .filter_map(|name| Some((name.into(), Metric::named(name).ok()?, self.estimate(name)?)))
            .collect()
    }

    /// As [`Cell::estimates`], but with throughput even where it has no value, so that no cell is left out.
    pub fn summary(&self) -> Vec<(String, Metric, Option<Estimate>)> {
        let lacking = Metric::named("throughput").ok().filter(|m| self.estimate(m.name).is_none());
        let lacking = lacking.map(|metric| (metric.name.to_string(), metric, None));
        let known = self.estimates().into_iter();
        lacking
            .into_iter()
            .chain(known.map(|(name, m, estimate)| (name, m, Some(estimate))))
            .collect()
    }

    /// The metrics that one query has of its own.
    pub fn estimates_of_query(&self, query: usize) -> Vec<(Metric, Estimate)> {
        let of_query =
            |o: &Observed| observe(o.round, o.latencies.as_ref(), self.deadline_ns, Some(query));
        let seen: Vec<Observations> = self.counted(Nature::Timed).map(of_query).collect();
        let pooled = METRICS.iter().filter_map(|&metric| {
            let samples: Vec<f64> = seen.iter().filter_map(|seen| seen.get(metric.name)).collect();
            Some((metric, pool(metric, &samples)?))
        });
        pooled.collect()
    }

    /// This cell over a rival of the same scenario.
    pub fn ratio_to(&self, rival: &Cell, metric: Metric, better: Better) -> Option<Ratio> {
        let logs = matches!(metric.nature, Nature::Timed | Nature::Paced)
            .then(|| self.log_ratio_to(rival, metric));
        if let Some(logs) = logs.flatten() {
            return Some(Ratio::of_logs(logs, better));
        }
        let (own, other) = (self.estimate(metric.name)?, rival.estimate(metric.name)?);
        Some(Ratio::of_values(own.value, other.value, metric.nature, better))
    }

    /// Pairs the runs round by round. That cancels the machine's drift, and even which machine it was.
    pub(super) fn log_ratio_to(&self, rival: &Cell, metric: Metric) -> Option<Mean> {
        Mean::of_logs(self.counted(Nature::Exact).filter_map(|own| {
            let mut rivals = rival.counted(Nature::Exact);
            let other = rivals.find(|other| other.round.id.round == own.round.id.round)?;
            own.round.machine.is_like(&other.round.machine).then_some(())?;
            Some(own.seen.get(metric.name)? / other.seen.get(metric.name)?)
        }))
    }

    fn counted(&self, nature: Nature) -> impl Iterator<Item = &Observed<'a>> {
        let has_numbers = matches!(self.status(), Status::Ok | Status::Unverified);
        let is_at_home =
            move |round: &Round| nature == Nature::Exact || round.machine.is_like(self.machine);
        self.rounds.iter().filter(move |observed| has_numbers && is_at_home(observed.round))
    }
}

fn pool(metric: Metric, samples: &[f64]) -> Option<Estimate> {
    match metric.nature {
        Nature::Timed | Nature::Paced => Estimate::of_samples(samples),
        Nature::PacedWorst | Nature::Exact => {
            samples.iter().copied().reduce(f64::max).map(Estimate::exact)
        }
    }
}
