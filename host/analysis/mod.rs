//! From stored runs to metrics, intervals, ranks and warnings. Nothing here runs an engine.

mod cell;
mod comparison;
mod distribution;
mod metric;
mod objective;
mod observe;
mod ranking;
mod statistics;
mod warning;

pub use cell::{Analysis, Cell};
pub use comparison::{Change, Comparison, Gate};
pub use distribution::{Distribution, Latencies};
pub use metric::{Better, METRICS, Metric, Nature, Unit, parse_weights};
pub use objective::Objective;
pub use observe::{Observations, over_time};
pub use ranking::{Overall, Standing};
pub use statistics::{Estimate, Ratio, Verdict};
pub use warning::Warning;

#[cfg(test)]
pub(crate) use observe::observe_paced;
