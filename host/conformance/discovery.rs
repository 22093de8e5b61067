//! Finds out what an engine accepts, by trying each feature alone.
//!
//! The plainest forms of each kind of query come first. Every other feature is then added to one
//! accepted form after another, until the engine accepts it or no form is left.

use std::collections::HashSet;

use anyhow::Result;

use super::abilities::Abilities;
use super::catalog::FEATURES;
use super::examine::Examiner;
use super::feature::{Examples, Feature, Kind};
use super::probe::{Sketch, probe_case};
use super::report::{Outcome, Report, Trial};

const PROBES_IN_A_CASE: usize = 12;

/// One example of a feature, and what became of it.
struct Probe {
    feature: &'static Feature,
    example: Sketch,
    /// The queries that it was added to, with each trial. Only the last may have been accepted.
    attempts: Vec<(Sketch, Trial)>,
}

impl Probe {
    fn accepted(&self) -> Option<&(Sketch, Trial)> {
        self.attempts.last().filter(|(_, trial)| !trial.outcome.is_declined())
    }

    fn is_form(&self) -> bool {
        matches!(self.feature.examples, Examples::Form(_))
    }
}

impl Examiner<'_> {
    /// Runs the probes, and adds them to the report.
    ///
    /// # Errors
    /// As [`Examiner::examine`].
    pub fn discover(&self, report: &mut Report) -> Result<Abilities> {
        let mut probes = Vec::new();
        for feature in FEATURES {
            let probe = |example| Probe { feature, example, attempts: Vec::new() };
            probes.extend(Sketch::examples(feature).into_iter().map(probe));
        }
        let (mut forms, mut parts): (Vec<_>, Vec<_>) = probes.into_iter().partition(Probe::is_form);

        let beginnings: Vec<Sketch> = Kind::ALL.into_iter().flat_map(Sketch::beginnings).collect();
        self.try_on_each(&mut forms, &beginnings, report)?;
        let mut accepted: Vec<&(Sketch, Trial)> =
            forms.iter().filter_map(Probe::accepted).collect();
        // A form that fails would make every feature fail with it, so those come last.
        accepted.sort_by_key(|(_, trial)| trial.outcome != Outcome::Right);
        let bases: Vec<Sketch> = accepted.iter().map(|(sketch, _)| sketch.clone()).collect();
        self.try_on_each(&mut parts, &bases, report)?;

        let probes: Vec<&Probe> = forms.iter().chain(&parts).collect();
        let abilities = abilities(&probes, &bases);
        for probe in probes {
            if was_declined_alone(probe, &abilities) {
                report.declined_alone.insert(probe.feature);
            }
            if has_failed_alone(probe, &accepted) {
                report.failed_alone.insert(probe.feature);
            }
        }
        Ok(abilities)
    }

    /// Adds each probe's example to the bases of its kind in turn, until one is accepted.
    fn try_on_each(
        &self,
        probes: &mut [Probe],
        bases: &[Sketch],
        report: &mut Report,
    ) -> Result<()> {
        while !report.has_hung() {
            let mut pending: Vec<(&mut Probe, Sketch)> = Vec::new();
            for probe in probes.iter_mut().filter(|probe| probe.accepted().is_none()) {
                let mut fitting = bases.iter().filter(|base| base.kind == probe.example.kind);
                if let Some(base) = fitting.nth(probe.attempts.len()) {
                    let sketch = base.with(&probe.example);
                    pending.push((probe, sketch));
                }
            }
            if pending.is_empty() {
                break;
            }
            // An engine may run queries of one kind only, so a case mixes few kinds.
            pending.sort_by_key(|(_, sketch)| sketch.kind.area());
            let sketches: Vec<Sketch> = pending.iter().map(|(_, sketch)| sketch.clone()).collect();
            let reports = self.examine_each(sketches.chunks(PROBES_IN_A_CASE).map(probe_case))?;
            for (group, found) in pending.chunks_mut(PROBES_IN_A_CASE).zip(reports) {
                if !found.has_hung() {
                    let trials = &found.trials[found.trials.len() - group.len()..];
                    for ((probe, sketch), trial) in group.iter_mut().zip(trials) {
                        probe.attempts.push((sketch.clone(), trial.clone()));
                    }
                }
                report.absorb(found);
            }
        }
        Ok(())
    }
}

fn abilities(probes: &[&Probe], bases: &[Sketch]) -> Abilities {
    let (mut accepted, mut declined) = (HashSet::new(), HashSet::new());
    for (_, trial) in probes.iter().flat_map(|probe| &probe.attempts) {
        let side = if trial.outcome.is_declined() { &mut declined } else { &mut accepted };
        side.extend(trial.features.iter().map(|feature| (trial.kind, *feature)));
    }
    let has_no_base = |kind: &Kind| bases.iter().all(|base| base.kind != *kind);
    Abilities {
        declined_kinds: Kind::ALL.into_iter().filter(has_no_base).collect(),
        declined_features: declined.difference(&accepted).copied().collect(),
    }
}

/// Whether it was never accepted, even where nothing else in the query was against it.
fn was_declined_alone(probe: &Probe, abilities: &Abilities) -> bool {
    let was_alone = |(_, trial): &(Sketch, Trial)| {
        let mut others = trial.features.iter().filter(|feature| **feature != probe.feature);
        let has_other_cause =
            others.any(|other| abilities.declined_features.contains(&(trial.kind, *other)));
        // A form cannot be made any plainer.
        probe.is_form() || !(has_other_cause || trial.is_inherited)
    };
    probe.accepted().is_none() && probe.attempts.iter().any(was_alone)
}

fn has_failed_alone(probe: &Probe, bases: &[&(Sketch, Trial)]) -> bool {
    let Some((_, trial)) = probe.accepted() else { return false };
    let mut fitting = bases.iter().filter(|(base, _)| base.kind == trial.kind);
    let base = fitting.nth(probe.attempts.len() - 1);
    let is_base_right = base.is_some_and(|(_, base)| base.outcome == Outcome::Right);
    trial.outcome == Outcome::Failed && !trial.is_inherited && (probe.is_form() || is_base_right)
}
