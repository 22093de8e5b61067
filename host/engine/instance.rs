//! A running engine, as the measuring loop sees it.

use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use super::contract::{Accepted, Dialect, Lowered, SelfReport};
use crate::format::{Checkpointing, Description, Failure, Status};
use crate::model::Stream;
use crate::query::Query;

const MOST_EMIT_BYTES: usize = 16 << 20;

/// One instance of an engine, with the calls of the contract.
///
/// An error that is the engine's doing is a [`Failure`].
pub trait Instance {
    fn describe(&mut self) -> Result<Description>;
    /// The inner error is the engine's refusal of an option.
    fn open(
        &mut self,
        streams: &[Stream],
        options: &[(String, String)],
    ) -> Result<Result<(), String>>;
    /// States a query in the engine's version of the contract, or gives the reason for declining
    /// it. This is the host's work, so it is apart from the call that is timed.
    fn lower(&self, id: u32, query: &Query, earliest_ns: i64) -> Result<Lowered, String> {
        Dialect::default().lower(id, query, earliest_ns)
    }
    /// The inner error is the engine's reason for declining.
    fn add_query(&mut self, query: &Lowered) -> Result<Result<Accepted, String>>;
    /// Follows the first queries. Only a program has such a call.
    fn start(&mut self) -> Result<()> {
        Ok(())
    }
    fn remove_query(&mut self, id: u32) -> Result<()>;
    fn push(&mut self, batch: &[u8]) -> Result<()>;
    fn finish(&mut self) -> Result<()>;
    fn statistics(&mut self) -> Result<SelfReport>;
    /// The most that the host has seen it hold.
    fn memory_bytes(&self) -> u64;
    /// Fuel burnt so far, where that is counted.
    fn fuel(&self) -> Option<u64> {
        None
    }
    /// Its processor time so far, where it runs on threads of its own.
    fn own_cpu_ns(&self) -> Option<u64> {
        None
    }

    /// Which of the calls below it has.
    fn checkpointing(&self) -> Checkpointing {
        Checkpointing::None
    }
    /// Comes before `open`, in a pass with crashes.
    fn offer_state_folder(&mut self) -> Result<()> {
        Ok(())
    }
    fn snapshot(&mut self) -> Result<Vec<u8>> {
        bail!("the engine has no snapshots")
    }
    /// The inner error is the engine's reason for refusing.
    fn restore(&mut self, _state: &[u8]) -> Result<Result<(), String>> {
        bail!("the engine has no snapshots")
    }
    /// Has it take a checkpoint of its own. Gives the size of its newest complete one, if it has any.
    fn checkpoint(&mut self, _number: u64) -> Result<Option<u64>> {
        bail!("the engine has no checkpoints of its own")
    }
    /// Has its task fail and restart. Gives the number of the checkpoint that it has restored.
    fn fail(&mut self) -> Result<u64> {
        bail!("the engine has no checkpoints of its own")
    }
    /// A program's results after its reply to `snapshot`, `checkpoint` or `fail` wait for this, so
    /// that the caller can tell them from those before.
    fn release_output(&mut self) {}
    /// Nothing more is emitted once this returns, and no other call may follow.
    fn kill(&mut self) {}
}

/// Where an instance's `emit` calls go.
pub trait Outlet: Send {
    fn emit(&mut self, results: &[u8]) -> Result<(), Failure>;
}

pub type SharedOutlet = Arc<Mutex<dyn Outlet>>;

pub(super) fn check_emit_size(bytes: usize) -> Result<(), Failure> {
    if bytes <= MOST_EMIT_BYTES {
        return Ok(());
    }
    Err(Failure::new(
        Status::Wrong,
        format!("emitted {bytes} bytes in one call; the limit is 16 MiB"),
    ))
}
