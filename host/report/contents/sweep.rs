//! Curves of a metric against a swept param.

use indexmap::{IndexMap, IndexSet};

use super::standing::{direction, heading, main_metrics};
use super::{Group, axis_title, by_workload, is_self_reported, legend};
use crate::analysis::{Analysis, Cell, Estimate, Metric, Unit};
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::{figure, ranks};
use crate::text::parse_duration_ns;

/// Scenarios of one workload that differ in one param alone.
pub(super) struct Sweep<'a> {
    pub title: String,
    pub param: &'a str,
    pub scale: Scale,
    /// Each scenario's place along the axis, rising.
    pub steps: Vec<(f64, &'a [Cell<'a>])>,
}

pub(in crate::report) fn groups(analysis: &Analysis, with_counters: bool) -> Vec<Group> {
    let main = main_metrics(analysis);
    let groups = sweeps(analysis).into_iter().map(|sweep| {
        let mut metrics: IndexMap<String, Metric> =
            main.iter().map(|metric| (metric.name.to_string(), *metric)).collect();
        if with_counters {
            let all = sweep.steps.iter().flat_map(|(_, cells)| *cells).flat_map(Cell::estimates);
            metrics.extend(all.filter(|(_, m, _)| m.unit == Unit::Count).map(|(n, m, _)| (n, m)));
        }
        let charts =
            metrics.iter().filter_map(|(name, metric)| sweep.chart(analysis, name, *metric));
        (sweep.title.clone(), charts.collect())
    });
    groups.filter(|(_, charts): &Group| !charts.is_empty()).collect()
}

pub(super) fn sweeps<'a>(analysis: &'a Analysis) -> Vec<Sweep<'a>> {
    let mut sweeps = Vec::new();
    for (workload, scenarios) in by_workload(analysis) {
        let params = scenarios.iter().flat_map(|cells| cells[0].scenario.swept.keys());
        for param in params.collect::<IndexSet<_>>() {
            let mut by_others: IndexMap<String, Vec<(&str, &[Cell])>> = IndexMap::new();
            for cells in &scenarios {
                let swept = &cells[0].scenario.swept;
                let Some(value) = swept.get(param) else { continue };
                let others = swept.iter().filter(|(key, _)| *key != param);
                let others: String = others.map(|(key, value)| format!(" {key}={value}")).collect();
                by_others.entry(others).or_default().push((value, cells));
            }
            for (others, steps) in by_others.into_iter().filter(|(_, steps)| steps.len() > 1) {
                let title = figure::shortened(&format!("{workload}{others} by {param}"), 200);
                sweeps.push(Sweep::new(title, param, steps));
            }
        }
    }
    sweeps
}

impl<'a> Sweep<'a> {
    fn new(title: String, param: &'a str, steps: Vec<(&str, &'a [Cell<'a>])>) -> Sweep<'a> {
        let read_all = |read: fn(&str) -> Option<f64>| -> Option<Vec<f64>> {
            steps.iter().map(|(value, _)| read(value)).collect()
        };
        let numbers = read_all(|text| text.parse().ok().filter(|n: &f64| n.is_finite()));
        let durations = read_all(|text| parse_duration_ns(text).ok().map(|ns| ns as f64));
        let (scale, places) = match (numbers, durations) {
            // A rate's figures are plain numbers with k and M.
            (Some(numbers), _) => (Scale::Fitted(Unit::EventsPerSecond), numbers),
            (_, Some(durations)) => (Scale::Fitted(Unit::Nanoseconds), durations),
            _ => (
                Scale::Names(steps.iter().map(|(value, _)| value.to_string()).collect()),
                (0..steps.len()).map(|place| place as f64).collect(),
            ),
        };
        let mut steps: Vec<_> = places.into_iter().zip(steps.iter().map(|step| step.1)).collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        Sweep { title, param, scale, steps }
    }

    /// Only what has an order is joined by a line.
    pub fn marks(&self) -> Marks {
        if let Scale::Names(_) = self.scale { Marks::Dots } else { Marks::JoinedDots }
    }

    fn chart(&self, analysis: &Analysis, name: &str, metric: Metric) -> Option<Chart> {
        let series = series(analysis, &self.steps, |at, cell| Some((at, cell.estimate(name)?)));
        let (title, caption, axis) = match is_self_reported(metric) {
            true => (name, "Self-reported".to_string(), format!("{name}, self-reported")),
            false => (heading(metric), direction(metric).to_string(), axis_title(name, metric)),
        };
        let mut points = series.iter().flat_map(|series| &series.points);
        let has_intervals = points.any(|(_, y)| y.is_some_and(|y| y.interval.is_some()));
        let whiskers = if has_intervals { " Whiskers are 95% intervals." } else { "" };
        let unit = if metric.unit == Unit::Count { Unit::EventsPerSecond } else { metric.unit };
        let (x, y) = ((self.scale.clone(), self.param.to_string()), (Scale::Fitted(unit), axis));
        let curves = Curves { x, y, marks: self.marks(), series, rules: Vec::new() };
        Chart::new(name, title, &format!("{caption}.{whiskers}"), Plot::Curves(curves))
    }
}

/// For each engine, a point at each step where it has one.
pub(super) fn series(
    analysis: &Analysis,
    steps: &[(f64, &[Cell])],
    point: impl Fn(f64, &Cell) -> Option<(f64, Estimate)>,
) -> Vec<Series> {
    let engines = analysis.set.manifest.engines.iter().enumerate();
    let series = engines.map(|(index, engine)| {
        let own =
            steps.iter().map(|(at, cells)| (*at, cells.iter().find(|c| c.engine_index == index)));
        let cells: Vec<&Cell> = own.clone().filter_map(|(_, cell)| cell).collect();
        let points = own.map(|(at, cell)| match cell.and_then(|cell| point(at, cell)) {
            Some((x, y)) => (x, Some(y)),
            None => (at, None),
        });
        Series {
            label: legend(&cells),
            pen: ranks::pen(analysis, engine),
            points: points.collect(),
        }
    });
    series.collect()
}
