//! What a person who watches a paced run is shown, and how they steer it.

use serde::{Deserialize, Serialize};

use crate::format::{Command, Heap};

/// The loop's side of a live display.
pub(crate) trait Viewer {
    /// The next command that has not been taken yet. This never waits.
    fn take_command(&self) -> Option<Command>;
    fn show(&self, snapshot: Snapshot);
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

/// The results since a live display last looked.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Recent {
    pub results: u64,
    pub total_response_ns: f64,
    pub most_response_ns: u64,
}

impl Recent {
    pub(super) fn add(&mut self, response_ns: u64, results: u64) {
        self.results += results;
        self.total_response_ns += response_ns as f64 * results as f64;
        self.most_response_ns = self.most_response_ns.max(response_ns);
    }
}
