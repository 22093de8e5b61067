//! Plays the rounds of one scenario.

use std::cell::OnceCell;

use anyhow::{Context, Result};
use rand::seq::SliceRandom;

use super::fresh_check::{self, CONFIRMATIONS, FreshInput, Trials};
use super::load::LoadMeter;
use super::round_plan::{RoundPlan, RoundProgress};
use crate::engine::Engine;
use crate::format::{
    Difference, Fault, FreshCheck, Machine, Manifest, Outcome, Pacing, PassKind, Round, RoundId,
    Status,
};
use crate::worker::{Harness, Mode, Verifier};
use crate::workload::Input;

/// The short fresh input takes a tenth of the events, within these bounds.
const LEAST_FRESH_EVENTS: u64 = 2_000;
const MOST_FRESH_EVENTS: u64 = 20_000;

/// The engines that take part, and where.
#[derive(Clone, Copy)]
pub(super) struct Entrants<'a> {
    pub manifest: &'a Manifest,
    /// None for a program that the user has not named.
    pub engines: &'a [Option<Engine>],
    pub machine: &'a Machine,
}

/// Holds the right answers for a scenario's passes, each from when it is first needed.
pub(super) struct ScenarioRun<'a> {
    harness: &'a Harness,
    entrants: Entrants<'a>,
    input: Input,
    whole: OnceCell<Verifier<'a>>,
    paced: OnceCell<Verifier<'a>>,
    fresh_short: OnceCell<(FreshCheck, Verifier<'a>)>,
    fresh_whole: [OnceCell<(FreshCheck, Verifier<'a>)>; CONFIRMATIONS],
}

impl<'a> ScenarioRun<'a> {
    pub fn new(harness: &'a Harness, entrants: Entrants<'a>, input: Input) -> ScenarioRun<'a> {
        ScenarioRun {
            harness,
            entrants,
            input,
            whole: OnceCell::new(),
            paced: OnceCell::new(),
            fresh_short: OnceCell::new(),
            fresh_whole: Default::default(),
        }
    }

    /// Gives each of these engines its turn, in a shuffled order.
    pub fn play_round(
        &self,
        mut ids: Vec<RoundId>,
        plan: RoundPlan,
        progress: &RoundProgress,
        store: &mut dyn FnMut(Round) -> Result<()>,
    ) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        ids.shuffle(&mut rand::rng());
        let mut rounds: Vec<Round> =
            ids.into_iter().enumerate().map(|(turn, id)| self.begin(id, turn)).collect();
        let turn = |round: &Round| Turn { scenario: self, id: round.id, progress };

        // Rivals' flat-out runs follow one another closely, since ratios pair them.
        if plan.is_flat_out {
            let whole = self.whole(progress)?;
            let meter = self.load_meter(&rounds);
            for round in &mut rounds {
                turn(round).add_pass(round, PassKind::FlatOut, whole, Mode::FlatOut)?;
                note_answer(round, whole);
            }
            let other_load_cores = meter.and_then(LoadMeter::other_cores);
            for round in &mut rounds {
                round.other_load_cores = other_load_cores;
            }
        }
        for mut round in rounds {
            let turn = turn(&round);
            if let Some(pacing) = plan.pacing {
                let paced = self.paced(pacing, progress)?;
                let meter = self.load_meter(std::slice::from_ref(&round));
                turn.add_pass(&mut round, PassKind::Paced, paced, Mode::Paced(pacing))?;
                if round.other_load_cores.is_none() {
                    round.other_load_cores = meter.and_then(LoadMeter::other_cores);
                }
            }
            if plan.counts_fuel {
                turn.add_pass(&mut round, PassKind::Fuel, self.whole(progress)?, Mode::Fuel)?;
            }
            turn.add_passes_with_crashes(&mut round, plan)?;
            turn.check_on_fresh_seeds(&mut round, plan)?;
            store(round)?;
        }
        Ok(())
    }

    fn begin(&self, id: RoundId, turn: usize) -> Round {
        let machine = self.entrants.machine.clone();
        let mut round = Round { id, turn, machine, ..Round::default() };
        if let Some(failure) = self.entrants.manifest.engines[id.engine].failure.clone() {
            round.add_pass(PassKind::Load, Outcome::Failed(failure.into()));
        }
        round
    }

    fn whole(&self, progress: &RoundProgress) -> Result<&Verifier<'a>> {
        once(&self.whole, || self.solve(self.input.clone(), progress))
    }

    fn paced(&self, pacing: Pacing, progress: &RoundProgress) -> Result<&Verifier<'a>> {
        once(&self.paced, || self.solve(pacing.cut(&self.input), progress))
    }

    fn solve(&self, input: Input, progress: &RoundProgress) -> Result<Verifier<'a>> {
        Verifier::new(self.harness, input, &|_| progress.show("the oracle", 0.0))
    }

    fn fresh(
        &self,
        which: FreshInput,
        progress: &RoundProgress,
    ) -> Result<&(FreshCheck, Verifier<'a>)> {
        let events = self.input.events();
        let (slot, arrivals) = match which {
            FreshInput::Short => {
                (&self.fresh_short, (events / 10).clamp(LEAST_FRESH_EVENTS, MOST_FRESH_EVENTS))
            }
            FreshInput::Whole(number) => (&self.fresh_whole[number], events),
        };
        once(slot, || {
            let check = FreshCheck { seed: rand::random(), arrivals };
            Ok((check, self.solve(self.input.unseen(check.seed, arrivals)?, progress)?))
        })
    }

    /// None if a program takes part: its own processes would count as the rest of the machine.
    fn load_meter(&self, rounds: &[Round]) -> Option<LoadMeter> {
        let records = &self.entrants.manifest.engines;
        rounds.iter().all(|round| records[round.id.engine].is_sandboxed).then(LoadMeter::start)
    }
}

