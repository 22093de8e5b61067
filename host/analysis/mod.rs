//! From stored runs to metrics, intervals, ranks and warnings. Nothing here runs an engine.

mod cell;
mod checks;
mod comparison;
mod discrepancy;
mod distribution;
mod evidence;
mod formulas;
mod latency_log;
mod league;
mod metric;
mod objective;
mod observed;
mod ranking;
mod ratio;
mod scaling;
mod set;
mod statistics;
mod timeline;
mod unit;
mod warning;

pub use cell::{Cell, Figure};
pub use comparison::{Change, Comparison, Gate, is_same_method};
pub use discrepancy::{compares_fuel, discrepancies};
pub use distribution::Distribution;
pub use league::{League, Pairing, Team, cost};
pub use metric::{Metric, parse_weights};
pub use objective::Objective;
pub use ranking::{Criteria, Rank, Standing, standings};
pub use set::Analysis;
pub use statistics::{Estimate, Ratio, SAME_WITHIN, Verdict, interval_reach};
pub use timeline::{Stretch, stretches};
pub use unit::{Better, Source, Unit};

#[cfg(test)]
pub(crate) use {evidence::Evidence, latency_log::Latencies};
