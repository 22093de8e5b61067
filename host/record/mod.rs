//! Result sets on disk. docs/result-sets.md describes the format.

mod checksums;
mod contents;
mod folders;
mod layout;
mod machine;
mod manifest;
mod packing;
mod store;

pub use folders::Folders;
pub use manifest::{
    Capacity, EngineRecord, FORMAT, InputFile, Manifest, Probe, QueryMix, Scenario, Settings,
    Shard, Vary, Versions,
};
pub use packing::{Packed, QueryRecord};
pub use store::ResultSet;
