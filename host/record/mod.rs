//! Result sets on disk. docs/result-sets.md describes the format.

mod checksums;
mod claim;
mod layout;
mod store;
#[cfg(test)]
mod tests;

pub use claim::{Claim, holds_result_set};
pub use store::ResultSet;
