//! The value of each metric in one round. None means that the round cannot support the metric.

use super::evidence::Evidence;
use super::timeline::stretches;
use crate::format::{Crash, Latency, Recovery, Run};

fn seconds(run: &Run) -> f64 {
    run.engine_ns as f64 / 1e9
}

pub(super) fn throughput(round: &Evidence) -> Option<f64> {
    let run = round.whole(round.flat_out)?;
    Some(run.events as f64 / seconds(run))
}

pub(super) fn output_throughput(round: &Evidence) -> Option<f64> {
    Some(results(round)? / seconds(round.flat_out?))
}

pub(super) fn skew(round: &Evidence) -> Option<f64> {
    round.whole(round.flat_out)?.spread.as_ref()?.skew()
}

pub(super) fn results(round: &Evidence) -> Option<f64> {
    let count = match (round.difference, round.query) {
        (Some(difference), _) => difference.emitted,
        (None, Some(id)) => *round.flat_out?.results_by_query.get(id)?,
        (None, None) => round.flat_out?.results,
    };
    Some(count as f64)
}

pub(super) fn memory_peak(round: &Evidence) -> Option<f64> {
    Some(round.whole(round.for_memory)?.memory_peak_bytes as f64)
}

pub(super) fn live_ratio(round: &Evidence) -> Option<f64> {
    let stretches = stretches(round.whole(round.flat_out)?);
    let ratios: Vec<f64> = stretches.iter().filter_map(|stretch| stretch.live_ratio).collect();
    Some(ratios.iter().sum::<f64>() / ratios.len() as f64)
}

pub(super) fn cpu(round: &Evidence) -> Option<f64> {
    Some(round.whole(round.flat_out)?.cpu_ns as f64)
}

/// The kits report these two counters.
pub(super) fn adapter_share(round: &Evidence) -> Option<f64> {
    let run = round.whole(round.flat_out)?;
    let counter = |wanted: &str| {
        let found = run.counters.iter().find(|(name, _)| name == wanted);
        found.map(|(_, count)| *count as f64)
    };
    let adapter_ns = counter("decoding_thread_ns")? + counter("encoding_thread_ns")?;
    // The system counts a program's processor time in steps, so the quotient can pass 1.
    (run.cpu_ns > 0).then(|| (adapter_ns / run.cpu_ns as f64).min(1.0))
}

pub(super) fn fuel_per_event(round: &Evidence) -> Option<f64> {
    let run = round.whole(round.fuel)?;
    Some(run.fuel? as f64 / run.events as f64)
}

pub(super) fn compile_time(round: &Evidence) -> Option<f64> {
    round.compile_ns.filter(|_| round.query.is_none()).map(|ns| ns as f64)
}

pub(super) fn setup_time(round: &Evidence) -> Option<f64> {
    Some(round.whole(round.flat_out)?.setup_ns as f64)
}

pub(super) fn information_latency(round: &Evidence) -> Option<f64> {
    let promptness = round.promptness()?;
    Some(promptness.ideal.exp() - promptness.engine.exp())
}

/// Grabs and Lu's `1 - prod((k + 1) / (n + 1))`.
pub(super) fn published_information_latency(round: &Evidence) -> Option<f64> {
    let points = round.flat_out?.information.as_ref()?.points;
    Some(1.0 - (round.promptness()?.engine * points as f64).exp())
}

/// Grabs and Lu's worst-case performance.
pub(super) fn combined_score(round: &Evidence) -> Option<f64> {
    let bytes_per_second = throughput(round)? * round.flat_out?.largest_event_bytes as f64;
    let worst_seconds = max(round, Latency::System)? / 1e9;
    Some(bytes_per_second / (worst_seconds * published_information_latency(round)?))
}

pub(super) fn paced_rate(round: &Evidence) -> Option<f64> {
    round.whole(round.paced)?.paced_rate()
}

pub(super) fn paced_utilization(round: &Evidence) -> Option<f64> {
    round.whole(round.paced)?.paced_utilization()
}

pub(super) fn response_mean(round: &Evidence) -> Option<f64> {
    Some(round.latency(Latency::Response)?.mean())
}

pub(super) fn response_stddev(round: &Evidence) -> Option<f64> {
    let responses = round.latency(Latency::Response)?;
    let mean = responses.mean();
    Some(responses.mean_of(|ns| (ns - mean).powi(2)).sqrt())
}

pub(super) fn quantile(round: &Evidence, kind: Latency, quantile: f64) -> Option<f64> {
    round.latency(kind)?.quantile(quantile)
}

pub(super) fn max(round: &Evidence, kind: Latency) -> Option<f64> {
    Some(round.latency(kind)?.max())
}

pub(super) fn deadline_misses(round: &Evidence) -> Option<f64> {
    let deadline_ns = round.deadline_ns as f64;
    Some(round.latency(Latency::Response)?.mean_of(|ns| f64::from(ns > deadline_ns)))
}

pub(super) fn deadline_overrun(round: &Evidence) -> Option<f64> {
    let deadline_ns = round.deadline_ns as f64;
    Some(round.latency(Latency::Response)?.mean_of(|ns| (ns - deadline_ns).max(0.0)))
}

fn recovery<'a>(round: &Evidence<'a>) -> Option<&'a Recovery> {
    round.whole(round.recovery)?.recovery.as_ref()
}

fn mean_of_crashes(round: &Evidence, value: fn(&Crash) -> u64) -> Option<f64> {
    let crashes = &recovery(round)?.crashes;
    Some(crashes.iter().map(|crash| value(crash) as f64).sum::<f64>() / crashes.len() as f64)
}

pub(super) fn recovery_time(round: &Evidence) -> Option<f64> {
    mean_of_crashes(round, |crash| crash.recovery_ns)
}

pub(super) fn replayed_events(round: &Evidence) -> Option<f64> {
    mean_of_crashes(round, |crash| crash.replayed_events)
}

pub(super) fn checkpoint_pause(round: &Evidence) -> Option<f64> {
    let recovery = recovery(round)?;
    Some(recovery.pause_ns as f64 / recovery.checkpoints as f64)
}

pub(super) fn checkpoint_bytes(round: &Evidence) -> Option<f64> {
    Some(recovery(round)?.checkpoint_bytes? as f64)
}

pub(super) fn checkpoint_cost(round: &Evidence) -> Option<f64> {
    let recovery = recovery(round).filter(|recovery| recovery.checkpoints > 0)?;
    Some(recovery.pause_ns as f64 / round.recovery?.engine_ns as f64)
}

pub(super) fn precision(round: &Evidence) -> Option<f64> {
    let difference = round.difference?;
    Some(1.0 - difference.extra as f64 / difference.emitted as f64)
}

pub(super) fn recall(round: &Evidence) -> Option<f64> {
    let difference = round.difference?;
    Some(1.0 - difference.missing as f64 / difference.expected as f64)
}
