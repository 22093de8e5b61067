//! What one pass measured. Result sets store these types as they are, so a field is never
//! renamed or given a new meaning, and a new one has a default.

use serde::{Deserialize, Serialize};

/// One measurement of a cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Of the sandbox's randomness.
    pub seed: u64,
    pub events: u64,
    pub batches: u64,
    pub input_bytes: u64,
    pub largest_event_bytes: u64,
    pub results: u64,
    pub results_by_query: Vec<u64>,
    /// Inside `open` and the `add-query` calls before the first batch.
    pub setup_ns: u64,
    /// Inside all later calls, less the host's time inside `emit`.
    pub engine_ns: u64,
    /// The part of `engine_ns` that was spent on a processor.
    pub cpu_ns: u64,
    pub memory_peak_bytes: u64,
    /// Burnt in the calls that `engine_ns` covers.
    pub fuel: Option<u64>,
    /// As the engine reports them at the end.
    pub counters: Vec<(String, u64)>,
    pub trace: Vec<Sample>,
    pub information: Option<Information>,
    pub paced: Option<Paced>,
}

/// The totals so far, between two batches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub events: u64,
    pub results: u64,
    pub engine_ns: u64,
    pub cpu_ns: u64,
    pub memory_bytes: u64,
    /// As the engine reports it.
    pub heap: Option<Heap>,
}

/// How much of the answer was out at the points where the watermark advanced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Information {
    pub points: u64,
    /// The evenly spread points that were looked at: all of them, unless there are very many.
    pub sampled_points: u64,
    pub overall: Promptness,
    pub by_query: Vec<Promptness>,
}

/// The mean over the points of `ln((k + 1) / (n + 1))`, where `k` of `n` results are out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Promptness {
    pub engine: f64,
    /// For an engine that emits each result as soon as it is decidable.
    pub ideal: f64,
}

/// What only a paced run has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Paced {
    /// From when the first event was due to when the last was.
    pub duration_ns: u64,
    /// How many batches made a result decidable, counted up to 10,000. Percentiles rest on this.
    pub support: u64,
    pub support_by_query: Vec<u64>,
    /// What a person did to the run while watching it.
    pub steering: Vec<Command>,
    /// An HdrHistogram interval log. A result set keeps it in a file of its own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub histograms: String,
}

/// What a person who watches a paced run may tell it to do.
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heap {
    pub live_bytes: u64,
    pub used_bytes: u64,
}

impl Run {
    pub fn is_steered(&self) -> bool {
        self.paced.as_ref().is_some_and(|paced| !paced.steering.is_empty())
    }
}
