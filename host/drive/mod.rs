//! The timed loop: it gives an engine its input, on a schedule or flat out, and keeps its clock.
//!
//! All of this runs in a worker process.

mod clock;
mod driver;
mod frontier;
mod inbox;
mod information;
mod input;
mod latency;
mod paced;
mod roster;
mod schedule;
#[cfg(test)]
pub(crate) mod simulation;
mod snapshot;
mod steering;
mod watch;

pub use input::{Input, parse_batch_size};
pub use snapshot::{Recent, Snapshot};

pub(crate) use clock::SystemClock;
pub(crate) use driver::{Bench, Driver};
pub(crate) use frontier::Frontier;
pub(crate) use inbox::{Inbox, Reader, Stamp};
pub(crate) use information::History;
pub(crate) use input::{Feed, Parcel};
pub(crate) use paced::run_paced;
pub(crate) use watch::{Call, Watch};

#[cfg(feature = "internals")]
pub use clock::thread_cpu_ns;
