//! `MATCH_RECOGNIZE`. Each partition searches from one start at a time, as its rows come.

mod bindings;
mod ending;
mod matcher;
mod partition;
mod program;
mod rows;
mod rules;
mod scope;
mod search;

pub(crate) use self::matcher::RowMatcher;
pub use self::partition::{Partition, Shared};
pub use self::rows::Rows;
pub use self::scope::{MatchScope, RowReader, Screening};
