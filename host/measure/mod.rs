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
mod log_check;
mod log_reader;
mod message;
mod monitor;
mod oracle_passes;
mod paced;
mod passes;
mod roster;
mod run;
mod sampling;
mod schedule;
#[cfg(test)]
pub(crate) mod simulation;
mod steering;
mod task;
mod verify;
mod watchdog;
mod worker;

pub use difference::{Difference, ResultLine};
pub use harness::{Finding, Harness};
pub use input::{Cut, Input, parse_batch_size};
pub use latency::{Latency, QUERIES_WITH_DETAIL, Recent};
pub use log_check::LogCheck;
pub use log_reader::Part;
pub use monitor::{Command, Monitor, Snapshot};
pub use passes::Mode;
pub use run::{Paced, Promptness, Run, Sample};
pub use sampling::Sampling;
pub use schedule::Pacing;
pub use task::Loaded;
pub use verify::{Fault, Verifier};
pub use watchdog::Limits;
pub(crate) use worker::{WORKER_ARGUMENT, serve};

#[cfg(feature = "internals")]
pub use clock::thread_cpu_ns;
