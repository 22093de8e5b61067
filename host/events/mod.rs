//! Events: read from files or generated, as a workload's `[[source]]` tables say.

mod batch_bytes;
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
mod recording;
pub mod setting;
mod sort;
pub mod source;
mod tape;
mod traffic;

pub use batch_bytes::{COLUMN_TYPES, decode_times_ns, encode_batch, set_watermark};
pub use export::{CsvWriter, ParquetEvents, ParquetWriter};
pub use pass::Pass;
pub use recording::{Recorder, Recording, Watermarks, in_batches};
pub use tape::{Tape, TapeReader, TapeWriter, event_bytes};
