//! The value of each metric in one round.

use indexmap::IndexMap;

use super::distribution::{Distribution, Latencies};
use super::metric::{COUNTER_PREFIX, Metric};
use crate::format::{Latency, Promptness, Round, Run, Sample};

/// Values by the metric's name. A metric that the round cannot support is absent.
#[derive(Clone, Debug, Default)]
pub struct Observations(pub IndexMap<String, f64>);

impl Observations {
    pub fn get(&self, metric: &str) -> Option<f64> {
        self.0.get(metric).copied()
    }

    fn put(&mut self, metric: &str, value: impl Into<Option<f64>>) {
        if let Some(value) = value.into().filter(|value| value.is_finite()) {
            self.0.insert(metric.to_string(), value);
        }
    }
}

/// For all queries together, or for one.
pub(super) fn observe(
    round: &Round,
    latencies: Option<&Latencies>,
    deadline_ns: u64,
    query: Option<usize>,
) -> Observations {
    let mut seen = match (round.paced(), latencies) {
        (Some(run), Some(latencies)) => observe_paced(run, latencies, deadline_ns, query),
        _ => Observations::default(),
    };
    let Some(run) = round.flat_out() else { return seen };
    let seconds = run.engine_ns as f64 / 1e9;
    let results = query.map_or(Some(run.results), |id| run.results_by_query.get(id).copied());
    seen.put("results", results.map(|results| results as f64));
    seen.put("output_throughput", results.map(|results| results as f64 / seconds));
    if let Some(information) = &run.information {
        let promptness =
            query.map_or(Some(&information.overall), |id| information.by_query.get(id));
        seen.put("information_latency", promptness.map(|p| p.ideal.exp() - p.engine.exp()));
        seen.put(
            "information_latency_published",
            promptness.map(|p| published(p, information.points)),
        );
    }
    if query.is_some() {
        return seen;
    }

    seen.put("throughput", run.events as f64 / seconds);
    seen.put("memory_peak", run.memory_peak_bytes as f64);
    seen.put("cpu", run.cpu_ns as f64);
    seen.put("setup_time", run.setup_ns as f64);
    seen.put("live_ratio", live_ratio(run));
    seen.put(
        "fuel_per_event",
        round.fuel().and_then(|run| Some(run.fuel? as f64 / run.events as f64)),
    );
    seen.put("combined_score", combined_score(&seen, run));
    for (name, count) in &run.counters {
        seen.put(&format!("{COUNTER_PREFIX}{name}"), *count as f64);
    }
    seen
}

pub(crate) fn observe_paced(
    run: &Run,
    latencies: &Latencies,
    deadline_ns: u64,
    query: Option<usize>,
) -> Observations {
    let mut seen = Observations::default();
    if let (Some(paced), None) = (&run.paced, query) {
        // The schedule starts when the first batch is due, so it is one batch's interval short.
        let offered_ns = paced.duration_ns as f64 * run.batches as f64 / (run.batches as f64 - 1.0);
        seen.put("paced_rate", run.events as f64 / offered_ns * 1e9);
        seen.put("paced_utilization", run.engine_ns as f64 / offered_ns);
        seen.put("memory_peak", run.memory_peak_bytes as f64);
    }
    for kind in Latency::REPORTED {
        let Some(distribution) = latencies.of(kind, query) else { continue };
        for (statistic, value) in statistics(&distribution) {
            let name = format!("{}_{statistic}", kind.tag(None));
            seen.put(&name, value.filter(|_| Metric::named(&name).is_ok()));
        }
        if kind == Latency::Response {
            let deadline_ns = deadline_ns as f64;
            seen.put("deadline_misses", distribution.mean_of(|ns| f64::from(ns > deadline_ns)));
            seen.put("deadline_overrun", distribution.mean_of(|ns| (ns - deadline_ns).max(0.0)));
        }
    }
    seen
}

/// For each stretch between two samples of a flat-out run, the events by its end and its metrics.
pub fn over_time(run: &Run) -> Vec<(u64, Observations)> {
    let before = [Sample::default()].into_iter().chain(run.trace.iter().copied());
    let stretches = before.zip(&run.trace).map(|(start, end)| {
        let gain = |total: fn(&Sample) -> u64| total(end) as f64 - total(&start) as f64;
        let seconds = gain(|sample| sample.engine_ns) / 1e9;
        let mut seen = Observations::default();
        seen.put("throughput", gain(|sample| sample.events) / seconds);
        seen.put("output_throughput", gain(|sample| sample.results) / seconds);
        seen.put("cpu", gain(|sample| sample.cpu_ns));
        seen.put("memory", end.memory_bytes as f64);
        seen.put("live_heap", end.heap.map(|heap| heap.live_bytes as f64));
        seen.put(
            "live_ratio",
            end.heap.map(|heap| heap.live_bytes as f64 / heap.used_bytes as f64),
        );
        (end.events, seen)
    });
    stretches.collect()
}

