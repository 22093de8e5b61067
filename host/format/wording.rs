use serde::{Deserialize, Serialize};

/// A query in an engine's own language. The text is printable, and may have been cut short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    /// The query's id.
    pub query: u32,
    pub text: String,
    /// True for text that the workload gives, and false for text that an adapter generated.
    pub is_own: bool,
    /// Its results have no time, trigger or target. So only their values are checked, and they
    /// have no latency.
    pub is_values_only: bool,
}
