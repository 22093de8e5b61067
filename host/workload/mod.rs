//! Workloads: queries and the events that they run on.
//!
//! [`select`] finds a [`Definition`], and [`Workload::load`] checks it. Its events are then read
//! or generated once, onto a tape, and an [`Input`] hands that tape to every pass.

mod catalog;
mod definition;
mod expansion;
mod infer;
mod input;
mod limits;
mod load;
mod pace;
mod recordings;
mod suite;
mod survey;
mod template;
#[cfg(test)]
pub(crate) mod tests;
mod trial;

pub use catalog::{built_in_text, built_ins};
pub use definition::{Definition, Params};
pub use infer::{Hints, infer};
pub use input::{Input, parse_batch_size};
pub use pace::{Due, Pace, Tempo};
pub use recordings::Recordings;
pub use suite::{Selection, select, select_one};
pub use trial::{TRIAL_ARGUMENT, serve_trial, try_templates_in};

use std::sync::OnceLock;

use crate::events::Recording;
use crate::events::source::Source;
pub use crate::format::Survey;
use crate::query::Network;

/// Checked queries, and the sources of their events.
#[derive(Clone, Debug)]
pub struct Workload {
    pub description: String,
    /// All of them, as in effect.
    pub params: Params,
    pub network: Network,
    pub batch_size: usize,
    pub pace: Pace,
    origin: String,
    sources: Vec<Source>,
    /// Of the seed and the `[[source]]` tables, with their templates expanded.
    sources_sha256: String,
    max_delay_ns: Option<i64>,
    heartbeat_ns: Option<i64>,
    most_arrivals: u64,
    recording: OnceLock<Recording>,
}
