//! The table of metrics. A new one is a row here and a function in `formulas.rs`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::evidence::Evidence;
use super::formulas::{self, max, quantile};
use super::unit::{Better, Pooling, Source, Unit};
use crate::format::Latency::{Lateness, Response, System, Targeted, Wait};
use crate::text::{printable, suggest};

struct Row {
    name: &'static str,
    title: &'static str,
    unit: Unit,
    better: Option<Better>,
    pooling: Pooling,
    source: Source,
    formula: fn(&Evidence) -> Option<f64>,
    definition: &'static str,
}

const HIGHER: Option<Better> = Some(Better::Higher);
const LOWER: Option<Better> = Some(Better::Lower);
const NEITHER: Option<Better> = None;

macro_rules! metrics {
    ($($variant:ident: $name:literal, $title:literal, $unit:ident, $better:ident, $pooling:ident,
       $source:ident, $formula:expr, $definition:literal;)*) => {
        /// In the order of `summary.csv`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Metric {
            $($variant),*
        }

        impl Metric {
            pub const ALL: &[Metric] = &[$(Metric::$variant),*];
        }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            title: $title,
            unit: Unit::$unit,
            better: $better,
            pooling: Pooling::$pooling,
            source: Source::$source,
            formula: $formula,
            definition: $definition,
        }),*];
    };
}

