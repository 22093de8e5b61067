//! From stored runs to metrics, intervals, ranks and warnings. Nothing here runs an engine.

mod cell;
mod comparison;
mod discrepancy;
mod distribution;
mod metric;
mod objective;
mod observe;
mod ranking;
mod statistics;
mod warning;

pub use cell::{Analysis, Cell};
pub use comparison::{Change, Comparison, Gate};
pub use discrepancy::{compares_fuel, discrepancies};
pub use distribution::Distribution;
pub use metric::{Better, METRICS, Metric, Nature, Unit, parse_weights};
pub use objective::Objective;
pub use observe::over_time;
pub use ranking::Standing;
pub use statistics::{Estimate, Ratio, Verdict};

#[cfg(feature = "internals")]
pub use statistics::median;
#[cfg(test)]
pub(crate) use {distribution::Latencies, observe::observe_paced};
