use super::digest::Fingerprint;
use crate::model::QueryResult;

/// A share of all results, chosen by their hash: every engine and the oracle log the same ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling(pub f64);

impl Sampling {
    pub const WHOLE: Sampling = Sampling(1.0);

    pub fn takes(self, result: &QueryResult) -> bool {
        self == Sampling::WHOLE
            || (Fingerprint::of_result(result).shape as f64) < self.0 * u64::MAX as f64
    }
}
