//! Deciding whether an answer is the oracle's: digests, differences and logs.

mod differ;
mod digest;
mod log_check;
mod log_reader;
mod oracle_passes;
mod result_line;
mod sampling;

pub use digest::Answer;
pub use log_check::LogCheck;
pub use log_reader::Part;
pub use sampling::Sampling;

pub(crate) use differ::Slice;
pub(crate) use oracle_passes::{Inspected, answer, inspect};
