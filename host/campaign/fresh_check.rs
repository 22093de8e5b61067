//! Seeds and files are public, so an engine could know a workload's answer by heart.
//!
//! One that only recites is wrong on a fresh seed. One that recites what it knows, and computes
//! the rest, is far dearer there.

use anyhow::Result;

use crate::format::{Failure, FreshCheck, Outcome, PassKind, Round, Run, Status};
use crate::worker::Mode;

/// An engine loses its rank if it is this many times dearer on each of so many fresh seeds.
const DAMNING_FACTOR: f64 = 3.0;
pub(super) const CONFIRMATIONS: usize = 3;
/// A short input is dearer for each event if an engine is slow to start, and cheaper if its state
/// grows. So that only tells whether the whole length is worth trying.
const SUSPICIOUS_FACTOR: f64 = 1.5;
/// A shorter time could be all noise.
const LEAST_TELLING_NS: u64 = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FreshInput {
    Short,
    /// As long as the scenario's own. Each number has another seed.
    Whole(usize),
}

/// Makes verified passes of one engine.
pub(super) trait Trials {
    fn on_fresh(&self, which: FreshInput, mode: Mode) -> Result<(FreshCheck, Outcome)>;
    fn flat_out_again(&self) -> Result<Outcome>;
}

/// Checks the answer on a short fresh input, and compares the fuel if the round has counted any.
pub(super) fn check_answer_and_fuel(round: &mut Round, trials: &impl Trials) -> Result<()> {
    let public = round.fuel().map(fuel_cost);
    let mode = if public.is_some() { Mode::Fuel } else { Mode::Untimed };
    let short = add_fresh_pass(round, trials, FreshInput::Short, mode)?;
    let (Some(public), Some(short)) = (public, short) else { return Ok(()) };
    if fuel_cost(&short) <= SUSPICIOUS_FACTOR * public {
        return Ok(());
    }
    let mut least_factor = f64::INFINITY;
    for number in 0..CONFIRMATIONS {
        let Some(fresh) = add_fresh_pass(round, trials, FreshInput::Whole(number), Mode::Fuel)?
        else {
            return Ok(());
        };
        least_factor = least_factor.min(fuel_cost(&fresh) / public);
        if least_factor <= DAMNING_FACTOR {
            return Ok(());
        }
    }
    withhold_rank(round, least_factor, "fuel");
    Ok(())
}

/// For an engine without fuel. A suspicion is tested on new pairs of runs, so that a machine that
/// has merely become busy slows both sides.
pub(super) fn check_time(round: &mut Round, trials: &impl Trials) -> Result<()> {
    let Some(mut public) = round.flat_out().map(time_cost) else { return Ok(()) };
    let mut least_factor = f64::INFINITY;
    for number in 0..CONFIRMATIONS {
        if number > 0 {
            match trials.flat_out_again()? {
                Outcome::Ok(run) => public = time_cost(&run),
                failed => {
                    round.add_pass(PassKind::FlatOut, failed);
                    return Ok(());
                }
            }
        }
        let Some(fresh) = add_fresh_pass(round, trials, FreshInput::Whole(number), Mode::FlatOut)?
        else {
            return Ok(());
        };
        least_factor = least_factor.min(time_cost(&fresh) / public);
        if least_factor <= DAMNING_FACTOR || fresh.measured_ns < LEAST_TELLING_NS {
            return Ok(());
        }
    }
    withhold_rank(round, least_factor, "time");
    Ok(())
}

