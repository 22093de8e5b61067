//! A cell's rounds pooled into its status and metrics.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use indexmap::IndexMap;

use super::distribution::Distribution;
use super::evidence::Evidence;
use super::metric::Metric;
use super::observed::{Observed, Values};
use super::statistics::{Estimate, median};
use super::unit::{Pooling, Unit};
use crate::format::{EngineRecord, Fault, Machine, Round, Run, Scenario, Status};
use crate::record::ResultSet;
use crate::text::excerpt;

pub struct Cell<'a> {
    pub set: &'a ResultSet,
    pub scenario_index: usize,
    pub engine_index: usize,
    pub scenario: &'a Scenario,
    pub engine: &'a EngineRecord,
    /// The worst fault of any of its rounds.
    pub fault: Option<&'a Fault>,
    /// The kind of machine that most of the scenario's rounds ran on. Timings come from there alone.
    pub machine: &'a Machine,
    observed: Vec<Observed<'a>>,
    /// What is known of a wrong answer. Such a cell has no other figures.
    values_of_fault: Values,
    /// This takes another cell too, so it is filled in once all are there.
    pub(super) speed_up: Option<Estimate>,
}

/// One metric of a cell, as in a row of `summary.csv`.
pub struct Figure {
    /// The metric's name or, for a counter, `counter_` and the engine's name for it.
    pub name: String,
    pub metric: Metric,
    pub estimate: Option<Estimate>,
}

impl<'a> Cell<'a> {
    /// The cells of one scenario. An engine with no round yet has none.
    ///
    /// # Errors
    /// If a histogram log is damaged.
    pub fn all_of(set: &'a ResultSet, scenario_index: usize) -> Result<Vec<Cell<'a>>> {
        let manifest = &set.manifest;
        let Some(machine) = commonest_machine(set, scenario_index) else { return Ok(Vec::new()) };
        let mut cells = Vec::new();
        for (engine_index, engine) in manifest.engines.iter().enumerate() {
            let rounds: Vec<&Round> = set.rounds_of(scenario_index, engine_index).collect();
            if rounds.is_empty() {
                continue;
            }
            let observed = rounds.iter().map(|round| Observed::of(round, manifest));
            let observed = observed
                .collect::<Result<_>>()
                .with_context(|| format!("in {}", set.folder().display()))?;
            let faults = rounds.iter().filter_map(|round| round.fault());
            let fault = faults.min_by_key(|fault| Reverse(fault.failure.status));
            let difference = fault.and_then(|fault| fault.difference.as_ref());
            cells.push(Cell {
                set,
                scenario_index,
                engine_index,
                scenario: &manifest.scenarios[scenario_index],
                engine,
                fault,
                machine,
                observed,
                values_of_fault: Values::of(&Evidence { difference, ..Evidence::default() }),
                speed_up: None,
            });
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

    pub fn is_ok(&self) -> bool {
        self.status() == Status::Ok
    }

    /// Its threads then took turns, so its figures say nothing of a machine with that many cores.
    pub fn has_more_threads_than_cores(&self) -> bool {
        self.scenario.threads.is_some_and(|threads| threads as usize > self.machine.cores)
    }

    pub fn rounds(&self) -> impl Iterator<Item = &'a Round> {
        self.observed.iter().map(|observed| observed.round)
    }

    /// The rounds that have figures, on any machine. A cell that failed has none, however fast it was.
    pub fn measured(&self) -> impl Iterator<Item = &Observed<'a>> {
        let has_figures = matches!(self.status(), Status::Ok | Status::Unverified);
        self.observed.iter().filter(move |_| has_figures)
    }

    /// The rounds whose timings count.
    pub fn timed(&self) -> impl Iterator<Item = &Observed<'a>> {
        self.measured().filter(|observed| observed.round.machine.is_like(self.machine))
    }

