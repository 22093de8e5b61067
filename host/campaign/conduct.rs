//! Runs the rounds that a result set still lacks, from the set's own engines and inputs.

use std::cell::{Cell, OnceCell};

use anyhow::{Context, Result, ensure};
use rand::seq::SliceRandom;

use super::load::LoadMeter;
use super::step::{Observer, Step};
use super::supplies::Supplies;
use crate::drive::Input;
use crate::engine::Engine;
use crate::format::{FreshCheck, Machine, Outcome, Pacing, PassKind, Round, RoundId, Status};
use crate::record::{Manifest, ResultSet, Scenario, Versions};
use crate::worker::{Harness, Mode, Verifier};

/// The fresh check takes a tenth of the input, within these bounds.
const FRESH_ARRIVALS: (u64, u64) = (2_000, 20_000);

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
    let all_seconds: f64 =
        missing.iter().map(|&(s, r)| Passes::of(manifest, s, r).guess_seconds()).sum();
    let mut seconds_done = 0.0;
    let (engines, machine) = (&supplies.engines(set), &Machine::this());

    for rounds in missing.chunk_by(|a, b| a.0 == b.0) {
        let scenario = &manifest.scenarios[rounds[0].0];
        let (whole, paced, fresh) = Default::default();
        let input = supplies.input(set, rounds[0].0)?;
        let stage =
            Stage { harness, manifest, engines, machine, scenario, input, whole, paced, fresh };
        for &(scenario, round) in rounds {
            let passes = Passes::of(manifest, scenario, round);
            let ids = (0..engines.len()).map(|engine| RoundId { scenario, engine, round });
            let ids: Vec<RoundId> = ids.filter(|id| set.lacks(*id)).collect();
            let tell = |who: &str, share: f64| {
                let share_done =
                    Some((seconds_done + passes.guess_seconds() * share) / all_seconds);
                observer(Step { what: format!("{}: {who}", stage.scenario.title()), share_done });
            };
            let tally =
                Tally { tell: &tell, passes: ids.len() * passes.count(), done: Cell::new(0) };
            stage.play(ids, passes, &tally, &mut |round| set.add_round(round))?;
            seconds_done += passes.guess_seconds();
        }
    }
    Ok(())
}

/// What each engine does in one round.
#[derive(Clone, Copy)]
struct Passes {
    events: u64,
    number: u32,
    is_flat_out: bool,
    pacing: Option<Pacing>,
    counts_fuel: bool,
}

impl Passes {
    fn of(manifest: &Manifest, scenario: usize, number: u32) -> Passes {
        let (settings, scenario) = (&manifest.settings, &manifest.scenarios[scenario]);
        Passes {
            events: scenario.survey.events,
            number,
            is_flat_out: number < settings.runs,
            pacing: scenario.pacing.filter(|_| number < settings.paced_runs),
            counts_fuel: number == 0 && settings.counts_fuel,
        }
    }

    fn count(self) -> usize {
        [self.is_flat_out, self.pacing.is_some(), self.counts_fuel]
            .into_iter()
            .filter(|is| *is)
            .count()
    }

    /// Only the proportions matter, for the time remaining.
    fn guess_seconds(self) -> f64 {
        // The first round also has the oracle's pass and the slower one for fuel.
        let passes = if self.number == 0 { 4.0 } else { 1.0 };
        passes * (0.02 + self.events as f64 / 1e6)
            + self.pacing.map_or(0.0, |p| p.duration_ns as f64 / 1e9)
    }
}

/// Turns the progress of a pass into that of its round.
struct Tally<'a> {
    tell: &'a dyn Fn(&str, f64),
    passes: usize,
    done: Cell<usize>,
}

impl Tally<'_> {
    fn show(&self, who: &str, share_of_pass: f64) {
        (self.tell)(
            who,
            ((self.done.get() as f64 + share_of_pass) / self.passes.max(1) as f64).min(1.0),
        );
    }
}

/// One scenario, with the right answers for its passes as they come to be needed.
struct Stage<'a> {
    harness: &'a Harness,
    manifest: &'a Manifest,
    engines: &'a [Option<Engine>],
    machine: &'a Machine,
    scenario: &'a Scenario,
    input: Input,
    whole: OnceCell<Verifier<'a>>,
    paced: OnceCell<Verifier<'a>>,
    fresh: OnceCell<(FreshCheck, Verifier<'a>)>,
}

