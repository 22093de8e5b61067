//! Two result sets side by side, and the gate on their difference.

use anyhow::{Context, Result, bail, ensure};

use super::cell::Cell;
use super::metric::Metric;
use super::set::Analysis;
use super::statistics::{Estimate, Mean, Ratio};
use super::unit::Source;
use super::unit::{Better, Pooling};
use crate::format::Versions;
use crate::text::excerpt;

/// The chance that the gate trips on timings that are all just at the tolerance.
const FALSE_ALARMS: f64 = 0.05;

pub struct Comparison<'a> {
    pub metric: Metric,
    /// By how much a cell may be costlier: 0.05 for 5%.
    pub tolerance: f64,
    pub changes: Vec<Change<'a>>,
    /// Cells that only the new set has. They cannot regress, but they can be wrong or fail.
    pub added: Vec<&'a Cell<'a>>,
}

/// One cell in both sets.
pub struct Change<'a> {
    pub old: &'a Cell<'a>,
    pub new: &'a Cell<'a>,
    /// The old value and the new, of which `ratio` is the quotient.
    pub values: [Option<Estimate>; 2],
    pub ratio: Option<Ratio>,
    pub gate: Gate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Passed,
    /// Surely costlier than the tolerance allows.
    Regressed,
    /// The new engine failed, or no longer gives the verified answer that the old one gave.
    Broke,
    /// A timing without an interval cannot be told from noise.
    TooFewRuns,
    /// A baseline, or a cell that has no verified figure on both sides.
    Exempt,
}

impl<'a> Comparison<'a> {
    /// # Errors
    /// If the two sets cannot be compared in this metric; the message says why.
    pub fn new(
        old: &'a Analysis,
        new: &'a Analysis,
        metric: Metric,
        tolerance: f64,
    ) -> Result<Self> {
        let [old_folder, new_folder] = [old, new].map(|side| side.set.folder().display());
        Comparison::of_comparable(old, new, metric, tolerance)
            .with_context(|| format!("{old_folder} and {new_folder} are not comparable"))
    }

    fn of_comparable(
        old: &'a Analysis,
        new: &'a Analysis,
        metric: Metric,
        tolerance: f64,
    ) -> Result<Self> {
        let better = metric.better().with_context(|| format!("`{metric}` judges no engine"))?;
        check_sets(old, new, metric)?;
        let pairs = pair_cells(old, new)?;
        let gated = pairs.iter().filter(|(old, new)| old.is_ok() && new.is_ok()).count();
        let rule = Rule::new(better, tolerance, gated);
        let mut changes = Vec::new();
        for (old, new) in pairs {
            let change = Change::of(old, new, metric, rule);
            changes.push(change.with_context(|| format!("for {}", new.title()))?);
        }
        let is_paired = |cell: &Cell| changes.iter().any(|change| std::ptr::eq(change.new, cell));
        let added = new.cells.iter().filter(|cell| !is_paired(cell)).collect();
        Ok(Comparison { metric, tolerance, changes, added })
    }

    /// Whether the values are means of each run's worst, where other tables show the worst of all.
    pub fn averages_maxima(&self) -> bool {
        self.metric.pooling() == Pooling::Worst
    }

    pub fn count(&self, gate: Gate) -> usize {
        self.changes.iter().filter(|change| change.gate == gate).count()
    }

    /// Whether the gate has not tripped, but could not have either, in some cell or in all.
    pub fn is_undecided(&self) -> bool {
        !self.has_tripped() && (self.count(Gate::TooFewRuns) > 0 || self.count(Gate::Passed) == 0)
    }

    pub fn broken(&self) -> impl Iterator<Item = &'a Cell<'a>> {
        let changed = self.changes.iter().filter(|change| change.gate == Gate::Broke);
        let added = self.added.iter().copied().filter(|cell| cell.status().is_fault());
        changed.map(|change| change.new).chain(added)
    }

    pub fn has_tripped(&self) -> bool {
        self.count(Gate::Regressed) > 0 || self.broken().next().is_some()
    }
}

impl<'a> Change<'a> {
    fn of(old: &'a Cell, new: &'a Cell, metric: Metric, rule: Rule) -> Result<Change<'a>> {
        check_cells(old, new, metric)?;
        let sides = [old, new].map(|cell| Side::of(cell, metric));
        let values = [0, 1].map(|at| sides[at].estimate());
        let ratio = ratio(&sides, rule.better);
        let gate = if new.status().is_fault() || (old.is_ok() && !new.is_ok()) {
            Gate::Broke
        } else if old.is_ok() {
            ensure!(ratio.is_some(), "a set has no `{metric}`; run again with it measured");
            rule.judge(&sides)
        } else {
            Gate::Exempt
        };
        Ok(Change { old, new, values, ratio, gate })
    }
}

