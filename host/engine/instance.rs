//! A running engine, as the measuring loop sees it.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::contract::{Accepted, Dialect, Lowered, SelfReport};
use crate::format::{Description, Failure, Status};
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