impl<'a> Stage<'a> {
    fn play(
        &self,
        mut ids: Vec<RoundId>,
        passes: Passes,
        tally: &Tally,
        store: &mut dyn FnMut(Round) -> Result<()>,
    ) -> Result<()> {
        ids.shuffle(&mut rand::rng());
        let begin = |(turn, id): (usize, RoundId)| {
            let mut round = Round { id, turn, machine: self.machine.clone(), ..Round::default() };
            if let Some(failure) = self.manifest.engines[id.engine].failure.clone() {
                round.add_pass(PassKind::Load, Outcome::Failed(failure.into()));
            }
            round
        };
        let mut rounds: Vec<Round> = ids.into_iter().enumerate().map(begin).collect();
        if rounds.is_empty() {
            return Ok(());
        }
        let oracle =
            |input: Input| Verifier::new(self.harness, input, &|_| tally.show("the oracle", 0.0));
        let whole = || once(&self.whole, || oracle(self.input.clone()));
        // All passes of a round have one sandbox seed, so that it does not tell them apart.
        let number = u64::from(passes.number);

        // Rivals' flat-out runs follow one another closely, since ratios pair them.
        if passes.is_flat_out {
            let (whole, meter) = (whole()?, self.load_meter(&rounds));
            for round in &mut rounds {
                self.pass(round, PassKind::FlatOut, whole, Mode::FlatOut, number, tally)?;
                note_answer(round, whole);
            }
            let other_load_cores = meter.and_then(LoadMeter::other_cores);
            rounds.iter_mut().for_each(|round| round.other_load_cores = other_load_cores);
        }
        for mut round in rounds {
            if let Some(pacing) = passes.pacing {
                let paced = once(&self.paced, || oracle(pacing.cut(&self.input)))?;
                let meter = self.load_meter(std::slice::from_ref(&round));
                self.pass(&mut round, PassKind::Paced, paced, Mode::Paced(pacing), number, tally)?;
                round.other_load_cores =
                    round.other_load_cores.or(meter.and_then(LoadMeter::other_cores));
            }
            if passes.counts_fuel {
                self.pass(&mut round, PassKind::Fuel, whole()?, Mode::Fuel, number, tally)?;
            }
            if number == 0 && round.status() == Status::Ok {
                self.check_afresh(&mut round, tally)?;
            }
            store(round)?;
        }
        Ok(())
    }

    /// None if a program takes part: its own processes would count as the rest of the machine.
    fn load_meter(&self, rounds: &[Round]) -> Option<LoadMeter> {
        let is_sandboxed = |round: &Round| self.manifest.engines[round.id.engine].is_sandboxed;
        rounds.iter().all(is_sandboxed).then(LoadMeter::start)
    }

    /// Notes a fault in the round. None if the pass has no numbers, or would tell nothing.
    fn pass(
        &self,
        round: &mut Round,
        pass: PassKind,
        verifier: &Verifier,
        mode: Mode,
        seed: u64,
        tally: &Tally,
    ) -> Result<()> {
        let record = &self.manifest.engines[round.id.engine];
        let unnamed =
            || format!("`{}` starts only when you name it; repeat the whole command", record.label);
        let engine = self.engines[round.id.engine].as_ref().with_context(unnamed)?;
        let is_baseline = record.is_baseline();
        let is_moot = round.ends_cell()
            || (is_baseline && matches!(mode, Mode::Paced(_)))
            || (mode == Mode::Fuel && !record.is_sandboxed);
        let kind = match mode {
            Mode::FlatOut => "flat out",
            Mode::Paced(_) => "paced",
            Mode::Fuel => "counting fuel",
            Mode::Untimed => "with a fresh seed",
        };
        let progress = |share| tally.show(&format!("{}, {kind}", engine.label), share);
        progress(0.0);
        if !is_moot {
            let (run, fault) = verifier.measure(engine, is_baseline, mode, seed, &progress)?;
            round.add_pass(pass, Outcome::new(run, fault));
        }
        tally.done.set(tally.done.get() + usize::from(mode != Mode::Untimed));
        Ok(())
    }

    /// Seeds are public, so an engine could know a workload's answer by heart.
    fn check_afresh(&self, round: &mut Round, tally: &Tally) -> Result<()> {
        let (check, fresh) = once(&self.fresh, || self.fresh_cut())?;
        self.pass(
            round,
            PassKind::FreshSeed(*check),
            fresh,
            Mode::Untimed,
            check.seed.into(),
            tally,
        )?;
        if let Some(fault) = round.passes.last_mut().and_then(|pass| pass.outcome.fault_mut()) {
            let reason = &mut fault.failure.reason;
            *reason = format!("on a short cut with the fresh seed {}: {reason}", check.seed);
        }
        Ok(())
    }

    fn fresh_cut(&self) -> Result<(FreshCheck, Verifier<'a>)> {
        let tenth = (self.input.events() / 10).clamp(FRESH_ARRIVALS.0, FRESH_ARRIVALS.1);
        let check = FreshCheck { seed: rand::random(), arrivals: tenth };
        let input = self.input.unseen(check.seed, tenth)?;
        Ok((check, Verifier::new(self.harness, input, &|_| {})?))
    }
}

fn note_answer(round: &mut Round, whole: &Verifier) {
    let Ok(answer) = &whole.answer else { return };
    round.answer_sha256 = Some(answer.sha256());
    if round.id.round == 0 {
        let counts = answer.results_by_query().into_iter().enumerate();
        round.silent_queries =
            Some(counts.filter(|(_, count)| *count == 0).map(|(id, _)| id).collect());
    }
}

fn once<T>(slot: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match slot.get() {
        Some(made) => Ok(made),
        None => make().map(|made| slot.get_or_init(|| made)),
    }
}
