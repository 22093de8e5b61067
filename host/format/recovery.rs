//! Passes in which an engine is killed and recovers: what is planned, and what is measured.

use serde::{Deserialize, Serialize};

pub const MOST_CRASHES: u32 = 1000;
/// The name under which a scenario's checkpoint interval stands among its params.
pub const CHECKPOINT_PARAM: &str = "checkpoint_every";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crashes {
    pub count: u32,
    /// A checkpoint follows each batch that reaches a multiple of so many events.
    pub checkpoint_events: u64,
}

/// How an engine keeps its state safe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Checkpointing {
    /// It does not, and recovers by replay from the start.
    #[default]
    None,
    /// It gives the host its state, and a new instance takes that up.
    Snapshots,
    /// A program keeps checkpoints in a folder, and restarts its own task from them.
    Own,
}

/// What only a pass with crashes has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recovery {
    pub checkpoints: u64,
    /// In all checkpoints together. It is part of the run's `engine_ns`, and recoveries are not.
    pub pause_ns: u64,
    /// The mean size of a checkpoint.
    pub checkpoint_bytes: Option<u64>,
    pub crashes: Vec<Crash>,
    /// In a paced pass, times of the schedule, each with the longest response time of the results
    /// that became decidable from then to the next.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub responses_ns: Vec<(u64, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crash {
    /// How many had been delivered.
    pub events: u64,
    pub replayed_events: u64,
    /// From the crash until the engine had worked through those events again.
    pub recovery_ns: u64,
    /// In a paced pass, when the batch before it was due.
    pub due_ns: Option<u64>,
}

impl Crashes {
    /// With a checkpoint after each tenth of the input.
    pub fn usual(count: u32, events: u64) -> Crashes {
        Crashes { count, checkpoint_events: events.div_ceil(10).max(1) }
    }

    /// Whether a run could have planned this.
    pub fn is_valid(self) -> bool {
        (1..=MOST_CRASHES).contains(&self.count) && self.checkpoint_events > 0
    }
}

impl Checkpointing {
    pub fn is_none(&self) -> bool {
        *self == Checkpointing::None
    }
}
