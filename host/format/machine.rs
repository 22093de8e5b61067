use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::printable;

/// What a timing depends on. It names no host and no user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub processor: String,
    pub architecture: String,
    pub cores: usize,
    pub memory_bytes: u64,
    pub system: String,
    pub kernel: String,
}

impl Machine {
    /// Whether timings on the two can be set side by side.
    pub fn is_like(&self, other: &Machine) -> bool {
        (&self.processor, &self.architecture, self.cores)
            == (&other.processor, &other.architecture, other.cores)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Machine { processor, architecture, cores, system, .. } = self;
        let memory_gib = self.memory_bytes as f64 / f64::from(1 << 30);
        let line =
            format!("{processor} ({architecture}), {cores} cores, {memory_gib:.0} GiB, {system}");
        f.write_str(&printable(&line))
    }
}
