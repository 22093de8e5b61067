//! Engines: finding them, loading them into the sandbox, and the bytes that cross its wall.

mod batch_bytes;
mod catalog;
mod compile;
mod contract;
mod instance;
mod launcher;
mod log;
mod lower;
mod process_group;
mod profiler;
mod program;
mod result_bytes;
mod sandbox;
mod status;

pub use batch_bytes::encode_batch;
pub use catalog::{Code, Engine};
pub use compile::{COMPILER_SETTINGS, WASMTIME_VERSION};
pub use instance::{Description, Heap, OptionHelp, SelfReport};
pub use status::{Failure, Status};

pub(crate) use internals::{
    Instance, Metering, Outlet, SharedOutlet, lower_query, lower_streams, wit,
};
pub(crate) use launcher::Launcher;
pub(crate) use process_group::ProcessGroup;
pub(crate) use result_bytes::{ResultTable, ValueRef, result_tables};

/// For this repository's own benchmarks, which drive a sandbox in their process. It may change in
/// any release.
#[doc(hidden)]
pub mod internals {
    pub use super::compile::{Compiled, Metering};
    pub use super::contract::wit;
    pub use super::instance::{Instance, Outlet, SharedOutlet};
    pub use super::lower::{lower_query, lower_streams};
    pub use super::sandbox::Sandbox;
}
