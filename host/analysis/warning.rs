//! Reasons to doubt a figure, each with its remedy.

use std::fmt;

use anyhow::Result;

use super::cell::{Analysis, Cell, Observed};
use super::statistics::{median, trend};
use crate::format::{Latency, Run, Status};
use crate::text::{excerpt, some_of};

const MOST_NAMED: usize = 3;
/// Lateness below this is within the noise of waking a thread, and is not worth a warning.
const LEAST_LATENESS_NS: f64 = 50_000.0;
const LEAST_DRIFT: f64 = 1.1;
/// Within one run, the engine's own state may change, so only a larger fall is remarked on.
const LEAST_SLOWDOWN: f64 = 1.5;
const MOST_DESCHEDULED_SHARE: f64 = 0.1;

/// The lists name the cells or scenarios concerned.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    Unfinished { rounds: usize },
    Unsealed,
    DebugBuild,
    Input { scenario: String, text: String },
    NoResults { scenario: String, queries: Vec<String> },
    BusyMachine { other_cores: f64 },
    Descheduled(Vec<String>),
    Drifting(Vec<String>),
    SlowingDown(Vec<String>),
    HarnessLate(Vec<String>),
    Overloaded(Vec<String>),
    FewBatches(Vec<String>),
    MixedMachines(Vec<String>),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (names, finding) = match self {
            Warning::Unfinished { rounds } => {
                return write!(
                    f,
                    "{rounds} planned rounds are missing; finish them with `run --resume`"
                );
            }
            Warning::Unsealed => {
                return write!(
                    f,
                    "the set has no SHA256SUMS, so its runs were not checked; finish it with `run --resume`"
                );
            }
            Warning::DebugBuild => {
                return write!(
                    f,
                    "a debug build of cepbench adds to every call's time; build it with --release"
                );
            }
            Warning::Input { scenario, text } => return write!(f, "{scenario}: {text}"),
            Warning::NoResults { scenario, queries } => {
                let (noun, names) = (
                    if queries.len() == 1 { "query" } else { "queries" },
                    some_of(queries.clone(), MOST_NAMED),
                );
                return write!(
                    f,
                    "{scenario}: no results from the {noun} {names}, so an engine that ignores the work would \
                     pass; `cepbench check --run` shows what each query sees"
                );
            }
            Warning::BusyMachine { other_cores } => {
                return write!(
                    f,
                    "the machine was busy: other processes used {other_cores:.1} cores during the runs; stop \
                     them and run again, or gate on fuel_per_event"
                );
            }
            Warning::Descheduled(names) => (
                names,
                "over a tenth of the engine's time was spent off the processor; unless it sleeps, the \
                 machine is busy, so stop other work and run again",
            ),
            Warning::Drifting(names) => (
                names,
                "throughput drifted from run to run; let the machine settle (heat, frequency scaling, other \
                 work) and run again, and trust the ratios over the absolute figures",
            ),
            Warning::SlowingDown(names) => (
                names,
                "throughput fell during every run, so it depends on the input's length; measure at the \
                 length that you care about",
            ),
            Warning::HarnessLate(names) => (
                names,
                "the harness, not the engine, was the limit: its own lateness is over half of the p99 \
                 latency; use a quieter machine, a lower rate or larger batches",
            ),
            Warning::Overloaded(names) => (
                names,
                "the engine could not keep up with the pace, so its latencies grow with the run's length; \
                 lower --rate, or find its limit with `cepbench capacity`",
            ),
            Warning::FewBatches(names) => (
                names,
                "fewer than 100 paced batches had results, which is too few for a p99; lower --pace-batch-size, \
                 or lengthen the input and --pace-for",
            ),
            Warning::MixedMachines(names) => (
                names,
                "rounds ran on different kinds of machine; ratios use them all, but absolute timings only \
                 the commonest kind",
            ),
        };
        write!(f, "{}: {finding}", some_of(names.clone(), MOST_NAMED))
    }
}

