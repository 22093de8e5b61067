//! Verified, reproducible benchmarks of complex event processing engines.
//!
//! The `cepbench` program does the measuring. This library gives other programs what it works from
//! and what it found:
//!
//! - a [`Workload`]'s exact batches and right answer, to drive and check a system in your own way;
//! - a [`ResultSet`]'s figures, to plot or gate on.
//!
//! ```
//! use cepbench::Workload;
//!
//! # fn main() -> cepbench::Result<()> {
//! let workload = Workload::open("cepben/filter", &[("batches", "2"), ("batch_size", "500")])?;
//! let mut events = 0;
//! for batch in workload.batches(None) {
//!     events += batch?.events.len();
//! }
//! assert_eq!(events, 1000);
//!
//! let queries = workload.queries();
//! workload.each_result(|result| {
//!     println!("{}: {:?}", queries[result.query as usize].name, result.values);
//!     Ok(())
//! })?;
//! # Ok(())
//! # }
//! ```

// Data moves one way: each module depends only on those before it.

mod text;

mod files;

mod cache;

mod model;

mod format;

mod query;

mod document;

mod events;

mod workload;

mod oracle;

mod engine;

mod drive;

mod verify;

mod worker;

mod conformance;

mod scaffold;

mod record;

mod analysis;

mod campaign;

mod report;

mod live;

mod api;

mod cli;

pub use anyhow::{Error, Result};
pub use api::{Figure, Query, ResultSet, Workload};
pub use cli::main;
pub use format::Status;
pub use model::{Batch, Event, Expected, Field, QueryResult, Stream, Type, Value, floats_agree};

/// The readers, for the targets in `fuzz/`. Any release may change it.
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::analysis::{Analysis, Comparison, Metric, discrepancies};
    pub use crate::events::file::raw::is_plain;
    pub use crate::format::Survey;
    pub use crate::oracle::Oracle;
    pub use crate::query::{Declaration, Network, Notation, analyse, check, draw};
    pub use crate::record::ResultSet;
    pub use crate::report::{Subject, capacity_text, comparison_markdown, publish};
    pub use crate::report::{standings_text, write_paper_files, write_reports};
    pub use crate::workload::{Definition, Hints, Workload, infer, select};
}
