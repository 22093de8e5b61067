//! What the user asks of a capacity search.

use super::pace_choice::PaceChoice;
use crate::analysis::Objective;
use crate::engine::Engine;
use crate::format::{Settings, Vary};
use crate::workload::Definition;

pub struct CapacityRequest {
    pub definition: Definition,
    pub engine: Engine,
    pub vary: Vary,
    pub objective: Objective,
    /// Of a probe's runs, only the paced ones are made.
    pub settings: Settings,
    /// Its duration is that of one run at about the limit.
    pub pace: PaceChoice,
    /// The least number of batches in a run.
    pub least_batches: u64,
    /// The param that sets the number of queries. Without it, the workload's first ones are taken.
    pub queries_param: String,
    /// The highest load to try.
    pub most_load: Option<u64>,
    pub most_stored_bytes: u64,
}
