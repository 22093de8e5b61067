//! A running engine, as the measuring loop sees it.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Failure, wit};

/// One instance of an engine, with the calls of the contract.
///
/// An error that is the engine's doing is a [`Failure`].
pub(crate) trait Instance {
    fn describe(&mut self) -> Result<Description>;
    /// The inner error is the engine's refusal of an option.
    fn open(
        &mut self,
        streams: &[wit::StreamSchema],
        options: &[(String, String)],
    ) -> Result<Result<(), String>>;
    /// The inner error is the engine's reason for declining.
    fn add_query(&mut self, query: &wit::Query) -> Result<Result<(), String>>;
    fn remove_query(&mut self, id: u32) -> Result<()>;
    fn push(&mut self, batch: &[u8]) -> Result<()>;
    fn finish(&mut self) -> Result<()>;
    fn statistics(&mut self) -> Result<SelfReport>;
    /// What the host sees it hold now.
    fn memory_bytes(&self) -> u64;
    /// Fuel burnt so far, where that is counted.
    fn fuel(&self) -> Option<u64>;
}

/// Where an instance's `emit` calls go.
pub(crate) trait Outlet: Send {
    fn emit(&mut self, results: &[u8]) -> Result<(), Failure>;
}

pub(crate) type SharedOutlet = Arc<Mutex<dyn Outlet>>;

/// What an engine calls itself. The text is printable and short, but not to be believed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub version: String,
    pub summary: String,
    pub options: Vec<OptionHelp>,
    /// A yardstick that does not answer queries: timed, but never verified or ranked.
    pub baseline: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptionHelp {
    pub key: String,
    pub help: String,
}

/// What an engine says of its own state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SelfReport {
    pub heap: Option<Heap>,
    pub counters: Vec<(String, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heap {
    pub live_bytes: u64,
    pub used_bytes: u64,
}
