//! What speed costs: latency and memory against throughput, and latency against load.

use std::collections::HashSet;

use super::sweep::{self, Group, Track};
use crate::analysis::{Analysis, Better, Metric, Objective, Unit};
use crate::format::Capacity;
use crate::report::capacity::{FIGURES, figure_of, load_name, probes_by_load, shown_metrics};
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::figure::{self, some_of};
use crate::report::palette::Pen;
use crate::report::subject::Subject;

const USUAL_COSTS: [Metric; 3] = [Metric::ResponseP50, Metric::ResponseP99, Metric::MemoryPeak];

/// A curve for each sweep, and points for each scenario that is in none.
pub fn groups(subject: &Subject) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut swept = HashSet::new();
    for sweep in sweep::of_params(subject) {
        swept.extend(sweep.cells().map(|cell| cell.scenario_index));
        let caption = format!("A point for each value of {}. ", figure::shortened(sweep.param, 40));
        groups.push((sweep.title.clone(), charts(subject, &sweep.tracks, sweep.marks(), &caption)));
    }
    let scenarios = subject.analysis.scenarios();
    for cells in scenarios.filter(|cells| !swept.contains(&cells[0].scenario_index)) {
        let title = figure::shortened(&cells[0].scenario.title(), 200);
        let tracks = Track::of_each_engine(subject, vec![(0.0, cells)]);
        groups.push((title, charts(subject, &tracks, Marks::Dots, "")));
    }
    groups.retain(|(_, charts)| !charts.is_empty());
    groups
}

fn charts(subject: &Subject, tracks: &[Track], marks: Marks, lead_in: &str) -> Vec<Chart> {
    let cells = || tracks.iter().flat_map(|track| &track.cells).map(|(_, cell)| *cell);
    let chart = |metric: Metric| {
        let series = tracks.iter().map(|track| {
            track.series(|_, cell| {
                let point = (cell.estimate(Metric::Throughput)?.value, cell.estimate(metric)?);
                (!cell.engine.is_baseline()).then_some(point)
            })
        });
        let series: Vec<Series> = series.collect();
        if series.iter().flat_map(|each| &each.points).filter(|(_, y)| y.is_some()).count() < 2 {
            return None;
        }
        let x = (Scale::Fitted(Unit::EventsPerSecond), "events/s, flat out");
        let y = (Scale::Fitted(metric.unit()), &*figure::heading(metric));
        Chart::new(
            metric.name(),
            &format!("{} against throughput", metric.title()),
            &format!("{lead_in}Down and to the right is better.{}", sweep::gaps(cells(), metric)),
            Plot::Curves(Curves::new(x, y, marks, series)),
        )
    };
    let costs = if subject.has_chosen_metrics { &subject.metrics[..] } else { &USUAL_COSTS };
    let costs = costs.iter().copied().filter(|metric| metric.better() == Some(Better::Lower));
    costs.filter_map(chart).collect()
}

/// The probes of a capacity search, with a chart for each unit among its metrics.
pub fn of_search(analysis: &Analysis, search: &Capacity) -> Vec<Chart> {
    let kinds = [
        (Unit::Nanoseconds, "latency", "Latency against load"),
        (Unit::Ratio, "share", "Utilization against load"),
        (Unit::Share, "misses", "Missed deadlines against load"),
        (Unit::Bytes, "memory", "Memory against load"),
    ];
    let chart = |(unit, name, title)| {
        let (curves, gaps) = search_curves(analysis, search, unit, name);
        Chart::new(name, title, &format!("{FIGURES}{gaps}"), Plot::Curves(curves))
    };
    kinds.into_iter().filter_map(chart).collect()
}

/// Returns the curves, and sentences on the points that they lack.
fn search_curves(
    analysis: &Analysis,
    search: &Capacity,
    unit: Unit,
    axis: &str,
) -> (Curves, String) {
    let (mut series, mut gaps) = (Vec::new(), String::new());
    for metric in shown_metrics(search).into_iter().filter(|metric| metric.unit() == unit) {
        let probes = probes_by_load(search).into_iter();
        let points: Vec<_> =
            probes.map(|probe| (probe.load as f64, figure_of(analysis, probe, metric))).collect();
        let lacking = points.iter().filter(|(_, y)| y.is_none());
        let lacking: Vec<String> = lacking.map(|(load, _)| figure::whole(*load)).collect();
        let label = figure::noun(metric);
        if !lacking.is_empty() {
            let loads = some_of(lacking);
            gaps += &format!(" No {label} at {loads}: the runs failed, or had too few results.");
        }
        series.push(Series { label, pen: Pen::Nth(series.len()), points });
    }
    let load = load_name(search);
    let x = (Scale::Fitted(Unit::EventsPerSecond), &*load);
    let mut curves = Curves::new(x, (Scale::Fitted(unit), axis), Marks::JoinedDots, series);
    if let Some(probe) = search.highest() {
        curves.rules.push((probe.load as f64, "highest that holds".to_string()));
    }
    if let Ok(objective) = search.objective.parse::<Objective>() {
        for (metric, limit) in objective.limits().filter(|(metric, _)| metric.unit() == unit) {
            let (noun, amount) = (figure::noun(metric), figure::amount(limit, unit));
            curves.limits.push((limit, format!("objective: {noun} {amount}")));
        }
    }
    if unit == Metric::PacedUtilization.unit() {
        curves.limits.push((1.0, "falls behind".to_string()));
    }
    (curves, gaps)
}
