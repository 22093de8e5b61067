/// The trigger, in a table, of a result that the clock completed.
pub const NO_TRIGGER: u64 = u64::MAX;

/// All of a result but its query and its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Stamp {
    pub time_ns: i64,
    /// None when the clock completed the result.
    pub trigger: Option<u64>,
    pub target: u64,
}

impl Stamp {
    /// The stamp of a result that the clock completes, for a span that ends at `end_ns`.
    #[inline]
    pub fn closing(end_ns: i64, target: u64) -> Stamp {
        Stamp { time_ns: end_ns - 1, trigger: None, target }
    }
}
