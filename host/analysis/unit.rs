//! The properties of a metric.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    Higher,
    Lower,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    EventsPerSecond,
    ResultsPerSecond,
    Results,
    Nanoseconds,
    Bytes,
    FuelPerEvent,
    Ratio,
    /// A ratio that lies from 0 to 1.
    Share,
    Score,
    Count,
}

/// How the values of a cell's runs become one figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pooling {
    /// The value depends on the machine's speed, so runs give a mean with an interval.
    Mean,
    /// The worst run stands, with no interval.
    Worst,
    /// The value depends only on the engine and the input. Should runs differ, the largest stands.
    Exact,
    /// `Exact` in the sandbox. A program is sampled while it runs, so there it is `Mean`.
    ExactInSandbox,
}

/// The pass that a metric comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    FlatOut,
    Paced,
    Fuel,
    /// The flat-out pass with checkpoints and crashes.
    Recovery,
    Compiling,
    /// The comparison of a wrong answer with the oracle's.
    Verifying,
    /// What the engine says of itself in a flat-out run. Nothing checks it.
    SelfReport,
}

impl Unit {
    /// As `summary.csv` writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Unit::EventsPerSecond => "events/s",
            Unit::ResultsPerSecond => "results/s",
            Unit::Results => "results",
            Unit::Nanoseconds => "ns",
            Unit::Bytes => "bytes",
            Unit::FuelPerEvent => "fuel/event",
            Unit::Ratio | Unit::Share => "ratio",
            Unit::Score => "bytes/s^2",
            Unit::Count => "count",
        }
    }

    pub fn is_rate(self) -> bool {
        matches!(self, Unit::EventsPerSecond | Unit::ResultsPerSecond)
    }
}
