//! Tests an engine against the oracle on small workloads, some fixed and some random.

mod case;
mod examine;
mod feature;
mod random;
mod shrink;

pub use case::Case;
pub use examine::{Counterexample, Examiner, Outcome, Report};
#[cfg(feature = "internals")]
pub use {
    case::Prepared,
    feature::{FEATURES, Feature, Support},
};
