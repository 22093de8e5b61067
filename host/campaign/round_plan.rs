//! What each engine does in one round, and how far the round has got.

use std::cell::Cell;

use crate::format::{Crashes, Manifest, Pacing};

#[derive(Clone, Copy)]
pub(super) struct RoundPlan {
    pub number: u32,
    pub is_flat_out: bool,
    pub is_last_flat_out: bool,
    pub pacing: Option<Pacing>,
    pub counts_fuel: bool,
    /// Only a round with a flat-out run has them.
    pub crashes: Option<Crashes>,
    events: u64,
    least_time_ns: u64,
}

impl RoundPlan {
    pub fn of(manifest: &Manifest, scenario: usize, number: u32) -> RoundPlan {
        let settings = &manifest.settings;
        let scenario = &manifest.scenarios[scenario];
        RoundPlan {
            number,
            is_flat_out: number < settings.runs,
            is_last_flat_out: number + 1 == settings.runs,
            pacing: scenario.pacing.filter(|_| number < settings.paced_runs),
            counts_fuel: number == 0 && settings.counts_fuel,
            crashes: scenario.crashes.filter(|_| number < settings.runs),
            events: scenario.survey.events,
            least_time_ns: settings.limits.least_time_ns,
        }
    }

    /// One paced pass with crashes is enough, since it is only drawn.
    pub fn pacing_with_crashes(self) -> Option<Pacing> {
        self.pacing.filter(|_| self.number == 0 && self.crashes.is_some())
    }

    /// Of one engine, without the checks on fresh seeds.
    pub fn passes(self) -> usize {
        usize::from(self.is_flat_out)
            + usize::from(self.pacing.is_some())
            + usize::from(self.counts_fuel)
            + usize::from(self.crashes.is_some())
            + usize::from(self.pacing_with_crashes().is_some())
    }

    /// Only the proportions matter, for the time remaining.
    pub fn guess_seconds(self) -> f64 {
        let pass = 0.02 + self.events as f64 / 1e6;
        let flat_out =
            if self.is_flat_out { pass.max(self.least_time_ns as f64 / 1e9) } else { 0.0 };
        // The first round also has the oracle's pass and the slower one for fuel.
        let only_first = if self.number == 0 { 3.0 * pass } else { 0.0 };
        let paced = self.pacing.map_or(0.0, |pacing| pass + pacing.duration_ns as f64 / 1e9);
        let recovery = if self.crashes.is_some() { 2.0 * pass } else { 0.0 };
        let paced_recovery = if self.pacing_with_crashes().is_some() { paced } else { 0.0 };
        flat_out + only_first + paced + recovery + paced_recovery
    }
}

/// Turns the progress of a pass into that of its round.
pub(super) struct RoundProgress<'a> {
    /// Is given what is going on, and the share of the round that is done.
    tell: &'a dyn Fn(&str, f64),
    passes: usize,
    passes_done: Cell<usize>,
}

impl<'a> RoundProgress<'a> {
    pub fn new(passes: usize, tell: &'a dyn Fn(&str, f64)) -> RoundProgress<'a> {
        RoundProgress { tell, passes, passes_done: Cell::new(0) }
    }

    pub fn show(&self, what: &str, share_of_pass: f64) {
        let done = self.passes_done.get() as f64 + share_of_pass;
        (self.tell)(what, (done / self.passes.max(1) as f64).min(1.0));
    }

    pub fn end_pass(&self) {
        self.passes_done.set(self.passes_done.get() + 1);
    }
}
