//! Contract 0.2.0, which can state every query.

mod bindings;
mod lower;

pub use bindings::cepbench::engine::queries;
pub use bindings::exports::cepbench::engine::engine::{Accepted, Description, SelfReport};
pub use lower::{lower_query, lower_streams};
