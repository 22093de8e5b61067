//! Workloads: queries and the events that they run on.
//!
//! [`select`] finds a [`Definition`], and [`Workload::load`] checks it. The events are never held:
//! each pass generates or reads them again, and the first pass is a [`Survey`].

mod catalog;
mod definition;
mod infer;
mod input;
mod limits;
mod load;
mod pace;
mod suite;
mod survey;
mod template;
#[cfg(feature = "internals")]
mod vocabulary;

pub use catalog::built_ins;
pub use definition::{Definition, Params};
pub use infer::{Hints, infer};
pub use pace::{Due, Pace, Tempo};
pub use suite::{Selection, select, select_one};
pub use survey::Survey;
#[cfg(feature = "internals")]
pub use vocabulary::vocabulary;

use crate::events::source::Source;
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
    max_delay_ns: Option<i64>,
    heartbeat_ns: Option<i64>,
    most_arrivals: u64,
}
