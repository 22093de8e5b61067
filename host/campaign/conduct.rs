//! Runs the rounds that a result set still lacks, from the set's own engines and inputs.

use anyhow::{Result, ensure};

use super::round_plan::{RoundPlan, RoundProgress};
use super::scenario_run::{Entrants, ScenarioRun};
use super::step::{Observer, Step};
use super::supplies::Supplies;
use crate::format::{Machine, RoundId, Versions};
use crate::record::ResultSet;
use crate::worker::Harness;

/// Stores each round as it ends, so that an interruption loses only those under way.
///
/// # Errors
/// If an input has gone bad, or the set cannot be written. An engine's failure is a stored round.
pub fn conduct(
    harness: &Harness,
    set: &mut ResultSet,
    supplies: &Supplies,
    observer: Observer,
) -> Result<()> {
    let manifest = &set.manifest.clone();
    let harness = &Harness { limits: manifest.settings.limits, ..harness.clone() };
    let mut missing: Vec<(usize, u32)> =
        set.missing_rounds().map(|id| (id.scenario, id.round)).collect();
    missing.dedup();
    ensure!(
        missing.is_empty() || manifest.versions == Versions::this(),
        "{} was begun by another version of cepbench; finish it with that one, or begin again",
        set.folder().display()
    );
    let plan_of = |(scenario, round): (usize, u32)| RoundPlan::of(manifest, scenario, round);
    let all_seconds: f64 = missing.iter().map(|&round| plan_of(round).guess_seconds()).sum();
    let mut seconds_done = 0.0;
    let engines = &supplies.engines(set);
    let entrants = Entrants { manifest, engines, machine: &Machine::this() };

    for rounds in missing.chunk_by(|a, b| a.0 == b.0) {
        let scenario = rounds[0].0;
        let title = manifest.scenarios[scenario].title();
        let threads = manifest.scenarios[scenario].threads;
        let harness = &Harness { threads, ..harness.clone() };
        let scenario_run = ScenarioRun::new(harness, entrants, supplies.input(set, scenario)?);
        for &(_, round) in rounds {
            let plan = plan_of((scenario, round));
            let ids = (0..engines.len()).map(|engine| RoundId { scenario, engine, round });
            let ids: Vec<RoundId> = ids.filter(|id| set.lacks(*id)).collect();
            let tell = |what: &str, share_of_round: f64| {
                let share_done =
                    (seconds_done + plan.guess_seconds() * share_of_round) / all_seconds;
                observer(Step { what: format!("{title}: {what}"), share_done: Some(share_done) });
            };
            let progress = RoundProgress::new(ids.len() * plan.passes(), &tell);
            scenario_run.play_round(ids, plan, &progress, &mut |round| set.add_round(round))?;
            seconds_done += plan.guess_seconds();
        }
    }
    Ok(())
}
