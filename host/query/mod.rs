//! The query language: from text to a checked [`Network`]. `docs/queries.md` defines it.

mod analysis;
mod check;
mod drawing;
mod error;
mod functions;
mod inspect;
mod isolate;
mod lexer;
mod limits;
mod parse;
mod plan;
mod split;
mod syntax;
#[cfg(test)]
mod tests;

pub use analysis::{Remark, analyse};
pub use check::{Declaration, check};
pub use drawing::{Notation, draw};
pub use functions::{AggregateFunction, Function};
pub(crate) use lexer::token_ranges;
pub use lexer::{quote_name, quote_string};
pub use plan::*;
pub use split::{Router, Split};