/// A cell's values of the metric in one of the two sets. A maximum is taken as a timing like any
/// other, with one sample for each run, since the worst of all runs has no interval.
enum Side {
    Exact(f64),
    Samples(Vec<f64>),
}

impl Side {
    fn of(cell: &Cell, metric: Metric) -> Side {
        match cell.estimate(metric) {
            Some(estimate) if cell.is_exact(metric) => Side::Exact(estimate.value),
            _ => Side::Samples(cell.samples(metric)),
        }
    }

    fn estimate(&self) -> Option<Estimate> {
        match self {
            Side::Exact(value) => Some(Estimate::exact(*value)),
            Side::Samples(samples) => Estimate::of_samples(samples),
        }
    }

    fn mean_of(&self, function: fn(f64) -> f64) -> Option<Mean> {
        match self {
            Side::Exact(value) => Mean::exact(function(*value)),
            Side::Samples(samples) => {
                Mean::of(&Vec::from_iter(samples.iter().copied().map(function)))
            }
        }
    }
}

/// The new side over the old. Runs of different sets are not paired, so this has Welch's interval.
fn ratio([old, new]: &[Side; 2], better: Better) -> Option<Ratio> {
    let is_exact = matches!((old, new), (Side::Exact(_), Side::Exact(_)));
    if !is_exact && let Some((old, new)) = old.mean_of(f64::ln).zip(new.mean_of(f64::ln)) {
        return Some(Ratio::of_logs(new.minus(old), better));
    }
    Some(Ratio::of_values(new.estimate()?.value, old.estimate()?.value, is_exact, better))
}

/// When one cell trips the gate.
#[derive(Clone, Copy)]
struct Rule {
    better: Better,
    tolerance: f64,
    /// Of a two-sided interval.
    confidence: f64,
}

impl Rule {
    fn new(better: Better, tolerance: f64, gated_cells: usize) -> Rule {
        // By Bonferroni's rule the cells share the chance of a false alarm. Only one end of an
        // interval can raise an alarm, so the interval leaves out twice that chance.
        let chance = FALSE_ALARMS / gated_cells.max(1) as f64;
        Rule { better, tolerance, confidence: 1.0 - 2.0 * chance }
    }

    fn judge(self, [old, new]: &[Side; 2]) -> Gate {
        // The cell has regressed if `over` is surely more than `under` times the allowed factor.
        let (over, under) = if self.better == Better::Lower { (new, old) } else { (old, new) };
        let allowed = 1.0 + self.tolerance;
        let excess = match (over.mean_of(f64::ln), under.mean_of(f64::ln)) {
            (Some(over), Some(under)) => {
                Mean::exact(allowed.ln()).map(|l| over.minus(under).minus(l))
            }
            // Samples such as no missed deadline have no logarithm.
            _ => {
                let means = over.mean_of(|x| x).zip(under.mean_of(|x| x));
                means.map(|(over, under)| Mean::weighted_sum([(1.0, over), (-allowed, under)]))
            }
        };
        match excess.and_then(|excess| excess.estimate(self.confidence).interval) {
            Some((low, _)) if low > 0.0 => Gate::Regressed,
            Some(_) => Gate::Passed,
            None => Gate::TooFewRuns,
        }
    }
}

fn check_sets(old: &Analysis, new: &Analysis, metric: Metric) -> Result<()> {
    for set in [old.set, new.set] {
        let folder = set.folder().display();
        ensure!(set.manifest.shard.is_none(), "{folder} is only a shard; `merge` it first");
        ensure!(set.is_sealed(), "{folder} is unfinished; finish it with `run --resume`");
    }
    if matches!(metric, Metric::DeadlineMisses | Metric::DeadlineOverrun) {
        let [a, b] = [old, new].map(|side| side.set.manifest.settings.deadline_ns);
        ensure!(a == b, "their deadlines differ; use one --deadline");
    }
    let mut cells = old.cells.iter().chain(&new.cells);
    if metric != Metric::FuelPerEvent && cells.all(|cell| cell.is_exact(metric)) {
        return Ok(());
    }
    let [a, b] = [old, new].map(|side| &side.set.manifest.versions);
    ensure!(
        (&a.wasmtime, &a.compiler_settings, a.is_debug_build)
            == (&b.wasmtime, &b.compiler_settings, b.is_debug_build),
        "they ran under different versions or settings of wasmtime ({} and {}); run both engines with one cepbench",
        excerpt(&a.wasmtime, 20),
        excerpt(&b.wasmtime, 20)
    );
    ensure!(
        is_same_method(a, b),
        "they were measured by different methods (cepbench {} with method {}, and {} with method {}); \
         run both engines with one cepbench",
        excerpt(&a.cepbench, 20),
        a.method,
        excerpt(&b.cepbench, 20),
        b.method
    );
    Ok(())
}

