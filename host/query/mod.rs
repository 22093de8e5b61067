//! The query language: from text to a checked [`Network`]. `docs/queries.md` defines it.

mod check;
mod error;
mod lexer;
mod limits;
mod parse;
mod plan;
mod syntax;
#[cfg(test)]
mod tests;

pub use check::{Declaration, check};
pub use error::QueryError;
pub use lexer::{quote_name, quote_string};
pub use plan::*;
