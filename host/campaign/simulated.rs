//! Holds the metrics to simulated engines, whose true figures are known.

use crate::analysis::{Evidence, Latencies, Metric};
use crate::drive::simulation::Simulation;
use crate::format::{Due, Tempo};
use crate::workload::Pace;

const MS: f64 = 1e6;

/// Makes a paced run, and returns what gives each metric's value in it.
pub(super) fn paced(simulation: Simulation, pace: Pace) -> impl Fn(Metric) -> Option<f64> {
    let run = simulation.paced(pace);
    let latencies = Latencies::read(run.paced.as_ref().unwrap()).unwrap();
    move |metric| {
        metric.value_in(&Evidence {
            paced: Some(&run),
            latencies: Some(&latencies),
            deadline_ns: 50_000_000,
            ..Evidence::default()
        })
    }
}

fn flat_out(simulation: Simulation) -> impl Fn(Metric) -> Option<f64> {
    let run = simulation.flat_out();
    move |metric| metric.value_in(&Evidence { flat_out: Some(&run), ..Evidence::default() })
}

fn each_millisecond(due: Due) -> Pace {
    Pace { tempo: Some(Tempo::Rate { per_second: 1000.0, random: false }), due, ..Pace::default() }
}

#[track_caller]
fn assert_near(seen: &impl Fn(Metric) -> Option<f64>, metric: Metric, expected: f64, share: f64) {
    let found = seen(metric).unwrap_or_else(|| panic!("no {metric}"));
    assert!((found - expected).abs() <= expected * share, "{metric} is {found}, not {expected}");
}

#[test]
fn the_offered_rate_and_the_utilization_do_not_depend_on_how_events_are_due() {
    for due in [Due::Batch, Due::Event] {
        let half_busy = Simulation { batch_size: 100, cost_ns: |_| 500_000, ..Simulation::INSTANT };
        let seen = paced(half_busy, each_millisecond(due));
        assert_near(&seen, Metric::PacedRate, 1000.0, 1e-6);
        assert_near(&seen, Metric::PacedUtilization, 0.5, 1e-6);
    }
}

#[test]
fn a_stall_delays_every_event_that_falls_due_during_it() {
    let stalling =
        Simulation { cost_ns: |id| if id == 0 { 100_000_000 } else { 0 }, ..Simulation::INSTANT };
    let seen = paced(stalling, each_millisecond(Due::Batch));
    assert_near(&seen, Metric::ResponseP50, 0.0, 0.0);
    assert_near(&seen, Metric::ResponseP99, 90.0 * MS, 0.001);
    assert_near(&seen, Metric::ResponseMax, 100.0 * MS, 0.001);
    assert_near(&seen, Metric::ResponseMean, 5.05 * MS, 0.001);
    assert_near(&seen, Metric::DeadlineOverrun, 1.275 * MS, 0.002);
    assert_near(&seen, Metric::LatenessMax, 0.0, 0.0);
    assert_near(&seen, Metric::PacedRate, 1000.0, 1e-9);
}

#[test]
fn a_late_harness_owns_up() {
    let late = Simulation { delivering_ns: 300_000, ..Simulation::INSTANT };
    let seen = paced(late, each_millisecond(Due::Batch));
    assert_near(&seen, Metric::ResponseP50, 0.3 * MS, 0.001);
    assert_near(&seen, Metric::LatenessP50, 0.3 * MS, 0.001);
}

#[test]
fn events_due_singly_wait_for_their_batch_but_the_system_latency_does_not() {
    let seen =
        paced(Simulation { batch_size: 10, ..Simulation::INSTANT }, each_millisecond(Due::Event));
    assert_near(&seen, Metric::ResponseMax, 9.0 * MS, 0.001);
    assert_near(&seen, Metric::ResponseMean, 4.5 * MS, 0.001);
    assert_near(&seen, Metric::SystemMax, 0.0, 0.0);
}

#[test]
fn a_percentile_needs_enough_batches_however_many_results_they_hold() {
    let seen =
        paced(Simulation { batch_size: 11, ..Simulation::INSTANT }, each_millisecond(Due::Batch));
    assert_eq!((seen(Metric::ResponseP90), seen(Metric::ResponseP99)), (Some(0.0), None));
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
        assert_near(&seen, Metric::PacedRate, per_second, share);
    }
}

#[test]
fn throughput_is_events_over_the_time_inside_calls() {
    assert_near(
        &flat_out(Simulation { cost_ns: |_| 2000, ..Simulation::INSTANT }),
        Metric::Throughput,
        5e5,
        1e-9,
    );
}

/// The history that docs/statistics.md works out.
#[test]
fn information_latency_is_the_published_formula() {
    let prompt = Simulation { events: 3, ..Simulation::INSTANT };
    assert_near(&flat_out(prompt), Metric::PublishedInformationLatency, 0.625, 1e-12);
    assert_near(&flat_out(prompt), Metric::InformationLatency, 0.0, 0.0);

    let holding = flat_out(Simulation { emits_after: |_| false, ..prompt });
    assert_near(&holding, Metric::PublishedInformationLatency, 63.0 / 64.0, 1e-12);
    assert_near(&holding, Metric::InformationLatency, 0.375_f64.cbrt() - 0.25, 1e-12);
}
