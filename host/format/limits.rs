use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// For one call into an engine.
    pub call_ns: u64,
    /// For one whole pass of an engine or the oracle, besides the waits of a paced run.
    pub pass_ns: u64,
    /// For an engine's memories and tables together.
    pub memory_bytes: u64,
    /// For the oracle's state, as it estimates that.
    #[serde(default = "usual_oracle_bytes")]
    pub oracle_bytes: u64,
    /// A flat-out pass is repeated until the engine has had this long. Format 1 had no repeats.
    #[serde(default)]
    pub least_time_ns: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            call_ns: 30_000_000_000,
            pass_ns: 1_800_000_000_000,
            memory_bytes: 2 << 30,
            oracle_bytes: usual_oracle_bytes(),
            least_time_ns: 100_000_000,
        }
    }
}

fn usual_oracle_bytes() -> u64 {
    1 << 30
}
