//! One trip of an engine through an input, and how it ended.

use serde::{Deserialize, Serialize};

use super::run::Run;
use super::status::{Fault, Status};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub kind: PassKind,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PassKind {
    /// The engine was started without any input. This is stored only if it failed.
    Load,
    FlatOut,
    Paced,
    Fuel,
    /// Flat out, with checkpoints and crashes.
    Recovery,
    PacedRecovery,
    FreshSeed(FreshCheck),
    /// Format 1 did not say in which pass an engine failed.
    Unrecorded,
}

/// Names an input that no engine can have seen before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FreshCheck {
    pub seed: u32,
    pub arrivals: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredOutcome", into = "StoredOutcome")]
pub enum Outcome {
    Ok(Run),
    /// The answer was right, and no figures were kept.
    Checked,
    /// The figures are shown, but not ranked.
    Unverified(Run, Fault),
    /// The figures of a wrong engine are not given out at all.
    Failed(Fault),
}

#[derive(Serialize, Deserialize)]
struct StoredOutcome {
    run: Option<Run>,
    fault: Option<Fault>,
}

impl Pass {
    /// The pass's fault, if it counts against the engine.
    ///
    /// Counting fuel slows an engine several times over, so a timeout there does not.
    pub fn fault(&self) -> Option<&Fault> {
        if self.is_fuel_timeout() { None } else { self.outcome.fault() }
    }

    pub fn is_fuel_timeout(&self) -> bool {
        self.kind == PassKind::Fuel && self.outcome.status() == Status::Timeout
    }
}

impl Outcome {
    /// The run is dropped if there is any fault but `unverified`.
    pub fn new(run: Option<Run>, fault: Option<Fault>) -> Outcome {
        match (run, fault) {
            (Some(run), None) => Outcome::Ok(run),
            (None, None) => Outcome::Checked,
            (Some(run), Some(fault)) if fault.failure.status == Status::Unverified => {
                Outcome::Unverified(run, fault)
            }
            (_, Some(fault)) => Outcome::Failed(fault),
        }
    }

    pub fn into_parts(self) -> (Option<Run>, Option<Fault>) {
        match self {
            Outcome::Ok(run) => (Some(run), None),
            Outcome::Checked => (None, None),
            Outcome::Unverified(run, fault) => (Some(run), Some(fault)),
            Outcome::Failed(fault) => (None, Some(fault)),
        }
    }

    pub fn run(&self) -> Option<&Run> {
        match self {
            Outcome::Ok(run) | Outcome::Unverified(run, _) => Some(run),
            Outcome::Checked | Outcome::Failed(_) => None,
        }
    }

    pub fn run_mut(&mut self) -> Option<&mut Run> {
        match self {
            Outcome::Ok(run) | Outcome::Unverified(run, _) => Some(run),
            Outcome::Checked | Outcome::Failed(_) => None,
        }
    }

    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Outcome::Unverified(_, fault) | Outcome::Failed(fault) => Some(fault),
            Outcome::Ok(_) | Outcome::Checked => None,
        }
    }

    pub fn fault_mut(&mut self) -> Option<&mut Fault> {
        match self {
            Outcome::Unverified(_, fault) | Outcome::Failed(fault) => Some(fault),
            Outcome::Ok(_) | Outcome::Checked => None,
        }
    }

    pub fn status(&self) -> Status {
        self.fault().map_or(Status::Ok, |fault| fault.failure.status)
    }
}

impl From<StoredOutcome> for Outcome {
    fn from(stored: StoredOutcome) -> Outcome {
        Outcome::new(stored.run, stored.fault)
    }
}

impl From<Outcome> for StoredOutcome {
    fn from(outcome: Outcome) -> StoredOutcome {
        let (run, fault) = outcome.into_parts();
        StoredOutcome { run, fault }
    }
}
