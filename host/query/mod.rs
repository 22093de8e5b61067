//! The query language: from text to a checked [`Network`].

mod plan;

pub use plan::*;
