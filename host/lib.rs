//! Verified, reproducible benchmarks of complex event processing engines.
//!
//! Data moves one way, and each module depends only on those listed before it.

pub mod cli;
pub mod conformance;
pub mod model;
pub mod oracle;
pub mod query;
pub mod text;
pub mod workload;
