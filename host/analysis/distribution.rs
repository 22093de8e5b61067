//! A distribution of latencies, and its percentiles.

/// Latencies in nanoseconds, with the number of batches that they rest on.
#[derive(Clone, Debug)]
pub struct Distribution {
    /// Distinct values with their counts, in rising order.
    bins: Vec<(i64, u64)>,
    count: u64,
    support: u64,
}

impl Distribution {
    /// None if there are no values. With no `support`, each value is a batch of its own.
    pub(super) fn new(mut bins: Vec<(i64, u64)>, support: Option<u64>) -> Option<Distribution> {
        bins.sort_unstable();
        bins.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            if is_same {
                kept.1 = kept.1.saturating_add(later.1);
            }
            is_same
        });
        bins.shrink_to_fit();
        let count = bins.iter().fold(0, |sum: u64, (_, count)| sum.saturating_add(*count));
        (count > 0).then_some(Distribution { bins, count, support: support.unwrap_or(count) })
    }

    /// Several runs as one.
    pub fn pooled<'a>(parts: impl IntoIterator<Item = &'a Distribution>) -> Option<Distribution> {
        let (mut bins, mut support) = (Vec::new(), 0_u64);
        for part in parts {
            bins.extend(&part.bins);
            support = support.saturating_add(part.support);
        }
        Distribution::new(bins, Some(support))
    }

    /// With each value raised by under 1%, into far fewer bins. That is fine enough for a chart,
    /// and an objective that it meets is met.
    pub(super) fn coarse(&self) -> Option<Distribution> {
        const KEPT_BITS: u32 = 8;
        let raise = |ns: i64| {
            let bits = i64::BITS - ns.max(0).leading_zeros();
            ns | ((1 << bits.saturating_sub(KEPT_BITS)) - 1)
        };
        let bins = self.bins.iter().map(|&(ns, count)| (raise(ns), count));
        Distribution::new(bins.collect(), Some(self.support))
    }

    /// Distinct values with their counts, in rising order.
    pub fn bins(&self) -> &[(i64, u64)] {
        &self.bins
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// None unless a whole batch's share lies beyond the quantile: 0.99 needs 100 batches. The
    /// results of one batch rise and fall together, so their number says little.
    pub fn quantile(&self, quantile: f64) -> Option<f64> {
        const ROUNDING: f64 = 1e-9;
        if self.support as f64 * (1.0 - quantile) < 1.0 - ROUNDING {
            return None;
        }
        let rank = quantile * self.count as f64 - ROUNDING;
        let mut seen = 0.0;
        for &(ns, count) in &self.bins {
            seen += count as f64;
            if seen >= rank {
                return Some(ns as f64);
            }
        }
        None
    }

    pub fn max(&self) -> f64 {
        self.bins.last().map_or(0.0, |(ns, _)| *ns as f64)
    }

    pub fn mean(&self) -> f64 {
        self.mean_of(|ns| ns)
    }

    /// The mean of a function of the latency.
    pub fn mean_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        let weighted = self.bins.iter().map(|&(ns, count)| function(ns as f64) * count as f64);
        weighted.sum::<f64>() / self.count as f64
    }
}
