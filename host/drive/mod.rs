//! The timed loop: it gives an engine its input, on a schedule or flat out, and keeps its clock.
//!
//! All of this runs in a worker process. [`run_flat_out`] and [`run_paced`] make the timed passes,
//! each with a [`Driver`] on a [`Bench`], and a [`Method`] says how the engine is timed.

mod bench;
mod clock;
mod disguise;
mod driver;
mod feed;
mod flat_out;
mod frontier;
mod held_input;
mod histograms;
mod inbox;
mod information;
mod latency;
mod levelling;
mod method;
mod outbox;
mod paced;
mod pinning;
mod reader;
mod recovery;
mod rewind;
mod roster;
mod schedule;
#[cfg(test)]
pub(crate) mod simulation;
mod snapshot;
mod spread;
mod steering;
mod warm_up;
mod watch;

pub use snapshot::{Recent, Snapshot};

pub(crate) use bench::Bench;
pub(crate) use clock::SystemClock;
pub(crate) use driver::{Driver, Finished};
pub(crate) use feed::Feed;
pub(crate) use flat_out::run_flat_out;
pub(crate) use inbox::{Inbox, Stamp};
pub(crate) use method::method_for;
pub(crate) use paced::run_paced;
pub(crate) use reader::ResultReader;
pub(crate) use recovery::{across_crashes, run_recovery};
pub(crate) use snapshot::Viewer;
pub(crate) use spread::Team;
pub(crate) use watch::{Call, OpenCall, Watch};
