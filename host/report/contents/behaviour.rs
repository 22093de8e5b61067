//! Within one scenario: how latencies are spread, and what happens in the course of a run.

use std::collections::BTreeMap;

use crate::analysis::{Cell, Distribution, Metric, Stretch, Unit, stretches};
use crate::format::{Latency, Run};
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::entries;
use crate::report::subject::Subject;

const STEPS_PER_NINE: u32 = 16;
const MOST_NINES: u32 = 4;
const BINS_PER_DECADE: f64 = 8.0;
const MOST_PHASES: usize = 12;

/// A chart over the course of a flat-out run.
struct OverARun {
    name: &'static str,
    title: &'static str,
    caption: &'static str,
    axis: &'static str,
    /// The metric that it tells more of.
    metric: Metric,
    value: fn(&Stretch) -> Option<f64>,
}

const OVER_A_RUN: [OverARun; 3] = [
    OverARun {
        name: "throughput-over-time",
        title: "Throughput over time",
        caption: "The median flat-out run.",
        axis: "events/s",
        metric: Metric::Throughput,
        value: |stretch| stretch.throughput,
    },
    OverARun {
        name: "memory-over-time",
        title: "Memory over time",
        caption: "As the host sees it, in the same run.",
        axis: "memory",
        metric: Metric::MemoryPeak,
        value: |stretch| Some(stretch.memory_bytes),
    },
    OverARun {
        name: "live-heap-over-time",
        title: "Live heap over time (self-reported)",
        caption: "The engine's own word, which is never ranked.",
        axis: "live heap, self-reported",
        metric: Metric::MemoryPeak,
        value: |stretch| stretch.live_heap_bytes,
    },
];

type Points = Vec<(f64, f64)>;

pub fn charts(subject: &Subject, cells: &[Cell]) -> Vec<Chart> {
    let mut charts = Vec::new();
    if subject.metrics.iter().any(|metric| metric.is_paced()) {
        charts.extend(response_charts(subject, cells).into_iter().flatten());
    }
    let phases = cells[0].scenario.survey.phases.iter().take(MOST_PHASES);
    let phases: Vec<_> = phases.map(|phase| (phase.first_id as f64, phase.name.clone())).collect();
    for chart in OVER_A_RUN.iter().filter(|chart| subject.metrics.contains(&chart.metric)) {
        let series = lines(subject, cells, |cell| {
            let point = |stretch: &Stretch| Some((stretch.events as f64, (chart.value)(stretch)?));
            Some(stretches(median_run(cell)?).iter().filter_map(point).collect())
        });
        let x = (Scale::Linear(Unit::EventsPerSecond), "events so far");
        let y = (Scale::Fitted(chart.metric.unit()), chart.axis);
        let curves = Curves { rules: phases.clone(), ..Curves::new(x, y, Marks::Line, series) };
        charts.extend(Chart::new(chart.name, chart.title, chart.caption, Plot::Curves(curves)));
    }
    charts
}

fn response_charts(subject: &Subject, cells: &[Cell]) -> [Option<Chart>; 3] {
    let plot = |x, y, points: fn(&Cell) -> Option<Points>| {
        Plot::Curves(Curves::new(x, y, Marks::Line, lines(subject, cells, points)))
    };
    let time = || (Scale::Fitted(Unit::Nanoseconds), "response time");
    [
        Chart::new(
            "percentiles",
            "Response time by percentile",
            "All paced runs. A line ends where too few batches had results to go on.",
            plot((Scale::Nines, "percentile"), time(), |cell| cell.responses().map(percentiles)),
        ),
        Chart::new(
            "distribution",
            "Distribution of response time",
            "All paced runs, in eight bins to a power of ten.",
            plot(
                (Scale::Logarithmic(Unit::Nanoseconds), "response time"),
                (Scale::Linear(Unit::Ratio), "% of results"),
                |cell| cell.responses().map(histogram),
            ),
        ),
        Chart::new(
            "response-over-time",
            "Response time over time",
            "The worst of any paced run, in each interval.",
            plot((Scale::Linear(Unit::Nanoseconds), "time into the run"), time(), |cell| {
                Some(worst_over_time(cell))
            }),
        ),
    ]
}

fn lines(
    subject: &Subject,
    cells: &[Cell],
    points: impl Fn(&Cell) -> Option<Points>,
) -> Vec<Series> {
    let line = |cell: &Cell| {
        Some(Series::exact(entries::legend(&[cell]), subject.pens.of(cell.engine), points(cell)?))
    };
    cells.iter().filter_map(line).collect()
}

/// Each percentile is placed at its number of nines, so that 99.9 is at 3.
fn percentiles(distribution: Distribution) -> Points {
    let steps = (0..=STEPS_PER_NINE * MOST_NINES).map(|n| f64::from(n) / f64::from(STEPS_PER_NINE));
    let median = 2_f64.log10();
    let mut nines: Vec<f64> = steps.chain([median]).collect();
    nines.sort_by(f64::total_cmp);
    let point = |at: f64| Some((at, distribution.quantile(1.0 - 10_f64.powf(-at))?));
    nines.into_iter().map_while(point).collect()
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
    let intervals = cell.timed().flat_map(|observed| &observed.intervals);
    for interval in intervals.filter(|interval| interval.kind == Latency::Response) {
        let so_far = worst.entry(interval.start_ns).or_default();
        *so_far = so_far.max(interval.max_ns);
    }
    worst.into_iter().map(|(start_ns, ns)| (start_ns as f64, ns)).collect()
}

/// One real run, since a mean of several would smooth their stalls away.
fn median_run<'a>(cell: &Cell<'a>) -> Option<&'a Run> {
    let mut runs: Vec<&Run> = cell.flat_out_runs().collect();
    runs.sort_by_key(|run| run.engine_ns);
    runs.get(runs.len() / 2).copied()
}
