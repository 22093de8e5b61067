//! When a paced run's events are due.

use serde::{Deserialize, Serialize};

/// A workload's pace with every choice made, for one input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pacing {
    pub tempo: Tempo,
    pub due: Due,
    pub batch_size: usize,
    /// The paced run takes the input's first so many events.
    pub events: u64,
    /// When the last of them is due.
    pub duration_ns: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tempo {
    /// One batch in each interval. Random intervals are exponential, with this mean.
    Interval { mean_ns: u64, random: bool },
    /// Events a second. A random rate is a Poisson process.
    Rate { per_second: f64, random: bool },
    /// The input's own arrival times, this many times faster.
    Replay { speed: f64 },
}

/// From when an event's latency counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Due {
    /// With its batch, which is due when its last event is.
    #[default]
    Batch,
    /// Singly, so that waiting for the batch to fill counts too.
    Event,
}
