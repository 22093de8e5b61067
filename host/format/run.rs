//! What one pass measured.

use super::recovery::Recovery;
use super::spread::Spread;
use super::wording::Wording;

use serde::{Deserialize, Serialize};

/// One measurement of a cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Of the sandbox's randomness.
    pub seed: u64,
    pub timing: Timing,
    /// How many times the pass was made, each on a new instance. The counts below are those of one
    /// pass, and the times are the means.
    pub repeats: u32,
    /// The engine's time in all the repeats together.
    pub measured_ns: u64,
    /// Whether repeating was given up before the least time, because it would take too long.
    pub is_short: bool,
    pub events: u64,
    pub batches: u64,
    pub input_bytes: u64,
    pub largest_event_bytes: u64,
    pub results: u64,
    pub results_by_query: Vec<u64>,
    /// Inside `open` and the `add-query` calls before the first batch.
    pub setup_ns: u64,
    /// From the first batch to the return of `finish`, as `timing` says.
    pub engine_ns: u64,
    /// The engine's processor time over the same span.
    pub cpu_ns: u64,
    pub memory_peak_bytes: u64,
    /// Burnt in the calls that `engine_ns` covers.
    pub fuel: Option<u64>,
    /// As the engine reports them at the end.
    pub counters: Vec<(String, u64)>,
    /// Of the queries that the engine ran in a language of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wordings: Vec<Wording>,
    /// Present in a scenario with threads. The counts above are then of all instances together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
    pub trace: Vec<Sample>,
    pub information: Option<Information>,
    pub paced: Option<Paced>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recovery: Option<Recovery>,
}

/// How a run's time and memory were taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// A component: the time inside its calls, less the host's inside `emit`, and its exact memory.
    #[default]
    InCalls,
    /// A program: the wall clock, the processor time of all its processes, and samples of their
    /// memory. Or a component on threads: the wall clock, and the processor time of those threads.
    WallClock,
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
    /// The time over which all the events arrive, the first ones too. It is 0 if all are due at once.
    pub offered_ns: f64,
    /// For how long the engine had work. This exceeds `offered_ns` if it fell behind.
    pub busy_ns: u64,
    /// How far behind the schedule the engine was at the last batch.
    pub backlog_ns: u64,
    /// For how long the schedule was paused because the machine stalled while the engine was idle.
    pub stalled_ns: u64,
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
    /// The events a second that a paced run offered.
    pub fn paced_rate(&self) -> Option<f64> {
        let paced = self.paced.as_ref().filter(|paced| paced.offered_ns > 0.0)?;
        Some(self.events as f64 * 1e9 / paced.offered_ns)
    }

    /// The share of a paced run's schedule for which the engine was busy.
    pub fn paced_utilization(&self) -> Option<f64> {
        let paced = self.paced.as_ref().filter(|paced| paced.offered_ns > 0.0)?;
        Some(paced.busy_ns as f64 / paced.offered_ns)
    }

    pub fn is_steered(&self) -> bool {
        self.paced.as_ref().is_some_and(|paced| !paced.steering.is_empty())
    }
}
