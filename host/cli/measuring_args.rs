//! The arguments that the commands which run engines share.

use std::path::PathBuf;
use std::sync::LazyLock;

use indexmap::IndexMap;

use crate::campaign::PaceChoice;
use crate::format::{Limits, Settings};
use crate::text::{format_duration, parse_bytes, parse_duration_ns};
use crate::verify::Sampling;
use crate::workload::{Due, Tempo, parse_batch_size};

#[derive(clap::Args)]
pub(super) struct StorageArgs {
    /// The folder for the result set, which must be new or empty [default: in cepbench-results]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// Leave out the events of an input file above this size, and record only its hash
    #[arg(long, value_name = "SIZE", default_value = "100MiB", value_parser = parse_bytes)]
    pub store_inputs_up_to: u64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct LimitArgs {
    /// The longest that one call into an engine may take [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration_ns)]
    timeout: Option<u64>,

    /// The longest that an engine or the oracle may take over a whole input [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration_ns)]
    pass_timeout: Option<u64>,

    /// The most memory that an engine may have [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,

    /// The most state that the oracle may hold [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    oracle_memory: Option<u64>,

    /// Repeat a flat-out pass until the engine has had this long. CEPBENCH_LEAST_TIME sets the default
    #[arg(long, value_name = "DURATION", default_value = default_least_time(), value_parser = duration_ns)]
    least_time: u64,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        let usual = Limits::default();
        Limits {
            call_ns: self.timeout.unwrap_or(usual.call_ns),
            pass_ns: self.pass_timeout.unwrap_or(usual.pass_ns),
            memory_bytes: self.memory_limit.unwrap_or(usual.memory_bytes),
            oracle_bytes: self.oracle_memory.unwrap_or(usual.oracle_bytes),
            least_time_ns: self.least_time,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pacing (overrides the workload's [pace])")]
pub(super) struct PaceArgs {
    /// Send this many events a second
    #[arg(long, group = "tempo", value_parser = positive_number)]
    rate: Option<f64>,

    /// Send a batch at this interval
    #[arg(long, group = "tempo", value_name = "DURATION", value_parser = positive_duration_ns)]
    interval: Option<u64>,

    /// Replay the input by its own timestamps, this many times faster
    #[arg(long, group = "tempo", value_parser = positive_number)]
    speed: Option<f64>,

    /// Make the rate a Poisson process, or the intervals exponential
    #[arg(long, conflicts_with = "speed")]
    random: bool,

    /// Count latency from when an event's batch was due, or from when the event itself was
    #[arg(long)]
    due: Option<Due>,

    /// The length of a paced run
    #[arg(long, value_name = "DURATION", value_parser = positive_duration_ns)]
    pace_for: Option<u64>,

    /// Events in a batch of a paced run
    #[arg(long, value_name = "N", value_parser = parse_batch_size)]
    pace_batch_size: Option<usize>,

    /// The response time that deadline_misses and deadline_overrun are measured against
    #[arg(long, value_name = "DURATION", default_value = "10ms", value_parser = positive_duration_ns)]
    deadline: u64,
}

impl PaceArgs {
    pub fn choice(&self) -> PaceChoice {
        let tempo = match (self.rate, self.interval, self.speed) {
            (Some(per_second), _, _) => Some(Tempo::Rate { per_second, random: false }),
            (_, Some(mean_ns), _) => Some(Tempo::Interval { mean_ns, random: false }),
            (_, _, Some(speed)) => Some(Tempo::Replay { speed }),
            (None, None, None) => None,
        };
        PaceChoice {
            tempo,
            is_random: self.random,
            due: self.due,
            batch_size: self.pace_batch_size,
            duration_ns: self.pace_for,
        }
    }

    /// With no runs yet, and ranked by throughput.
    pub fn settings(&self, limits: &LimitArgs) -> Settings {
        Settings {
            runs: 0,
            paced_runs: 0,
            counts_fuel: false,
            limits: limits.limits(),
            deadline_ns: self.deadline,
            rank_by: IndexMap::from([("throughput".to_string(), 1.0)]),
            baseline: None,
        }
    }
}

fn default_least_time() -> &'static str {
    static DEFAULT: LazyLock<String> = LazyLock::new(|| {
        let usual = || format_duration(Limits::default().least_time_ns as i64);
        std::env::var("CEPBENCH_LEAST_TIME").unwrap_or_else(|_| usual())
    });
    &DEFAULT
}

fn duration_ns(text: &str) -> Result<u64, String> {
    u64::try_from(parse_duration_ns(text)?).map_err(|_| "it cannot be negative".to_string())
}

pub(super) fn positive_duration_ns(text: &str) -> Result<u64, String> {
    let ns = parse_duration_ns(text)?;
    if ns > 0 { Ok(ns as u64) } else { Err("it must be longer than 0".to_string()) }
}

fn positive_number(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number: &f64| number.is_normal() && *number > 0.0);
    number.ok_or("write a number above 0, such as 50000 or 1e6".to_string())
}

/// The sign is required, since `0.05` could mean either 5% or a twentieth of one.
pub(super) fn parse_percentage(text: &str) -> Result<f64, String> {
    let percent = text.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok());
    let percent = percent.filter(|percent: &f64| percent.is_finite() && *percent >= 0.0);
    percent
        .map(|percent| percent / 100.0)
        .ok_or("write a percentage with its sign, such as 5%".to_string())
}

pub(super) fn parse_sampling(text: &str) -> Result<Sampling, String> {
    let share = parse_percentage(text)?;
    if share > 0.0 && share <= 1.0 {
        Ok(Sampling(share))
    } else {
        Err("it must be above 0% and at most 100%".into())
    }
}
