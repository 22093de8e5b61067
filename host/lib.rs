//! Verified, reproducible benchmarks of complex event processing engines.
//!
//! Data moves one way, and each module depends only on those listed before it.

mod files;

mod cache;

mod text;

mod model;

mod query;

mod workload;

mod oracle;

mod engine;

mod measure;

mod conformance;

mod scaffold;

mod record;

mod analysis;

mod campaign;

mod report;

pub mod cli;

/// For this repository's own tests, benchmarks and fuzzers. Any release may change it.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($module:ident)*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    open!(cache model query workload oracle engine measure conformance record analysis report);
}
