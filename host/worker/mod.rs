//! The process boundary. A [`Harness`] starts a worker process for each task, and reads its reply.

mod harness;
mod message;
mod monitor;
mod passes;
mod prefix;
mod process;
mod serve;
mod session;
mod site;
mod task;
mod verifier;
mod watchdog;

pub use harness::{Finding, Harness};
pub use monitor::Monitor;
pub use passes::Mode;
pub use process::ended_workers_cpu;
pub use session::Session;
pub use verifier::Verifier;

pub(crate) use serve::{WORKER_ARGUMENT, serve};
