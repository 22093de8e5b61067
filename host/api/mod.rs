//! The library's public face. It wraps the private modules, so that they are free to change.

mod result_set;
mod workload;

pub use result_set::{Figure, ResultSet};
pub use workload::{Query, Workload};
