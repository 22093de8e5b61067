//! Engines: finding them, loading them into the sandbox, and the bytes that cross its wall.

mod batch_bytes;
mod catalog;
mod compile;
mod contract;
mod instance;
mod label;
mod launcher;
mod log;
mod lower;
mod process_group;
mod profiler;
mod program;
mod result_bytes;
mod sandbox;

pub use batch_bytes::encode_batch;
pub use catalog::{Code, Engine};
pub use compile::{COMPILER_SETTINGS, Metering, WASMTIME_VERSION};
pub use contract::wit;
pub use instance::{Instance, Outlet, SelfReport, SharedOutlet};
pub use label::goes_by;
pub use lower::{lower_query, lower_streams};

pub(crate) use launcher::Launcher;
pub(crate) use process_group::ProcessGroup;
pub(crate) use result_bytes::{ResultTable, ValueRef, result_tables};

#[cfg(feature = "internals")]
pub use {compile::Compiled, sandbox::Sandbox};