fn statistics(distribution: &Distribution) -> [(&'static str, Option<f64>); 7] {
    let mean = distribution.mean_of(|ns| ns);
    [
        ("mean", Some(mean)),
        ("stddev", Some(distribution.mean_of(|ns| (ns - mean).powi(2)).sqrt())),
        ("p50", distribution.quantile(0.5)),
        ("p90", distribution.quantile(0.9)),
        ("p99", distribution.quantile(0.99)),
        ("p999", distribution.quantile(0.999)),
        ("max", Some(distribution.max())),
    ]
}

/// Grabs and Lu's `1 - prod((k + 1) / (n + 1))`.
fn published(promptness: &Promptness, points: u64) -> f64 {
    1.0 - (promptness.engine * points as f64).exp()
}

/// Grabs and Lu's worst-case performance.
fn combined_score(seen: &Observations, run: &Run) -> Option<f64> {
    let bytes_per_second = seen.get("throughput")? * run.largest_event_bytes as f64;
    Some(
        bytes_per_second
            / (seen.get("system_max")? / 1e9 * seen.get("information_latency_published")?),
    )
}

fn live_ratio(run: &Run) -> f64 {
    let ratios: Vec<f64> =
        over_time(run).iter().filter_map(|(_, seen)| seen.get("live_ratio")).collect();
    ratios.iter().sum::<f64>() / ratios.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drive::simulation::Simulation;
    use crate::format::{Outcome, PassKind};
    use crate::workload::{Due, Pace, Tempo};

    const MS: f64 = 1e6;

    fn each_millisecond(due: Due) -> Pace {
        Pace {
            tempo: Some(Tempo::Rate { per_second: 1000.0, random: false }),
            due,
            ..Pace::default()
        }
    }

    fn paced(simulation: Simulation, pace: Pace) -> Observations {
        let run = simulation.paced(pace);
        observe_paced(
            &run,
            &Latencies::read(run.paced.as_ref().unwrap()).unwrap(),
            50_000_000,
            None,
        )
    }

    fn flat_out(simulation: Simulation) -> Observations {
        let mut round = Round::default();
        round.add_pass(PassKind::FlatOut, Outcome::Ok(simulation.flat_out()));
        observe(&round, None, 0, None)
    }

    #[track_caller]
    fn assert_near(seen: &Observations, metric: &str, expected: f64, share: f64) {
        let found = seen.get(metric).unwrap_or_else(|| panic!("no {metric} in {seen:?}"));
        assert!(
            (found - expected).abs() <= expected * share,
            "{metric} is {found}, not {expected}"
        );
    }

    #[test]
    fn a_stall_delays_every_event_that_falls_due_during_it() {
        let stalling = Simulation {
            cost_ns: |id| if id == 0 { 100_000_000 } else { 0 },
            ..Simulation::INSTANT
        };
        let seen = paced(stalling, each_millisecond(Due::Batch));
        assert_near(&seen, "response_p50", 0.0, 0.0);
        assert_near(&seen, "response_p99", 90.0 * MS, 0.001);
        assert_near(&seen, "response_max", 100.0 * MS, 0.001);
        assert_near(&seen, "response_mean", 5.05 * MS, 0.001);
        assert_near(&seen, "deadline_overrun", 1.275 * MS, 0.002);
        assert_near(&seen, "lateness_max", 0.0, 0.0);
        assert_near(&seen, "paced_rate", 1000.0, 1e-9);
    }

    #[test]
    fn a_late_harness_owns_up() {
        let late = Simulation { oversleep_ns: 300_000, ..Simulation::INSTANT };
        let seen = paced(late, each_millisecond(Due::Batch));
        assert_near(&seen, "response_p50", 0.3 * MS, 0.001);
        assert_near(&seen, "lateness_p50", 0.3 * MS, 0.001);
    }

    #[test]
    fn events_due_singly_wait_for_their_batch_but_the_system_latency_does_not() {
        let seen = paced(
            Simulation { batch_size: 10, ..Simulation::INSTANT },
            each_millisecond(Due::Event),
        );
        assert_near(&seen, "response_max", 9.0 * MS, 0.001);
        assert_near(&seen, "response_mean", 4.5 * MS, 0.001);
        assert_near(&seen, "system_max", 0.0, 0.0);
    }

    #[test]
    fn a_percentile_needs_enough_batches_however_many_results_they_hold() {
        let seen = paced(
            Simulation { batch_size: 11, ..Simulation::INSTANT },
            each_millisecond(Due::Batch),
        );
        assert_eq!((seen.get("response_p90"), seen.get("response_p99")), (Some(0.0), None));
    }

    #[test]
    fn every_tempo_offers_its_rate() {
        for (tempo, per_second, share) in [
            (Tempo::Rate { per_second: 5000.0, random: true }, 5000.0, 0.1),
            (Tempo::Interval { mean_ns: 100_000, random: false }, 20_000.0, 1e-9),
            (Tempo::Interval { mean_ns: 100_000, random: true }, 20_000.0, 0.1),
            (Tempo::Replay { speed: 60.0 }, 60_000.0, 1e-6),
        ] {
            let pace = Pace { tempo: Some(tempo), ..Pace::default() };
            let seen = paced(Simulation { batch_size: 2, ..Simulation::INSTANT }, pace);
            assert_near(&seen, "paced_rate", per_second, share);
        }
    }

    #[test]
    fn throughput_is_events_over_the_time_inside_calls() {
        assert_near(
            &flat_out(Simulation { cost_ns: |_| 2000, ..Simulation::INSTANT }),
            "throughput",
            5e5,
            1e-9,
        );
    }

    /// The history that docs/method.md works out.
    #[test]
    fn information_latency_is_the_published_formula() {
        let prompt = Simulation { events: 3, ..Simulation::INSTANT };
        assert_near(&flat_out(prompt), "information_latency_published", 0.625, 1e-12);
        assert_near(&flat_out(prompt), "information_latency", 0.0, 0.0);

        let holding = flat_out(Simulation { emits_after: |_| false, ..prompt });
        assert_near(&holding, "information_latency_published", 63.0 / 64.0, 1e-12);
        assert_near(&holding, "information_latency", 0.375_f64.cbrt() - 0.25, 1e-12);
    }
}