// Each row has: name, title, unit, direction, pooling, source pass, formula and definition.
metrics! {
    Throughput: "throughput", "Throughput", EventsPerSecond, HIGHER, Mean, FlatOut,
        formulas::throughput,
        "Events over the time inside the engine's calls, when batches are sent as fast as it takes them.";
    OutputThroughput: "output_throughput", "Output throughput", ResultsPerSecond, HIGHER, Mean, FlatOut,
        formulas::output_throughput,
        "Results over the time inside the engine's calls.";
    // These two rest on two cells, so `Cell::estimate` gives them.
    SpeedUp: "speed_up", "Speed-up", Ratio, NEITHER, Mean, FlatOut,
        |_| None,
        "With threads, the throughput over that of the same engine on one thread.";
    Efficiency: "efficiency", "Efficiency", Ratio, NEITHER, Mean, FlatOut,
        |_| None,
        "The speed-up over the number of threads.";
    Skew: "skew", "Skew", Ratio, NEITHER, Mean, FlatOut,
        formulas::skew,
        "With threads, the busiest instance's time over the mean of all threads. An even split has 1.";
    Results: "results", "Results", Results, NEITHER, Exact, FlatOut,
        formulas::results,
        "How many results the engine emitted.";
    MemoryPeak: "memory_peak", "Peak memory", Bytes, LOWER, ExactInSandbox, FlatOut,
        formulas::memory_peak,
        "The most memory that the engine held. It is exact in the sandbox, and sampled for a program.";
    LiveRatio: "live_ratio", "Live share of the heap", Share, NEITHER, Exact, SelfReport,
        formulas::live_ratio,
        "Live heap bytes over used heap bytes, averaged over the run.";
    Cpu: "cpu", "Processor time", Nanoseconds, LOWER, Mean, FlatOut,
        formulas::cpu,
        "The processor time that the engine used for the whole input.";
    AdapterShare: "adapter_share", "The adapter's share", Share, NEITHER, Mean, SelfReport,
        formulas::adapter_share,
        "The share of a program's processor time that went into decoding events and encoding results.";
    FuelPerEvent: "fuel_per_event", "Fuel per event", FuelPerEvent, LOWER, Exact, Fuel,
        formulas::fuel_per_event,
        "wasmtime's count of the work in the timed calls, over the events.";
    CompileTime: "compile_time", "Compile time", Nanoseconds, NEITHER, Exact, Compiling,
        formulas::compile_time,
        "The time to compile the engine from Wasm to machine code, when that was done. The code is cached.";
    SetupTime: "setup_time", "Setup time", Nanoseconds, LOWER, Mean, FlatOut,
        formulas::setup_time,
        "The time to open the engine and add the queries, before the first batch.";
    InformationLatency: "information_latency", "Information latency", Ratio, LOWER, ExactInSandbox, FlatOut,
        formulas::information_latency,
        "How far the engine held results back after they were decidable. The best is 0.";
    PublishedInformationLatency: "information_latency_published", "Information latency as published",
        Share, LOWER, ExactInSandbox, FlatOut,
        formulas::published_information_latency,
        "Grabs and Lu's own measure, which is near 1 on any long input.";
    CombinedScore: "combined_score", "Combined score", Score, HIGHER, Mean, Paced,
        formulas::combined_score,
        "Grabs and Lu's worst-case score: throughput times the largest event's bytes, over the largest system latency in seconds times the published information latency.";
    PacedRate: "paced_rate", "Offered rate", EventsPerSecond, NEITHER, Exact, Paced,
        formulas::paced_rate,
        "The rate at which a paced run offered events.";
    PacedUtilization: "paced_utilization", "Utilization", Ratio, LOWER, Mean, Paced,
        formulas::paced_utilization,
        "The time for which the engine was busy, over the length of the schedule. Above 1 it falls behind.";
    ResponseMean: "response_mean", "Mean response time", Nanoseconds, LOWER, Mean, Paced,
        formulas::response_mean,
        "The mean time from when a result's trigger was due to when the result was emitted.";
    ResponseStddev: "response_stddev", "Spread of response time", Nanoseconds, LOWER, Mean, Paced,
        formulas::response_stddev,
        "The standard deviation of the response times.";
    ResponseP50: "response_p50", "Median response time", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, Response, 0.5),
        "Half of the results were emitted within this time of when their trigger was due.";
    ResponseP90: "response_p90", "p90 response time", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, Response, 0.9),
        "90% of the results were emitted within this time of when their trigger was due.";
    ResponseP99: "response_p99", "p99 response time", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, Response, 0.99),
        "99% of the results were emitted within this time of when their trigger was due.";
    ResponseP999: "response_p999", "p99.9 response time", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, Response, 0.999),
        "99.9% of the results were emitted within this time of when their trigger was due.";
    ResponseMax: "response_max", "Longest response time", Nanoseconds, LOWER, Worst, Paced,
        |round| max(round, Response),
        "The longest time from when a result's trigger was due to when the result was emitted.";
    DeadlineMisses: "deadline_misses", "Share of missed deadlines", Share, LOWER, Mean, Paced,
        formulas::deadline_misses,
        "The share of the response times that were beyond the deadline.";
    DeadlineOverrun: "deadline_overrun", "Deadline overrun", Nanoseconds, LOWER, Mean, Paced,
        formulas::deadline_overrun,
        "The time beyond the deadline, averaged over all responses.";
    SystemP50: "system_p50", "Median system latency", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, System, 0.5),
        "The median time from when the batch that made a result decidable was due to when the result was emitted.";
    SystemP99: "system_p99", "p99 system latency", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, System, 0.99),
        "The 99th percentile of the system latencies.";
    SystemMax: "system_max", "Longest system latency", Nanoseconds, LOWER, Worst, Paced,
        |round| max(round, System),
        "The longest of the system latencies.";
    TargetedP50: "targeted_p50", "Median targeted latency", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, Targeted, 0.5),
        "The median time from when a result's target event was due to when the result was emitted.";
    TargetedP99: "targeted_p99", "p99 targeted latency", Nanoseconds, LOWER, Mean, Paced,
        |round| quantile(round, Targeted, 0.99),
        "The 99th percentile of the targeted latencies.";
    TargetedMax: "targeted_max", "Longest targeted latency", Nanoseconds, LOWER, Worst, Paced,
        |round| max(round, Targeted),
        "The longest of the targeted latencies.";
    WaitP50: "wait_p50", "Median wait for the trigger", Nanoseconds, NEITHER, Exact, Paced,
        |round| quantile(round, Wait, 0.5),
        "The median time from when a result's target was due to when its trigger was. It is negative if the target arrived last.";
    WaitP99: "wait_p99", "p99 wait for the trigger", Nanoseconds, NEITHER, Exact, Paced,
        |round| quantile(round, Wait, 0.99),
        "The 99th percentile of the waits for the trigger.";
    WaitMax: "wait_max", "Longest wait for the trigger", Nanoseconds, NEITHER, Exact, Paced,
        |round| max(round, Wait),
        "The longest of the waits for the trigger.";
    LatenessP50: "lateness_p50", "Median lateness of the harness", Nanoseconds, NEITHER, Mean, Paced,
        |round| quantile(round, Lateness, 0.5),
        "The median of how much later the engine was done with a batch than under a harness that is never late.";
    LatenessP99: "lateness_p99", "p99 lateness of the harness", Nanoseconds, NEITHER, Mean, Paced,
        |round| quantile(round, Lateness, 0.99),
        "The 99th percentile of the harness's lateness.";
    LatenessMax: "lateness_max", "Greatest lateness of the harness", Nanoseconds, NEITHER, Worst, Paced,
        |round| max(round, Lateness),
        "The most that the harness was late.";
    RecoveryTime: "recovery_time", "Recovery time", Nanoseconds, LOWER, Mean, Recovery,
        formulas::recovery_time,
        "The mean time from a crash until a new instance has been started and restored, and has caught up.";
    ReplayedEvents: "replayed_events", "Events replayed", Count, NEITHER, Mean, Recovery,
        formulas::replayed_events,
        "The mean number of events that were delivered again after a crash.";
    CheckpointPause: "checkpoint_pause", "Checkpoint pause", Nanoseconds, LOWER, Mean, Recovery,
        formulas::checkpoint_pause,
        "The mean time for which a checkpoint kept the engine from taking events.";
    CheckpointBytes: "checkpoint_bytes", "Checkpoint size", Bytes, LOWER, ExactInSandbox, Recovery,
        formulas::checkpoint_bytes,
        "The mean size of a checkpoint. A program with checkpoints of its own reports it.";
    CheckpointCost: "checkpoint_cost", "Checkpoint cost", Share, LOWER, Mean, Recovery,
        formulas::checkpoint_cost,
        "The share of throughput that checkpoints cost: their pauses over all of the engine's time outside recoveries.";
    Precision: "precision", "Precision", Share, NEITHER, Exact, Verifying,
        formulas::precision,
        "The share of a wrong engine's results that are right.";
    Recall: "recall", "Recall", Share, NEITHER, Exact, Verifying,
        formulas::recall,
        "The share of the right results that a wrong engine gave.";
    // This row stands for all of an engine's counters. `Cell::figures` gives each under its own name.
    Counter: "counter_*", "Counter", Count, NEITHER, Exact, SelfReport,
        |_| None,
        "A counter of the engine's own, at the end of the run.";
}

