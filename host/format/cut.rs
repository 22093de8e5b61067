use serde::{Deserialize, Serialize};

/// The part of a workload that is used. The default is all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cut {
    /// The workload was truncated to this many arrivals before it was surveyed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrivals: Option<u64>,
    /// Only the batches that start within this many events are sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<u64>,
    /// Only the first so many queries are added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queries: Option<usize>,
    /// Only the query with this id is added, with those that it reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_query: Option<usize>,
    /// The events were played over again until there were this many, before they were surveyed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeated_to: Option<u64>,
}
