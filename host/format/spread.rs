//! How a run was spread over threads.

use serde::{Deserialize, Serialize};

/// The name under which a scenario's threads stand among its swept params.
pub const THREADS_PARAM: &str = "threads";
/// Each instance holds two files open, and the usual limit is 1,024.
pub const MOST_THREADS: u32 = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub threads: u32,
    /// How the host split the work and why, in words that follow "the workload". None for a program
    /// that spreads its work itself, which also has no `instances`.
    pub split: Option<String>,
    /// Fewer than the threads, if there are too few queries to go round.
    pub instances: Vec<InstanceLoad>,
}

/// What one instance did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstanceLoad {
    pub events: u64,
    pub queries: usize,
    pub results: u64,
    /// The processor time of a component's thread, or the wall time of a program's process.
    pub busy_ns: u64,
}

impl Spread {
    pub fn longest_busy_ns(&self) -> Option<u64> {
        self.instances.iter().map(|instance| instance.busy_ns).max()
    }

    /// The busiest instance's time over the mean of all threads, the idle ones too.
    pub fn skew(&self) -> Option<f64> {
        let all_ns: f64 = self.instances.iter().map(|instance| instance.busy_ns as f64).sum();
        Some(self.longest_busy_ns()? as f64 * f64::from(self.threads) / all_ns)
    }
}
