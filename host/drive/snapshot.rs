//! What a person who watches a paced run is shown.

use serde::{Deserialize, Serialize};

use crate::format::Heap;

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
