//! Within one scenario: how latencies are spread, and what happens in the course of a run.

use std::collections::BTreeMap;

use super::legend;
use crate::analysis::{Analysis, Cell, Distribution, Unit, over_time};
use crate::format::{Latency, Run};
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::ranks;

const STEPS_PER_NINE: u32 = 16;
const MOST_NINES: u32 = 4;
const BINS_PER_DECADE: f64 = 8.0;
const MOST_PHASES: usize = 12;

/// For each chart over a flat-out run: its metric, title, caption, axis and unit.
const OVER_A_RUN: [(&str, &str, &str, &str, Unit); 3] = [
    (
        "throughput",
        "Throughput over time",
        "The median flat-out run.",
        "events/s",
        Unit::EventsPerSecond,
    ),
    ("memory", "Memory over time", "As the host sees it, in the same run.", "memory", Unit::Bytes),
    (
        "live_heap",
        "Live heap over time (self-reported)",
        "The engine's own word, which is never ranked.",
        "live heap, self-reported",
        Unit::Bytes,
    ),
];

type Points = Vec<(f64, f64)>;

pub(in crate::report) fn charts(analysis: &Analysis, cells: &[Cell]) -> Vec<Chart> {
    let plot = |x: (Scale, &str),
                y: (Scale, &str),
                rules,
                points: &dyn Fn(&Cell) -> Option<Points>| {
        let series = cells.iter().filter_map(|cell| {
            Some(Series::exact(legend(&[cell]), ranks::pen(analysis, cell.engine), points(cell)?))
        });
        let [x, y] = [x, y].map(|(scale, title)| (scale, title.to_string()));
        Plot::Curves(Curves { x, y, marks: Marks::Line, series: series.collect(), rules })
    };
    let response = |cell: &Cell| cell.distribution(Latency::Response);
    let time = || (Scale::Fitted(Unit::Nanoseconds), "response time");
    let mut charts = vec![
        Chart::new(
            "percentiles",
            "Response time by percentile",
            "All paced runs, as far as their batches support.",
            plot((Scale::Nines, "percentile"), time(), Vec::new(), &|cell| {
                response(cell).map(percentiles)
            }),
        ),
        Chart::new(
            "distribution",
            "Distribution of response time",
            "All paced runs, in eight bins to a power of ten.",
            plot(
                (Scale::Logarithmic(Unit::Nanoseconds), "response time"),
                (Scale::Linear(Unit::Ratio), "% of results"),
                Vec::new(),
                &|cell| response(cell).map(histogram),
            ),
        ),
        Chart::new(
            "response-over-time",
            "Response time over time",
            "The worst of any paced run, in each interval.",
            plot(
                (Scale::Linear(Unit::Nanoseconds), "time into the run"),
                time(),
                Vec::new(),
                &|cell| Some(worst_over_time(cell)),
            ),
        ),
    ];
    let phases = cells[0].scenario.survey.phases.iter().take(MOST_PHASES);
    let phases: Vec<_> = phases.map(|phase| (phase.first_id as f64, phase.name.clone())).collect();
    for (metric, title, caption, axis, unit) in OVER_A_RUN {
        let points = |cell: &Cell| {
            let stretches = over_time(median_run(cell)?).into_iter();
            Some(stretches.filter_map(|(at, seen)| Some((at as f64, seen.get(metric)?))).collect())
        };
        let x = (Scale::Linear(Unit::EventsPerSecond), "events so far");
        let plot = plot(x, (Scale::Fitted(unit), axis), phases.clone(), &points);
        charts.push(Chart::new(&format!("{metric}-over-time"), title, caption, plot));
    }
    charts.into_iter().flatten().collect()
}

fn percentiles(distribution: Distribution) -> Points {
    let nines = (0..=STEPS_PER_NINE * MOST_NINES).map(|n| f64::from(n) / f64::from(STEPS_PER_NINE));
    nines.map_while(|at| Some((at, distribution.quantile(1.0 - 10_f64.powf(-at))?))).collect()
}

/// The percentage of results in each bin, with an empty bin at each end.
fn histogram(distribution: Distribution) -> Points {
    let mut shares: BTreeMap<i32, f64> = BTreeMap::new();
    let total = distribution.count() as f64;
    for &(ns, count) in distribution.bins() {
        let bin = ((ns.max(1) as f64).log10() * BINS_PER_DECADE).floor() as i32;
        *shares.entry(bin).or_default() += 100.0 * count as f64 / total;
    }
    let ends = shares.keys().next().zip(shares.keys().next_back());
    let point = |bin: i32| {
        let middle_ns = 10_f64.powf((f64::from(bin) + 0.5) / BINS_PER_DECADE);
        (middle_ns, shares.get(&bin).copied().unwrap_or(0.0))
    };
    ends.into_iter().flat_map(|(first, last)| first - 1..=last + 1).map(point).collect()
}

fn worst_over_time(cell: &Cell) -> Points {
    let mut worst: BTreeMap<u64, f64> = BTreeMap::new();
    for (start_ns, interval) in cell.latencies().flat_map(|run| run.over_time(Latency::Response)) {
        let so_far = worst.entry(start_ns).or_default();
        *so_far = so_far.max(interval.max());
    }
    worst.into_iter().map(|(start_ns, ns)| (start_ns as f64, ns)).collect()
}

/// One real run, since a mean of several would smooth their stalls away.
fn median_run<'a>(cell: &Cell<'a>) -> Option<&'a Run> {
    let mut runs: Vec<&Run> = cell.timed_rounds().filter_map(|r| r.flat_out()).collect();
    runs.sort_by_key(|run| run.engine_ns);
    runs.get(runs.len() / 2).copied()
}