    pub fn flat_out_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.timed().filter_map(|observed| observed.flat_out)
    }

    /// The response times of all paced runs together, to within 1%.
    pub fn responses(&self) -> Option<Distribution> {
        Distribution::pooled(self.timed().filter_map(|observed| observed.responses.as_ref()))
    }

    /// Whether every run gives the same value, on any machine.
    pub fn is_exact(&self, metric: Metric) -> bool {
        match metric.pooling() {
            Pooling::Exact => true,
            Pooling::ExactInSandbox => self.engine.is_sandboxed,
            Pooling::Mean | Pooling::Worst => false,
        }
    }

    /// One value for each run that has the metric.
    pub fn samples(&self, metric: Metric) -> Vec<f64> {
        if self.is_exact(metric) {
            self.measured().filter_map(|observed| observed.value(metric)).collect()
        } else {
            self.timed().filter_map(|observed| observed.value(metric)).collect()
        }
    }

    /// The median run's value.
    pub fn median(&self, metric: Metric) -> Option<Estimate> {
        median(self.samples(metric)).map(Estimate::exact)
    }

    pub fn estimate(&self, metric: Metric) -> Option<Estimate> {
        match (metric, self.values_of_fault.get(metric)) {
            (_, Some(value)) => Some(Estimate::exact(value)),
            (Metric::SpeedUp, _) => self.speed_up,
            (Metric::Efficiency, _) => Some(self.speed_up?.over(self.scenario.threads?.into())),
            _ => self.pool(metric, &self.samples(metric)),
        }
    }

    /// Every metric that it has, and then the engine's own counters. Throughput is there even
    /// where it has no value, so that no cell is left out of a list of figures.
    pub fn figures(&self) -> Vec<Figure> {
        let mut figures = Vec::new();
        for &metric in Metric::ALL {
            let estimate = self.estimate(metric);
            if estimate.is_some() || metric == Metric::Throughput {
                figures.push(Figure { name: metric.name().to_string(), metric, estimate });
            }
        }
        let mut counters: IndexMap<&str, u64> = IndexMap::new();
        let runs = self.measured().filter_map(|observed| observed.flat_out);
        for (name, count) in runs.flat_map(|run| &run.counters) {
            let largest = counters.entry(name).or_default();
            *largest = (*largest).max(*count);
        }
        figures.extend(counters.into_iter().map(|(name, count)| Figure {
            name: format!("counter_{name}"),
            metric: Metric::Counter,
            estimate: Some(Estimate::exact(count as f64)),
        }));
        figures
    }

    /// The metrics that one query has of its own. Past the first queries, only results are counted.
    pub fn estimates_of_query(&self, id: usize) -> Vec<(Metric, Estimate)> {
        let rounds: Vec<&Values> =
            self.timed().filter_map(|observed| observed.values_by_query.get(id)).collect();
        if rounds.is_empty() {
            let counts = self.flat_out_runs().filter_map(|run| run.results_by_query.get(id));
            let results = counts.max().map(|&count| Estimate::exact(count as f64));
            return results.map(|results| (Metric::Results, results)).into_iter().collect();
        }
        let pooled = Metric::ALL.iter().filter_map(|&metric| {
            let samples: Vec<f64> = rounds.iter().filter_map(|values| values.get(metric)).collect();
            Some((metric, self.pool(metric, &samples)?))
        });
        pooled.collect()
    }

    fn pool(&self, metric: Metric, samples: &[f64]) -> Option<Estimate> {
        if self.is_exact(metric) || metric.pooling() == Pooling::Worst {
            return samples.iter().copied().reduce(f64::max).map(Estimate::exact);
        }
        let estimate = Estimate::of_samples(samples)?;
        Some(if metric.unit() == Unit::Share { estimate.at_most(1.0) } else { estimate })
    }
}

fn commonest_machine(set: &ResultSet, scenario_index: usize) -> Option<&Machine> {
    let engines = 0..set.manifest.engines.len();
    let rounds = engines.flat_map(|engine| set.rounds_of(scenario_index, engine));
    let mut uses: Vec<(&Machine, usize)> = Vec::new();
    for round in rounds {
        match uses.iter_mut().find(|(machine, _)| machine.is_like(&round.machine)) {
            Some((_, count)) => *count += 1,
            None => uses.push((&round.machine, 1)),
        }
    }
    uses.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(machine, _)| machine)
}
