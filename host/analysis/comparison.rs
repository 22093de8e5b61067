//! Two result sets side by side, and the gate on their difference.

use anyhow::{Context, Result, bail, ensure};

use super::cell::{Analysis, Cell};
use super::metric::{Better, Metric, Nature};
use super::statistics::{CONFIDENCE, Mean, Ratio};
use crate::format::Status;
use crate::text::excerpt;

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
    /// The new value over the old.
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
    pub fn new(old: &'a Analysis, new: &'a Analysis, metric: &str, tolerance: f64) -> Result<Self> {
        let (metric, better) = Metric::judged(metric)?;
        let [old_folder, new_folder] = [old, new].map(|side| side.set.folder().display());
        let refusal = || format!("{old_folder} and {new_folder} are not comparable");
        let pairs = check_sets(old, new, metric)
            .and_then(|()| pair_cells(old, new))
            .with_context(refusal)?;

        let is_gated =
            |(old, new): &(&Cell, &Cell)| (old.status(), new.status()) == (Status::Ok, Status::Ok);
        // Bonferroni's correction: the chance of a false alarm is for the whole gate, not each cell.
        let confidence = 1.0
            - (1.0 - CONFIDENCE) / pairs.iter().filter(|pair| is_gated(pair)).count().max(1) as f64;
        let mut changes = Vec::new();
        for (old, new) in pairs {
            let place = || format!("for {}", new.title());
            check_cells(old, new, metric).with_context(place).with_context(refusal)?;
            let logs = log_ratio(old, new, metric);
            let ratio = logs.map(|logs| Ratio::of_logs(logs, better)).or_else(|| {
                let [old, new] = [old, new].map(|cell| cell.estimate(metric.name));
                Some(Ratio::of_values(new?.value, old?.value, metric.nature, better))
            });
            let gate = if new.status().is_fault()
                || (old.status() == Status::Ok && new.status() != Status::Ok)
            {
                Gate::Broke
            } else if is_gated(&(old, new)) {
                let lacking = || {
                    format!(
                        "{}, a set has no `{}`; run again with it measured",
                        place(),
                        metric.name
                    )
                };
                let value = ratio.with_context(lacking).with_context(refusal)?.estimate.value;
                let exact = (metric.nature == Nature::Exact).then_some((value, value));
                match exact.or(logs.and_then(|logs| logs.exponential(confidence).interval)) {
                    Some(interval) => gate(interval, better, tolerance),
                    None => gate_on_difference(
                        [old, new].map(|cell| cell.samples(metric.name)),
                        better,
                        tolerance,
                        confidence,
                    ),
                }
            } else {
                Gate::Exempt
            };
            changes.push(Change { old, new, ratio, gate });
        }
        let is_paired = |cell: &Cell| changes.iter().any(|change| std::ptr::eq(change.new, cell));
        let added = new.cells.iter().filter(|cell| !is_paired(cell)).collect();
        Ok(Comparison { metric, tolerance, changes, added })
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

/// For samples that have no logarithm, such as no missed deadline: is the excess surely above 0?
fn gate_on_difference(
    [old, new]: [Vec<f64>; 2],
    better: Better,
    tolerance: f64,
    confidence: f64,
) -> Gate {
    let (costly, cheap) = if better == Better::Lower { (new, old) } else { (old, new) };
    let means = Mean::of(&costly).zip(Mean::of(&cheap));
    let excess =
        means.map(|(costly, cheap)| Mean::weighted_sum([(1.0, costly), (-1.0 - tolerance, cheap)]));
    match excess.and_then(|excess| excess.estimate(confidence).interval) {
        Some((low, _)) if low > 0.0 => Gate::Regressed,
        Some(_) => Gate::Passed,
        None => Gate::TooFewRuns,
    }
}

fn gate((low, high): (f64, f64), better: Better, tolerance: f64) -> Gate {
    let least_cost = if better == Better::Lower { low } else { 1.0 / high };
    if least_cost > 1.0 + tolerance { Gate::Regressed } else { Gate::Passed }
}

/// Runs of different sets are not paired, so this is Welch's interval.
fn log_ratio(old: &Cell, new: &Cell, metric: Metric) -> Option<Mean> {
    (metric.nature != Nature::Exact).then_some(())?;
    let [old, new] = [old, new].map(|cell| Mean::of_logs(cell.samples(metric.name).into_iter()));
    Some(Mean::weighted_sum([(1.0, new?), (-1.0, old?)]))
}

fn check_sets(old: &Analysis, new: &Analysis, metric: Metric) -> Result<()> {
    for set in [old.set, new.set] {
        let folder = set.folder().display();
        ensure!(set.manifest.shard.is_none(), "{folder} is only a shard; `merge` it first");
        ensure!(set.is_sealed(), "{folder} is unfinished; finish it with `run --resume`");
    }
    let [a, b] = [old, new].map(|side| &side.set.manifest.versions);
    let runtime = |v: &'_ crate::record::Versions| {
        (v.wasmtime.clone(), v.compiler_settings.clone(), v.is_debug_build)
    };
    ensure!(
        runtime(a) == runtime(b)
            || (metric.nature == Nature::Exact && metric.name != "fuel_per_event"),
        "they ran under different versions or settings of wasmtime ({} and {}); run both engines with one cepbench",
        excerpt(&a.wasmtime, 20),
        excerpt(&b.wasmtime, 20)
    );
    let [a, b] = [old, new].map(|side| side.set.manifest.settings.deadline_ns);
    ensure!(
        a == b || !metric.name.starts_with("deadline"),
        "their deadlines differ; use one --deadline"
    );
    Ok(())
}

/// By label, or, where each set has just one engine that answers, those two whatever their labels.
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
        let twin = new.cells.iter().find(|other| {
            (&own.scenario.workload, &own.scenario.swept)
                == (&other.scenario.workload, &other.scenario.swept)
                && (own.engine.label == other.engine.label
                    || (is_duel && answers(own) && answers(other)))
        });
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
    if metric.is_paced() {
        ensure!(a.pacing == b.pacing, "the pacing differs; run both at the same pace");
    }
    ensure!(
        metric.nature == Nature::Exact || old.machine.is_like(new.machine),
        "the machines differ ({}; {}); time both on one, or compare fuel_per_event or memory_peak",
        old.machine,
        new.machine
    );
    let [a, b] = [old, new].map(|cell| excerpt(&cell.engine.loaded.description.name, 64));
    ensure!(
        a == b
            || metric.name != "fuel_per_event"
            || new.status() != Status::Ok
            || old.status() != Status::Ok,
        "fuel compares versions of one engine, but these are `{a}` and `{b}`; compare throughput"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rise_from_zero_trips_the_gate_where_it_is_sure() {
        let gate = |old: &[f64], new: &[f64]| {
            gate_on_difference([old.into(), new.into()], Better::Lower, 0.05, 0.95)
        };
        assert_eq!(gate(&[0.0; 3], &[0.9, 1.0, 0.95]), Gate::Regressed);
        assert_eq!(gate(&[0.0; 3], &[0.0, 0.4, 0.0]), Gate::Passed);
        assert_eq!(gate(&[0.0], &[1.0]), Gate::TooFewRuns);
    }
}
