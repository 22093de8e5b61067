use serde::{Deserialize, Serialize};

/// When a paced run sends its batches: a workload's `[pace]` table. Pacing never changes an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// None leaves the choice to the harness.
    pub tempo: Option<Tempo>,
    pub due: Due,
    /// Events in a batch of the paced run, where that differs from the flat-out run.
    pub batch_size: Option<usize>,
    /// The paced run takes only the events that are due within this time.
    pub duration_ns: Option<u64>,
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
