//! Looks through a result set for reasons to warn.

use anyhow::Result;

use super::cell::Cell;
use super::metric::Metric;
use super::observed::Tails;
use super::set::Analysis;
use super::statistics::{median, trend};
use super::warning::{Doubt, Warning};
use crate::format::{Run, Spread};
use crate::text::excerpt;

/// Lateness below this is within the noise of waking a thread, and is not worth a warning.
const LEAST_LATENESS_NS: f64 = 50_000.0;
const LEAST_DRIFT: f64 = 1.1;
/// Within one run, the engine's own state may change, so only a larger fall is remarked on.
const LEAST_SLOWDOWN: f64 = 1.5;
const MOST_DESCHEDULED_SHARE: f64 = 0.1;
const MOST_STALLED_SHARE: f64 = 0.1;

impl Analysis<'_> {
    /// # Errors
    /// If a scenario's queries cannot be read.
    pub fn warnings(&self) -> Result<Vec<Warning>> {
        let manifest = &self.set.manifest;
        let mut warnings = Vec::new();
        match self.set.missing_rounds().count() {
            0 if self.set.is_sealed() => {}
            0 => warnings.push(Warning::Unsealed),
            rounds => warnings.push(Warning::Unfinished { rounds }),
        }
        if manifest.versions.is_debug_build {
            warnings.push(Warning::DebugBuild);
        }
        // A query that is run alone would only repeat the warnings of its whole workload.
        for cells in self.scenarios().filter(|cells| cells[0].scenario.cut.only_query.is_none()) {
            let scenario = cells[0].scenario;
            for text in scenario.survey.warnings() {
                warnings.push(Warning::Input { scenario: scenario.title(), text });
            }
            let queries = self.silent_queries(cells)?;
            if !queries.is_empty() {
                warnings.push(Warning::NoResults { scenario: scenario.title(), queries });
            }
        }
        warnings.extend(self.busy_machine());

        for doubt in Doubt::ALL {
            // A search for the limit overloads the engine on purpose.
            if doubt == Doubt::Overloaded && manifest.capacity.is_some() {
                continue;
            }
            let rivals = self.cells.iter().filter(|cell| !cell.engine.is_baseline());
            let titles: Vec<String> = rivals.filter(|c| c.gives(doubt)).map(Cell::title).collect();
            if !titles.is_empty() {
                warnings.push(Warning::Cells { doubt, titles });
            }
        }
        Ok(warnings)
    }

    fn silent_queries(&self, cells: &[Cell]) -> Result<Vec<String>> {
        let mut rounds = cells.iter().flat_map(Cell::rounds);
        let Some(silent) = rounds.find_map(|round| round.silent_queries.as_ref()) else {
            return Ok(Vec::new());
        };
        let queries = self.set.queries(cells[0].scenario)?;
        let silent = silent.iter().filter_map(|&id| queries.get(id)).filter(|query| query.emit);
        Ok(silent.map(|query| format!("`{}`", excerpt(&query.name, 60))).collect())
    }

    fn busy_machine(&self) -> Option<Warning> {
        let loads = self.set.rounds.values().filter_map(|round| round.other_load_cores);
        let other_cores = median(loads.collect())?;
        let tolerated = (self.set.manifest.machine.cores as f64 / 4.0).max(0.5);
        (other_cores > tolerated).then_some(Warning::BusyMachine { other_cores })
    }
}

