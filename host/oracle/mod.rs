//! The right answer to every query, written to be checked by eye against `docs/queries.md`.
//!
//! It shares no code with any engine. One agenda puts raw events, derived events and deadlines in
//! the defined order, and each query is offered its events one at a time.

mod accumulator;
mod activity;
mod agenda;
mod deadlines;
mod evaluate;
mod exact;
mod functions;
mod join;
mod memory;
mod occurrence;
mod operator;
mod pattern;
mod readers;
mod rounding;
mod row_pattern;
mod runner;
mod select;
mod tally;
#[cfg(test)]
mod tests;
mod trace;
mod whole_input;
mod window;

pub use activity::{Activity, activity};
pub use occurrence::Occurrence;
pub use runner::{Oracle, OracleLimit};
pub use trace::{Derivation, Wanted, trace};
