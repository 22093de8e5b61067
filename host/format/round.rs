use serde::{Deserialize, Serialize};

use super::machine::Machine;
use super::pass::{Outcome, Pass, PassKind};
use super::run::Run;
use super::status::{Fault, Status};

/// Places in the manifest's lists, and the round's number from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RoundId {
    pub scenario: usize,
    pub engine: usize,
    pub round: u32,
}

/// One engine's turn in one round of a scenario: the unit that is stored, resumed and merged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    #[serde(flatten)]
    pub id: RoundId,
    /// Its place in the round's shuffled order.
    pub turn: usize,
    pub machine: Machine,
    /// The cores that other processes used during its timed runs, if those were long enough to tell.
    pub other_load_cores: Option<f64>,
    /// Of the oracle's answer for the whole scenario.
    pub answer_sha256: Option<String>,
    /// The ids of the queries that have no results in it. Only the first round lists them.
    pub silent_queries: Option<Vec<usize>>,
    /// In the order made.
    pub passes: Vec<Pass>,
}

impl Round {
    pub fn add_pass(&mut self, kind: PassKind, outcome: Outcome) {
        self.passes.push(Pass { kind, outcome });
    }

    pub fn flat_out(&self) -> Option<&Run> {
        self.run(PassKind::FlatOut)
    }

    pub fn paced(&self) -> Option<&Run> {
        self.run(PassKind::Paced)
    }

    pub fn fuel(&self) -> Option<&Run> {
        self.run(PassKind::Fuel)
    }

    pub fn recovery(&self) -> Option<&Run> {
        self.run(PassKind::Recovery)
    }

    pub fn paced_recovery(&self) -> Option<&Run> {
        self.run(PassKind::PacedRecovery)
    }

    fn run(&self, kind: PassKind) -> Option<&Run> {
        self.passes.iter().find(|pass| pass.kind == kind)?.outcome.run()
    }

    pub fn run_mut(&mut self, kind: PassKind) -> Option<&mut Run> {
        self.passes.iter_mut().find(|pass| pass.kind == kind)?.outcome.run_mut()
    }

    pub fn paced_mut(&mut self) -> Option<&mut Run> {
        self.run_mut(PassKind::Paced)
    }

    /// The worst that counts against the engine.
    pub fn fault(&self) -> Option<&Fault> {
        self.passes.iter().filter_map(Pass::fault).max_by_key(|fault| fault.failure.status)
    }

    /// Present if fuel could not be counted in time. The round's timings are still good.
    pub fn fuel_timeout(&self) -> Option<&Fault> {
        self.passes.iter().find(|pass| pass.is_fuel_timeout())?.outcome.fault()
    }

    pub fn status(&self) -> Status {
        self.fault().map_or(Status::Ok, |fault| fault.failure.status)
    }

    /// Whether further runs of the cell would tell nothing more.
    pub fn ends_cell(&self) -> bool {
        !matches!(self.status(), Status::Ok | Status::Unverified)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Failure;

    fn after_good_timings(kind: PassKind, status: Status) -> Round {
        let mut round = Round::default();
        round.add_pass(PassKind::FlatOut, Outcome::Ok(Run::default()));
        round.add_pass(kind, Outcome::Failed(Failure::new(status, "why").into()));
        serde_json::from_str(&serde_json::to_string(&round).unwrap()).unwrap()
    }

    #[test]
    fn only_a_timeout_in_the_fuel_pass_is_excused() {
        let excused = after_good_timings(PassKind::Fuel, Status::Timeout);
        assert_eq!(excused.status(), Status::Ok);
        assert!(excused.flat_out().is_some() && excused.fuel_timeout().is_some());
        assert_eq!(after_good_timings(PassKind::Fuel, Status::Wrong).status(), Status::Wrong);
        assert_eq!(after_good_timings(PassKind::Paced, Status::Timeout).status(), Status::Timeout);
    }
}
