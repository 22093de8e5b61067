//! Verified, reproducible benchmarks of complex event processing engines.
//!
//! Data moves one way, and each module depends only on those listed before it.

mod files;

pub mod cache;

pub mod text;

pub mod model;

pub mod query;

pub mod workload;

pub mod oracle;

pub mod engine;

pub mod measure;

pub mod conformance;

pub mod scaffold;

pub mod record;

pub mod analysis;

pub mod campaign;

pub mod report;

pub mod cli;
