//! Engines: finding them, loading them into the sandbox, and the bytes that cross its wall.

mod batch_bytes;
mod catalog;
mod compile;
mod contract;
mod instance;
mod log;
mod lower;
mod result_bytes;
mod sandbox;
mod status;

pub use batch_bytes::encode_batch;
pub use catalog::{Code, Engine};
pub use compile::{COMPILER_SETTINGS, WASMTIME_VERSION};
pub use instance::{Description, Heap, OptionHelp, SelfReport};
pub use status::{Failure, Status};

pub(crate) use compile::{Compiled, Metering};
pub(crate) use contract::wit;
pub(crate) use instance::{Instance, Outlet, SharedOutlet};
pub(crate) use lower::{lower_query, lower_streams};
pub(crate) use result_bytes::{ResultTable, ValueRef, result_tables};
pub(crate) use sandbox::Sandbox;
