//! What a person who watches a paced run is shown, and may command.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::latency::Recent;
use crate::engine::Heap;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Pause,
    Resume,
    /// Ends the input here.
    Stop,
    /// Multiplies the workload's own rate, whatever the factor was before.
    Rate(f64),
    NextPhase,
}

/// The state of a watched run, and what it did since the last snapshot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub events: u64,
    pub all_events: u64,
    pub phase: Option<String>,
    pub rate_factor: f64,
    pub is_paused: bool,
    pub is_steered: bool,
    pub memory_bytes: u64,
    pub heap: Option<Heap>,
    pub span_ns: u64,
    pub new_events: u64,
    pub overall: Recent,
    pub by_query: Vec<(String, Recent)>,
}

/// Watches the workers of a [`super::Harness`].
pub trait Monitor: Send + Sync {
    /// Called about ten times a second. Only a paced run gives snapshots, and obeys commands.
    ///
    /// # Errors
    /// To end the worker, and with it whatever the harness was doing.
    fn exchange(&self, snapshot: Option<Snapshot>) -> Result<Vec<Command>>;
}