/// Whether two releases of cepbench measure alike. Only a patch release is trusted to add the same
/// time of its own to each call.
pub fn is_same_method(a: &Versions, b: &Versions) -> bool {
    let [a_series, b_series] = [a, b].map(|each| each.cepbench.split('.').take(2));
    a.method == b.method && a_series.eq(b_series)
}

/// Cells are paired by their scenario and their engine's label. Where each set has just one engine
/// that answers queries, those two are paired whatever their labels.
fn pair_cells<'a>(
    old: &'a Analysis,
    new: &'a Analysis,
) -> Result<Vec<(&'a Cell<'a>, &'a Cell<'a>)>> {
    let answers = |cell: &Cell| !cell.engine.is_baseline();
    let has_one_engine = |side: &Analysis| {
        side.set.manifest.engines.iter().filter(|engine| !engine.is_baseline()).count() == 1
    };
    let is_duel = has_one_engine(old) && has_one_engine(new);
    let mut pairs = Vec::new();
    for own in &old.cells {
        let is_twin = |other: &&Cell| {
            let is_same_scenario = own.scenario.workload == other.scenario.workload
                && own.scenario.swept == other.scenario.swept;
            let is_opponent = is_duel && answers(own) && answers(other);
            is_same_scenario && (own.engine.label == other.engine.label || is_opponent)
        };
        let twin = new.cells.iter().find(is_twin);
        match twin {
            Some(twin) => pairs.push((own, twin)),
            None if answers(own) => bail!(
                "the new set has no cell for {}; run the same workloads, sweeps and engine names",
                own.title()
            ),
            None => {}
        }
    }
    ensure!(
        !pairs.is_empty(),
        "they have no cell in common; run the same workloads and engine names"
    );
    Ok(pairs)
}

fn check_cells(old: &Cell, new: &Cell, metric: Metric) -> Result<()> {
    const SAME_INPUT: &str = "run both with the same workload, params and files";
    let (a, b) = (old.scenario, new.scenario);
    ensure!(
        (&a.survey.sha256, a.cut) == (&b.survey.sha256, b.cut),
        "the events differ; {SAME_INPUT}"
    );
    ensure!(a.queries_sha256 == b.queries_sha256, "the queries differ; {SAME_INPUT}");
    ensure!(a.batching() == b.batching(), "the batches or their watermarks differ; {SAME_INPUT}");
    ensure!(
        a.crashes == b.crashes || metric.source() != Source::Recovery,
        "the crashes differ; run both with the same --crashes and --checkpoint-every"
    );
    ensure!(a.threads == b.threads, "the threads differ; run both with the same --threads");
    if metric.is_paced() {
        ensure!(a.pacing == b.pacing, "the pacing differs; run both at the same pace");
    }
    ensure!(
        (old.is_exact(metric) && new.is_exact(metric)) || old.machine.is_like(new.machine),
        "the machines differ ({}; {}); time both on one, or compare fuel_per_event or memory_peak",
        old.machine,
        new.machine
    );
    ensure!(
        metric != Metric::FuelPerEvent || old.engine.fuel_prices == new.engine.fuel_prices,
        "fuel was counted at different prices; run both engines with one cepbench"
    );
    let [a, b] = [old, new].map(|cell| excerpt(&cell.engine.loaded.description.name, 64));
    ensure!(
        a == b || metric != Metric::FuelPerEvent || !(old.is_ok() && new.is_ok()),
        "fuel compares versions of one engine, but these are `{a}` and `{b}`; compare throughput"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use rand_distr::{Distribution, LogNormal};

    use super::*;

    fn gate(old: &[f64], new: &[f64], cells: usize) -> Gate {
        let sides = [old, new].map(|samples| Side::Samples(samples.to_vec()));
        Rule::new(Better::Lower, 0.05, cells).judge(&sides)
    }

    #[test]
    fn a_rise_from_zero_trips_the_gate_where_it_is_sure() {
        assert_eq!(gate(&[0.0; 3], &[0.9, 1.0, 0.95], 1), Gate::Regressed);
        assert_eq!(gate(&[0.0; 3], &[0.0, 0.4, 0.0], 1), Gate::Passed);
        assert_eq!(gate(&[0.0], &[1.0], 1), Gate::TooFewRuns);
    }

    #[test]
    fn timings_just_at_the_tolerance_trip_the_gate_5_times_in_100() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut runs = |median: f64| -> Vec<f64> {
            LogNormal::new(median.ln(), 0.1).unwrap().sample_iter(&mut random).take(5).collect()
        };
        for cells in [1, 3] {
            let mut trips =
                || (0..cells).any(|_| gate(&runs(1.0), &runs(1.05), cells) == Gate::Regressed);
            let alarms = (0..3000).filter(|_| trips()).count();
            assert!((110..180).contains(&alarms), "{alarms} of 3000, with {cells} cells");
        }
    }
}