/// Returns the run if its answer was right.
fn add_fresh_pass(
    round: &mut Round,
    trials: &impl Trials,
    which: FreshInput,
    mode: Mode,
) -> Result<Option<Run>> {
    let (check, mut outcome) = trials.on_fresh(which, mode)?;
    // The oracle answered the scenario's own input. That it cannot answer this one, or that fuel
    // makes the pass too slow, says nothing against the engine.
    let is_excused = outcome.status() == Status::Unverified
        || (outcome.status() == Status::Timeout && mode == Mode::Fuel);
    if is_excused && which != FreshInput::Short {
        return Ok(None);
    }
    if let Some(fault) = outcome.fault_mut() {
        let input = if which == FreshInput::Short { "a short cut" } else { "an input" };
        let reason = &mut fault.failure.reason;
        *reason = format!("on {input} with the fresh seed {}: {reason}", check.seed);
    }
    if let Some(run) = outcome.run_mut() {
        run.trace.clear();
        run.information = None;
    }
    let right_run = outcome.run().filter(|_| outcome.status() == Status::Ok).cloned();
    round.add_pass(PassKind::FreshSeed(check), outcome);
    Ok(right_run)
}

fn withhold_rank(round: &mut Round, factor: f64, cost: &str) {
    let reason = format!(
        "took at least {factor:.1} times the {cost} on {CONFIRMATIONS} fresh seeds, so it may know \
         this input by heart; its answers were right"
    );
    let last = round.passes.last_mut().expect("the fresh passes were added");
    let fault = Failure::new(Status::Unverified, reason).into();
    last.outcome = Outcome::new(last.outcome.run().cloned(), Some(fault));
}

fn fuel_cost(run: &Run) -> f64 {
    per_item(run, run.fuel.unwrap_or(0))
}

fn time_cost(run: &Run) -> f64 {
    per_item(run, run.engine_ns)
}

/// Another seed may well give more results, and these are honest work.
fn per_item(run: &Run, cost: u64) -> f64 {
    cost.max(1) as f64 / (run.events + run.results) as f64
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    const MS: u64 = 1_000_000;

    /// The costs of the passes to come, in fuel and in milliseconds alike.
    struct Costs(RefCell<std::vec::IntoIter<u64>>);

    impl Costs {
        fn next(&self) -> Outcome {
            let cost = self.0.borrow_mut().next().expect("no more passes were expected");
            let (engine_ns, fuel) = (cost * MS, Some(cost));
            Outcome::Ok(Run {
                events: 1,
                engine_ns,
                measured_ns: engine_ns,
                fuel,
                ..Run::default()
            })
        }
    }

    impl Trials for Costs {
        fn on_fresh(&self, _: FreshInput, _: Mode) -> Result<(FreshCheck, Outcome)> {
            Ok((FreshCheck { seed: 1, arrivals: 1 }, self.next()))
        }

        fn flat_out_again(&self) -> Result<Outcome> {
            Ok(self.next())
        }
    }

    /// The first cost is that of the round's own pass.
    fn status(kind: PassKind, costs: &[u64]) -> Status {
        let costs = Costs(RefCell::new(Vec::from(costs).into_iter()));
        let mut round = Round::default();
        round.add_pass(kind, costs.next());
        match kind {
            PassKind::Fuel => check_answer_and_fuel(&mut round, &costs).unwrap(),
            _ => check_time(&mut round, &costs).unwrap(),
        }
        assert_eq!(costs.0.borrow().len(), 0);
        round.status()
    }

    #[test]
    fn only_an_engine_that_is_dearer_on_every_whole_fresh_input_loses_its_rank() {
        assert_eq!(status(PassKind::Fuel, &[100, 110]), Status::Ok);
        // It is slow to start.
        assert_eq!(status(PassKind::Fuel, &[100, 900, 110]), Status::Ok);
        // One seed is harder than the others.
        assert_eq!(status(PassKind::Fuel, &[100, 900, 900, 110]), Status::Ok);
        assert_eq!(status(PassKind::Fuel, &[100, 160, 400, 400, 400]), Status::Unverified);
    }

    #[test]
    fn a_machine_that_becomes_busy_raises_no_alarm() {
        assert_eq!(status(PassKind::FlatOut, &[100, 120]), Status::Ok);
        assert_eq!(status(PassKind::FlatOut, &[100, 500, 500, 500]), Status::Ok);
        assert_eq!(status(PassKind::FlatOut, &[1, 20]), Status::Ok);
        assert_eq!(status(PassKind::FlatOut, &[100, 500, 90, 500, 110, 500]), Status::Unverified);
    }
}