impl Cell<'_> {
    fn gives(&self, doubt: Doubt) -> bool {
        match doubt {
            Doubt::TooManyThreads => {
                self.has_more_threads_than_cores() && self.flat_out_runs().next().is_some()
            }
            Doubt::Descheduled if self.has_more_threads_than_cores() => false,
            Doubt::Descheduled => {
                let share = |run: &Run| {
                    let spread = run.spread.as_ref().filter(|_| self.engine.is_sandboxed);
                    let cpu_ns = spread.and_then(Spread::longest_busy_ns).unwrap_or(run.cpu_ns);
                    1.0 - cpu_ns as f64 / run.engine_ns as f64
                };
                let shares = self.flat_out_runs().map(share).collect();
                median(shares).is_some_and(|share| share > MOST_DESCHEDULED_SHARE)
            }
            Doubt::Drifting => trend(&self.samples(Metric::Throughput))
                .is_some_and(|factor| factor.max(1.0 / factor) > LEAST_DRIFT),
            Doubt::SlowingDown => {
                self.flat_out_runs().count() >= 3 && self.flat_out_runs().all(slows_down)
            }
            Doubt::HarnessLate => self.was_limited_by_harness(),
            Doubt::Overloaded => {
                self.median(Metric::PacedUtilization).is_some_and(|median| median.value > 1.0)
            }
            Doubt::FewBatches => {
                self.estimate(Metric::ResponseP99).is_none()
                    && self.estimate(Metric::ResponseMax).is_some()
            }
            Doubt::TooShort => self.flat_out_runs().any(|run| run.is_short),
            Doubt::Stalled => {
                let logs = self.timed().filter_map(|observed| observed.paced?.paced.as_ref());
                let shares = logs.map(|log| log.stalled_ns as f64 / log.duration_ns as f64);
                median(shares.collect()).is_some_and(|share| share > MOST_STALLED_SHARE)
            }
            Doubt::FuelTimeout => self.rounds().any(|round| round.fuel_timeout().is_some()),
            Doubt::OwnText => {
                self.flat_out_runs().flat_map(|run| &run.wordings).any(|wording| wording.is_own)
            }
            Doubt::MixedMachines => self.rounds().any(|round| !round.machine.is_like(self.machine)),
        }
    }

    /// Whether, in most paced runs, the slowest batches were slow mostly by the harness's doing.
    /// Where results wait for the watermark, the lateness is held against their response time.
    pub fn was_limited_by_harness(&self) -> bool {
        let waits_for_watermark = self.watermark_wait_ns().is_some();
        let is_limited = |tails: Tails| {
            let response_ns = tails.response_ns.filter(|_| waits_for_watermark);
            let latency_ns = response_ns.unwrap_or(tails.batch_ns);
            tails.lateness_ns > LEAST_LATENESS_NS && tails.lateness_ns > latency_ns / 2.0
        };
        let runs: Vec<Tails> = self.measured().filter_map(|observed| observed.tails).collect();
        let limited = runs.iter().filter(|tails| is_limited(**tails)).count();
        limited > 0 && 2 * limited >= runs.len()
    }

    /// How long the median result waited for the watermark to pass its trigger, where the input is
    /// out of order and that wait is most of the response time. No engine can shorten it.
    pub fn watermark_wait_ns(&self) -> Option<f64> {
        if self.scenario.survey.out_of_order == 0 {
            return None;
        }
        let system_ns = self.median(Metric::SystemP50)?.value;
        let wait_ns = self.median(Metric::ResponseP50)?.value - system_ns;
        // Events that are due singly also wait for their batch to fill, which is no longer than this.
        let batch_size = self.scenario.pacing?.batch_size as f64;
        let filling_ns = (batch_size - 1.0) / self.estimate(Metric::PacedRate)?.value * 1e9;
        (wait_ns > system_ns.max(filling_ns)).then_some(wait_ns)
    }
}

/// Sets the last third of a run against its first.
fn slows_down(run: &Run) -> bool {
    let (trace, third) = (&run.trace, run.trace.len() / 3);
    let ns_per_event = |from: usize| {
        let (start, end) = (trace[from], trace[from + third]);
        (end.engine_ns as f64 - start.engine_ns as f64) / (end.events as f64 - start.events as f64)
    };
    third >= 3 && ns_per_event(trace.len() - 1 - third) > LEAST_SLOWDOWN * ns_per_event(0)
}
