//! A search for the highest load that meets an objective. Each probe is a scenario.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capacity {
    pub vary: Vary,
    pub objective: String,
    /// In the order made.
    pub probes: Vec<Probe>,
}

/// What the load is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Vary {
    Rate,
    Queries,
    /// A whole-number param of the workload.
    Param(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub scenario: usize,
    pub load: u64,
    pub mix: QueryMix,
    /// Why the load is too high, if it is.
    pub breach: Option<String>,
    /// Its runs were short, and only told the search where to look.
    #[serde(default)]
    pub is_trial: bool,
}

/// Queries by CEPBen's three kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryMix {
    pub filters: u64,
    pub transformations: u64,
    pub patterns: u64,
}

impl Capacity {
    /// The probe with the highest load that met the objective, trials aside.
    pub fn highest(&self) -> Option<&Probe> {
        let held = self.probes.iter().filter(|probe| probe.breach.is_none() && !probe.is_trial);
        held.max_by_key(|probe| probe.load)
    }
}