impl Analysis<'_> {
    /// # Errors
    /// If a scenario's queries cannot be read.
    pub fn warnings(&self) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        let rounds = self.set.missing_rounds().count();
        warnings.extend((rounds > 0).then_some(Warning::Unfinished { rounds }));
        warnings.extend((rounds == 0 && !self.set.is_sealed()).then_some(Warning::Unsealed));
        warnings.extend(self.set.manifest.versions.is_debug_build.then_some(Warning::DebugBuild));
        for cells in self.scenarios() {
            let scenario = || cells[0].scenario.title();
            let of_input = cells[0].scenario.survey.warnings().into_iter();
            warnings.extend(of_input.map(|text| Warning::Input { scenario: scenario(), text }));
            let queries = self.silent_queries(cells)?;
            warnings.extend(
                (!queries.is_empty()).then(|| Warning::NoResults { scenario: scenario(), queries }),
            );
        }
        warnings.extend(self.busy_machine());

        type Check = (fn(Vec<String>) -> Warning, fn(&Cell) -> bool);
        let checks: [Check; 7] = [
            (Warning::Descheduled, |cell| cell.was_descheduled()),
            (Warning::Drifting, |cell| cell.drifts()),
            (Warning::SlowingDown, |cell| cell.slows_down()),
            (Warning::HarnessLate, |cell| cell.was_limited_by_harness()),
            (Warning::Overloaded, |cell| {
                median(cell.samples("paced_utilization")).is_some_and(|u| u > 1.0)
            }),
            (Warning::FewBatches, |cell| {
                cell.samples("response_p99").is_empty() && !cell.samples("response_max").is_empty()
            }),
            (Warning::MixedMachines, |cell| {
                cell.rounds.iter().any(|o| !o.round.machine.is_like(cell.machine))
            }),
        ];
        for (warning, applies) in checks {
            let cells =
                self.cells.iter().filter(|cell| !cell.engine.is_baseline() && applies(cell));
            let names: Vec<String> = cells.map(Cell::title).collect();
            warnings.extend((!names.is_empty()).then(|| warning(names)));
        }
        // A search for the limit overloads the engine on purpose.
        warnings.retain(|w| {
            self.set.manifest.capacity.is_none() || !matches!(w, Warning::Overloaded(_))
        });
        Ok(warnings)
    }

    fn silent_queries(&self, cells: &[Cell]) -> Result<Vec<String>> {
        let mut rounds = cells.iter().flat_map(|cell| &cell.rounds);
        let Some(silent) = rounds.find_map(|observed| observed.round.silent_queries.as_ref())
        else {
            return Ok(Vec::new());
        };
        let queries = self.set.queries(cells[0].scenario)?;
        let silent = silent.iter().filter_map(|&id| queries.get(id)).filter(|query| query.emit);
        Ok(silent.map(|query| format!("`{}`", excerpt(&query.name, 60))).collect())
    }

    fn busy_machine(&self) -> Option<Warning> {
        let other_cores =
            median(self.set.rounds.values().filter_map(|round| round.other_load_cores).collect())?;
        let tolerated = (self.set.manifest.machine.cores as f64 / 4.0).max(0.5);
        (other_cores > tolerated).then_some(Warning::BusyMachine { other_cores })
    }
}

impl Cell<'_> {
    fn flat_out_runs(&self) -> Vec<&Run> {
        self.timed_rounds().filter_map(|round| round.flat_out()).collect()
    }

    fn was_descheduled(&self) -> bool {
        let shares = self
            .flat_out_runs()
            .into_iter()
            .map(|run| 1.0 - run.cpu_ns as f64 / run.engine_ns as f64);
        median(shares.collect()).is_some_and(|share| share > MOST_DESCHEDULED_SHARE)
    }

    fn drifts(&self) -> bool {
        trend(&self.samples("throughput"))
            .is_some_and(|factor| factor.max(1.0 / factor) > LEAST_DRIFT)
    }

    /// Sets the last third of each run against its first.
    fn slows_down(&self) -> bool {
        let slowdown = |run: &Run| {
            let (trace, third) = (&run.trace, run.trace.len() / 3);
            let ns_per_event = |from: usize| {
                let (start, end) = (trace[from], trace[from + third]);
                (end.engine_ns as f64 - start.engine_ns as f64)
                    / (end.events as f64 - start.events as f64)
            };
            third >= 3 && ns_per_event(trace.len() - 1 - third) > LEAST_SLOWDOWN * ns_per_event(0)
        };
        let runs = self.flat_out_runs();
        runs.len() >= 3 && runs.into_iter().all(slowdown)
    }

    /// Whether, in most paced runs, the slowest batches were slow mostly by the harness's doing.
    pub fn was_limited_by_harness(&self) -> bool {
        let is_limited = |observed: &Observed| {
            let tail = |kind| {
                let distribution = observed.latencies.as_ref()?.of(kind, None)?;
                Some(distribution.quantile(0.99).unwrap_or(distribution.max()))
            };
            let (late_ns, taken_ns) = (tail(Latency::Lateness)?, tail(Latency::Batch)?);
            Some(f64::from(late_ns > LEAST_LATENESS_NS && late_ns > taken_ns / 2.0))
        };
        self.status() <= Status::Unverified
            && median(self.rounds.iter().filter_map(is_limited).collect())
                .is_some_and(|most| most > 0.5)
    }
}
