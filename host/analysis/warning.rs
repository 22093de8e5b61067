//! Reasons to doubt a figure: what was found, and what whoever measures can do about it.

use std::fmt;

use crate::text::{FEW_NAMES, some_of};

#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    Unfinished {
        rounds: usize,
    },
    Unsealed,
    DebugBuild,
    Input {
        scenario: String,
        text: String,
    },
    NoResults {
        scenario: String,
        queries: Vec<String>,
    },
    BusyMachine {
        other_cores: f64,
    },
    /// The same doubt about all the cells with these titles.
    Cells {
        doubt: Doubt,
        titles: Vec<String>,
    },
}

/// What can be amiss with the runs of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Descheduled,
    Drifting,
    SlowingDown,
    HarnessLate,
    Overloaded,
    FewBatches,
    MixedMachines,
    TooShort,
    Stalled,
    FuelTimeout,
    OwnText,
    TooManyThreads,
}

impl Warning {
    /// What is amiss, which is all that a visitor to a published site can use.
    pub fn finding(&self) -> String {
        match self {
            Warning::Unfinished { rounds } => format!("{rounds} planned rounds are missing"),
            Warning::Unsealed => "the set has no SHA256SUMS, so its runs were not checked".into(),
            Warning::DebugBuild => "a debug build of cepbench adds to every call's time".into(),
            Warning::Input { scenario, text } => format!("{scenario}: {text}"),
            Warning::NoResults { scenario, queries } => {
                let noun = if queries.len() == 1 { "query" } else { "queries" };
                let names = some_of(queries.clone(), FEW_NAMES);
                format!(
                    "{scenario}: no results from the {noun} {names}, so an engine that ignores the \
                     work would pass"
                )
            }
            Warning::BusyMachine { other_cores } => format!(
                "the machine was busy: other processes used {other_cores:.1} cores during the runs"
            ),
            Warning::Cells { doubt, titles } => {
                format!("{}: {}", some_of(titles.clone(), FEW_NAMES), doubt.finding())
            }
        }
    }

    fn remedy(&self) -> Option<&'static str> {
        match self {
            Warning::Unfinished { .. } => Some("finish them with `run --resume`"),
            Warning::Unsealed => Some("finish it with `run --resume`"),
            Warning::DebugBuild => Some("build it with --release"),
            Warning::Input { .. } => None,
            Warning::NoResults { .. } => Some("`cepbench check --run` shows what each query sees"),
            Warning::BusyMachine { .. } => {
                Some("stop them and run again, or gate on fuel_per_event")
            }
            Warning::Cells { doubt, .. } => doubt.remedy(),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.remedy() {
            Some(remedy) => write!(f, "{}; {remedy}", self.finding()),
            None => f.write_str(&self.finding()),
        }
    }
}

impl Doubt {
    pub(super) const ALL: [Doubt; 12] = [
        Doubt::Descheduled,
        Doubt::Drifting,
        Doubt::SlowingDown,
        Doubt::HarnessLate,
        Doubt::Overloaded,
        Doubt::FewBatches,
        Doubt::MixedMachines,
        Doubt::TooShort,
        Doubt::Stalled,
        Doubt::FuelTimeout,
        Doubt::OwnText,
        Doubt::TooManyThreads,
    ];

    fn finding(self) -> &'static str {
        match self {
            Doubt::Descheduled => "over a tenth of the engine's time was spent off the processor",
            Doubt::Drifting => {
                "throughput drifted from run to run, so trust the ratios over the absolute figures"
            }
            Doubt::SlowingDown => {
                "throughput fell during every run, so it depends on the input's length"
            }
            Doubt::HarnessLate => {
                "the harness, not the engine, was the limit: its own lateness is over half of the \
                 p99 latency"
            }
            Doubt::Overloaded => {
                "the engine could not keep up with the pace, so its latencies grow with the run's length"
            }
            Doubt::FewBatches => {
                "fewer than 100 paced batches had results, which is too few for a p99"
            }
            Doubt::TooShort => {
                "the input is so short that repeating it could not reach the least measured time"
            }
            Doubt::Stalled => {
                "the machine was busy: it stalled the harness for over a tenth of the paced runs"
            }
            Doubt::FuelTimeout => {
                "counting fuel, which slows an engine, ran out of time, so there is no fuel_per_event"
            }
            Doubt::OwnText => {
                "the engine ran own text that the workload gives it, in place of some queries; the \
                 report shows that text"
            }
            Doubt::TooManyThreads => {
                "there were more threads than the process could use cores, so they took turns"
            }
            Doubt::MixedMachines => {
                "rounds ran on different kinds of machine; ratios use them all, but absolute timings \
                 only the commonest kind"
            }
        }
    }

    fn remedy(self) -> Option<&'static str> {
        Some(match self {
            Doubt::Descheduled => {
                "unless it sleeps, the machine is busy, so stop other work and run again"
            }
            Doubt::Drifting => {
                "let the machine settle (heat, frequency scaling, other work) and run again"
            }
            Doubt::SlowingDown => "measure at the length that you care about",
            Doubt::HarnessLate => "use a quieter machine, a lower rate or larger batches",
            Doubt::Overloaded => "lower --rate, or find its limit with `cepbench capacity`",
            Doubt::FewBatches => "lower --pace-batch-size, or lengthen the input and --pace-for",
            Doubt::TooShort => "use a longer input",
            Doubt::Stalled => "stop other work and run again",
            Doubt::FuelTimeout => "raise --timeout and --pass-timeout, or give --no-fuel",
            Doubt::TooManyThreads => "measure that many on a machine with more cores",
            Doubt::MixedMachines | Doubt::OwnText => return None,
        })
    }
}
