//! Events: read from files or generated, as a workload's `[[source]]` tables say.

mod clock;
mod decoder_panics;
mod export;
pub mod file;
pub mod generator;
pub mod limits;
mod math;
mod pass;
mod player;
pub mod random;
pub mod setting;
pub mod source;

pub use export::{CsvWriter, ParquetEvents, ParquetWriter};
pub use pass::Pass;