impl Metric {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// As users type it, and as the CSV files write it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// As a heading shows it.
    pub fn title(self) -> &'static str {
        self.row().title
    }

    pub fn unit(self) -> Unit {
        self.row().unit
    }

    /// None for what is never ranked: facts of the workload or the harness, and self-reports.
    pub fn better(self) -> Option<Better> {
        self.row().better
    }

    pub fn source(self) -> Source {
        self.row().source
    }

    pub fn definition(self) -> &'static str {
        self.row().definition
    }

    pub fn is_paced(self) -> bool {
        self.source() == Source::Paced
    }

    pub(super) fn pooling(self) -> Pooling {
        self.row().pooling
    }

    pub(crate) fn value_in(self, round: &Evidence) -> Option<f64> {
        (self.row().formula)(round).filter(|value| value.is_finite())
    }

    /// A metric in which one value is better than another.
    ///
    /// # Errors
    /// If there is no such metric, or it says nothing of an engine's merit.
    pub fn judged(name: &str) -> Result<Metric> {
        let metric: Metric = name.parse()?;
        ensure!(
            metric.better().is_some(),
            "`{name}` does not judge an engine; choose one such as `throughput` or `response_p99`"
        );
        Ok(metric)
    }
}

impl FromStr for Metric {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Metric> {
        let found = Metric::ALL.iter().copied().find(|metric| metric.name() == name);
        found.with_context(|| {
            let remedy = suggest(name, Metric::ALL.iter().map(|metric| metric.name()));
            format!("no metric is called `{}`; {remedy}", printable(name))
        })
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads `throughput=2,response_p99`, where a weight is 1 unless it is given.
///
/// # Errors
/// If a metric cannot rank engines, or a weight is not a positive number.
pub fn parse_weights(text: &str) -> Result<IndexMap<String, f64>> {
    let mut weights = IndexMap::new();
    for term in text.split(',') {
        let (name, weight) = term.split_once('=').unwrap_or((term, "1"));
        let metric = Metric::judged(name.trim())?;
        ensure!(
            metric != Metric::FuelPerEvent,
            "fuel compares versions of one engine and never ranks different ones; use `compare`"
        );
        let weight: f64 = weight.trim().parse().unwrap_or(0.0);
        ensure!(
            weight.is_normal() && weight > 0.0,
            "in `{term}`, the weight must be a number above 0"
        );
        let earlier = weights.insert(metric.name().to_string(), weight);
        ensure!(earlier.is_none(), "`{metric}` is given twice; keep one");
    }
    Ok(weights)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn manual_row(metric: Metric) -> String {
        let better = match metric.better() {
            Some(Better::Higher) => "higher",
            Some(Better::Lower) => "lower",
            None => "-",
        };
        let pooling = match metric.pooling() {
            Pooling::Mean => "mean",
            Pooling::Worst => "worst",
            Pooling::Exact => "exact",
            Pooling::ExactInSandbox => "exact or mean",
        };
        let source = match metric.source() {
            Source::FlatOut => "flat out",
            Source::Paced => "paced",
            Source::Fuel => "fuel",
            Source::Recovery => "with crashes",
            Source::Compiling => "compiling",
            Source::Verifying => "verifying",
            Source::SelfReport => "self-reported",
        };
        let (unit, definition) = (metric.unit().symbol(), metric.definition());
        format!("| `{metric}` | {unit} | {better} | {pooling} | {source} | {definition} |\n")
    }

    #[test]
    fn the_manuals_table_of_metrics_is_this_one() {
        let rows: String = Metric::ALL.iter().copied().map(manual_row).collect();
        let table = format!("|---|---|---|---|---|---|\n{rows}\n");
        let manual = include_str!("../../docs/statistics.md");
        assert!(manual.contains(&table), "docs/statistics.md should hold:\n{table}");
    }
}
