use super::Value;

/// One result of a query. Results sort by time first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(not(feature = "internals"), non_exhaustive)]
pub struct QueryResult {
    pub time_ns: i64,
    /// The query's place in the order declared.
    pub query: u32,
    /// The event that completed it, or none where the clock did.
    pub trigger: Option<u64>,
    pub target: u64,
    pub values: Vec<Value>,
}

/// Whether two floats count as the same answer: they differ by at most 1e-9 of the larger, or of 1.
pub fn floats_agree(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1.0)
}
