//! Engines that are components: compiled by wasmtime, and run with nothing to reach but the
//! contract and a deterministic WASI.

mod clock;
mod compile;
mod exports;
mod instance;
mod memory_cap;
mod message;
mod profiler;
mod settings;
mod state;

pub use compile::Compiled;
pub use instance::Sandbox;
pub use settings::{Metering, WASMTIME_VERSION, compiler_settings};
