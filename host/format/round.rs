use serde::{Deserialize, Serialize};

use super::machine::Machine;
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
    pub flat_out: Option<Run>,
    pub paced: Option<Run>,
    pub fuel: Option<Run>,
    pub fresh_check: Option<FreshCheck>,
    pub fault: Option<Fault>,
}

/// A check on a short cut that no engine can have seen before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FreshCheck {
    pub seed: u32,
    pub arrivals: u64,
}

impl Round {
    pub fn status(&self) -> Status {
        self.fault.as_ref().map_or(Status::Ok, |fault| fault.failure.status)
    }

    /// Whether further runs of the cell would tell nothing more.
    pub fn ends_cell(&self) -> bool {
        !matches!(self.status(), Status::Ok | Status::Unverified)
    }
}
