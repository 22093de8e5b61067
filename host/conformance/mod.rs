//! Tests an engine against the oracle on small workloads, some fixed and some random.

mod case;
mod examine;
mod feature;
mod random;
mod shrink;

pub use case::{Case, Prepared};
pub use examine::{Counterexample, Examiner, Outcome, Report, Results};
pub use feature::{FEATURES, Feature, Support, Tally};
