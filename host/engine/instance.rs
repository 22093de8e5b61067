//! A running engine, as the measuring loop sees it.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::wit;
use crate::format::{Description, Failure, Heap, OptionHelp, Status};
use crate::text::excerpt;

const MOST_EMIT_BYTES: usize = 16 << 20;
/// Of an engine's options, and of its counters.
const MOST_LISTED: usize = 64;

/// One instance of an engine, with the calls of the contract.
///
/// An error that is the engine's doing is a [`Failure`].
pub trait Instance {
    fn describe(&mut self) -> Result<Description>;
    /// The inner error is the engine's refusal of an option.
    fn open(
        &mut self,
        streams: &[wit::StreamSchema],
        options: &[(String, String)],
    ) -> Result<Result<(), String>>;
    /// The inner error is the engine's reason for declining.
    fn add_query(&mut self, query: &wit::Query) -> Result<Result<(), String>>;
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

/// What an engine says of its own state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SelfReport {
    pub heap: Option<Heap>,
    pub counters: Vec<(String, u64)>,
}

impl Description {
    /// With its text printable and its size bounded.
    pub(super) fn tamed(self) -> Description {
        let options = self.options.iter().take(MOST_LISTED);
        Description {
            name: excerpt(&self.name, 64),
            version: excerpt(&self.version, 64),
            summary: excerpt(&self.summary, 300),
            options: options
                .map(|o| OptionHelp { key: excerpt(&o.key, 64), help: excerpt(&o.help, 300) })
                .collect(),
            baseline: self.baseline,
        }
    }
}

impl SelfReport {
    pub(super) fn tamed(self) -> SelfReport {
        let counters = self.counters.iter().take(MOST_LISTED);
        SelfReport {
            counters: counters.map(|(name, count)| (excerpt(name, 64), *count)).collect(),
            ..self
        }
    }
}

pub(super) fn check_emit_size(bytes: usize) -> Result<(), Failure> {
    if bytes <= MOST_EMIT_BYTES {
        return Ok(());
    }
    Err(Failure::new(
        Status::Wrong,
        format!("emitted {bytes} bytes in one call; the limit is 16 MiB"),
    ))
}
