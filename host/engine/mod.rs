//! Engines: finding them, loading them into the sandbox, and the bytes that cross its wall.

mod address_space;
mod catalog;
mod command;
mod contract;
mod entry;
mod instance;
mod label;
mod launcher;
mod log;
mod program;
mod result_bytes;
mod sandbox;
mod selection;

pub use address_space::lift_address_space_limit;
pub use catalog::{Code, Engine};
#[cfg(test)]
pub use contract::{Accepted, Lowered, SelfReport};
pub use entry::{ENTRY_FILE, Installable};
pub use instance::{Instance, Outlet, SharedOutlet};
pub use label::goes_by;
pub use sandbox::{Metering, WASMTIME_VERSION, compiler_settings};

pub(crate) use launcher::Launcher;
pub(crate) use program::ProcessGroup;
pub(crate) use result_bytes::{ResultTable, ValueRef, result_tables};
