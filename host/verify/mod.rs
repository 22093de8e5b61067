//! Deciding whether an answer is the oracle's: digests, differences and logs.

mod differ;
mod digest;
mod log_check;
mod log_reader;
mod matching;
mod oracle_passes;
mod overflow;
mod result_line;
mod rounding;
mod sampling;
mod transcript;

pub use differ::difference_between;
pub use digest::Answer;
pub use log_check::LogCheck;
pub use log_reader::Part;
pub use sampling::Sampling;

pub(crate) use oracle_passes::{Comparison, OraclePass, wrong_by_digest};
pub(crate) use transcript::{GivenPass, Spool, Transcript};
