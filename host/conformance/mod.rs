//! Tests an engine against the oracle on small workloads: probes of each feature, fixed cases, and
//! random ones within what the probes showed it to accept.

mod abilities;
mod case;
mod catalog;
mod dice;
mod discovery;
mod examine;
mod feature;
mod probe;
mod random;
mod recovery;
mod report;
mod shrink;
#[cfg(test)]
mod tests;

pub use abilities::Abilities;
pub use case::Case;
pub use examine::Examiner;
pub use report::{Counterexample, Counts, Report};
