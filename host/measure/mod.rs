//! Driving an engine through an input: pacing it, timing it, and checking what it emits.
//!
//! A [`Harness`] starts a worker process for each task; the rest of this module runs in there.

mod clock;
mod differ;
mod difference;
mod digest;
mod driver;
mod frontier;
mod harness;
mod inbox;
mod information;
mod input;
mod latency;
mod oracle_passes;
mod paced;
mod passes;
mod result_log;
mod roster;
mod run;
mod schedule;
#[cfg(test)]
pub(crate) mod simulation;
mod steering;
mod task;
mod verify;
mod watchdog;
mod worker;

pub use difference::{Difference, ResultLine};
pub use digest::Answer;
pub use harness::{Finding, Harness, Progress};
pub use input::{Cut, Input, parse_batch_size};
pub use latency::{Latency, QUERIES_WITH_DETAIL, Recent};
pub use passes::Mode;
pub use result_log::{LogCheck, Part, Sampling};
pub use run::{Information, Paced, Promptness, Run, Sample};
pub use schedule::Pacing;
pub use steering::{Command, Monitor, Snapshot};
pub use task::Loaded;
pub use verify::{Fault, Verifier};
pub use watchdog::Limits;
pub(crate) use worker::{WORKER_ARGUMENT, serve};