/// One engine's part of a round.
struct Turn<'s, 'a> {
    scenario: &'s ScenarioRun<'a>,
    id: RoundId,
    progress: &'s RoundProgress<'s>,
}

impl Turn<'_, '_> {
    /// Leaves out a pass that would tell nothing.
    fn add_pass(
        &self,
        round: &mut Round,
        kind: PassKind,
        verifier: &Verifier,
        mode: Mode,
    ) -> Result<()> {
        let record = &self.scenario.entrants.manifest.engines[self.id.engine];
        let (what, applies) = match kind {
            PassKind::Paced => ("paced", !record.is_baseline()),
            PassKind::Fuel => ("counting fuel", record.is_sandboxed),
            PassKind::Recovery | PassKind::PacedRecovery => ("with crashes", !record.is_baseline()),
            _ => ("flat out", true),
        };
        if applies && !round.ends_cell() {
            // All passes of a round have one sandbox seed, so that it does not tell them apart.
            let mut outcome = self.measure(verifier, mode, self.id.round.into(), what)?;
            if let (Mode::Recovery { .. }, Outcome::Failed(fault)) = (mode, &mut outcome) {
                blame_crashes(fault);
            }
            round.add_pass(kind, outcome);
        }
        self.progress.end_pass();
        Ok(())
    }

    /// Each round has its own crash points, which are the same for every engine and interval.
    fn add_passes_with_crashes(&self, round: &mut Round, plan: RoundPlan) -> Result<()> {
        let Some(crashes) = plan.crashes else { return Ok(()) };
        let mode = |pacing| Mode::Recovery { crashes, pacing, seed: plan.number.into() };
        let whole = self.scenario.whole(self.progress)?;
        self.add_pass(round, PassKind::Recovery, whole, mode(None))?;
        if let Some(pacing) = plan.pacing_with_crashes() {
            let paced = self.scenario.paced(pacing, self.progress)?;
            self.add_pass(round, PassKind::PacedRecovery, paced, mode(Some(pacing)))?;
        }
        Ok(())
    }

    fn check_on_fresh_seeds(&self, round: &mut Round, plan: RoundPlan) -> Result<()> {
        if plan.number == 0 && round.status() == Status::Ok {
            fresh_check::check_answer_and_fuel(round, self)?;
        }
        // Time is compared last, since a program could have learnt the input in the runs before.
        let manifest = self.scenario.entrants.manifest;
        let has_fuel =
            manifest.settings.counts_fuel && manifest.engines[self.id.engine].is_sandboxed;
        let needs_time = round.fuel_timeout().is_some() || (plan.is_last_flat_out && !has_fuel);
        if needs_time && round.status() == Status::Ok {
            fresh_check::check_time(round, self)?;
        }
        Ok(())
    }

    fn measure(&self, verifier: &Verifier, mode: Mode, seed: u64, what: &str) -> Result<Outcome> {
        let Entrants { manifest, engines, .. } = self.scenario.entrants;
        let record = &manifest.engines[self.id.engine];
        let engine = engines[self.id.engine].as_ref().with_context(|| {
            format!("`{}` starts only when you name it; repeat the whole command", record.label)
        })?;
        let progress = |share| self.progress.show(&format!("{}, {what}", engine.label), share);
        progress(0.0);
        let (run, fault) = verifier.measure(engine, record.is_baseline(), mode, seed, &progress)?;
        Ok(Outcome::new(run, fault))
    }
}

impl Trials for Turn<'_, '_> {
    fn on_fresh(&self, which: FreshInput, mode: Mode) -> Result<(FreshCheck, Outcome)> {
        let (check, verifier) = self.scenario.fresh(which, self.progress)?;
        Ok((*check, self.measure(verifier, mode, check.seed.into(), "with a fresh seed")?))
    }

    fn flat_out_again(&self) -> Result<Outcome> {
        let whole = self.scenario.whole(self.progress)?;
        self.measure(whole, Mode::FlatOut, self.id.round.into(), "flat out")
    }
}

/// The engine got through the same input without crashes, so its reason must say what differed.
fn blame_crashes(fault: &mut Fault) {
    let reason = &mut fault.failure.reason;
    *reason = match &fault.difference {
        Some(Difference { expected, missing, extra, is_estimate, .. }) => {
            let about = if *is_estimate { "about " } else { "" };
            format!(
                "across crashes, it lost {about}{missing} of {expected} results and invented {about}{extra}"
            )
        }
        None => format!("in a pass with crashes: {reason}"),
    };
}

fn note_answer(round: &mut Round, whole: &Verifier) {
    let Ok(answer) = &whole.answer else { return };
    round.answer_sha256 = Some(answer.sha256());
    if round.id.round == 0 {
        let counts = answer.results_by_query().into_iter().enumerate();
        let silent = counts.filter(|(_, count)| *count == 0).map(|(id, _)| id);
        round.silent_queries = Some(silent.collect());
    }
}

fn once<T>(slot: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(made) = slot.get() {
        return Ok(made);
    }
    let made = make()?;
    Ok(slot.get_or_init(|| made))
}
