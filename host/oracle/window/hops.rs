//! The windows that lie at fixed times. Window `k` is `[k * every_ns, k * every_ns + length_ns)`.

use crate::oracle::deadlines::last_instant_ns;

#[derive(Clone, Copy)]
pub struct Hops {
    pub length_ns: i64,
    pub every_ns: i64,
}

impl Hops {
    /// The first and the last window that hold this time, unless it is in a gap.
    pub fn holding(self, time_ns: i64) -> Option<(i64, i64)> {
        let first = time_ns.saturating_sub(self.length_ns).div_euclid(self.every_ns) + 1;
        let last = time_ns.div_euclid(self.every_ns);
        (first <= last).then_some((first, last))
    }

    pub fn start_ns(self, window: i64) -> i64 {
        window.saturating_mul(self.every_ns)
    }

    pub fn last_ns(self, window: i64) -> i64 {
        last_instant_ns(self.start_ns(window), self.length_ns)
    }
}
