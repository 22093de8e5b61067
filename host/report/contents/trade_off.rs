//! What speed costs: latency and memory against throughput, and latency against load.

use std::collections::HashSet;

use super::standing::heading;
use super::sweep::{series, sweeps};
use super::{Group, axis_title};
use crate::analysis::{Analysis, Cell, Metric, Unit};
use crate::record::Capacity;
use crate::report::capacity::{load_name, probes_by_load, shown_metrics};
use crate::report::chart::{Chart, Curves, Marks, Pen, Plot, Scale, Series};
use crate::report::figure;

/// A curve for each sweep, and points for each scenario that is in none.
pub(in crate::report) fn groups(analysis: &Analysis) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut swept = HashSet::new();
    for sweep in sweeps(analysis) {
        swept.extend(sweep.steps.iter().map(|(_, cells)| cells[0].scenario_index));
        let caption = format!("A point for each value of {}. ", figure::shortened(sweep.param, 40));
        groups.push((sweep.title.clone(), charts(analysis, &sweep.steps, sweep.marks(), &caption)));
    }
    for cells in analysis.scenarios().filter(|cells| !swept.contains(&cells[0].scenario_index)) {
        let title = figure::shortened(&cells[0].scenario.title(), 200);
        groups.push((title, charts(analysis, &[(0.0, cells)], Marks::Dots, "")));
    }
    groups.retain(|(_, charts)| !charts.is_empty());
    groups
}

fn charts(
    analysis: &Analysis,
    steps: &[(f64, &[Cell])],
    marks: Marks,
    caption: &str,
) -> Vec<Chart> {
    let chart = |metric: Metric| {
        let series = series(analysis, steps, |_, cell| {
            (!cell.engine.is_baseline()).then_some(())?;
            Some((cell.estimate("throughput")?.value, cell.estimate(metric.name)?))
        });
        let points = series.iter().flat_map(|series| &series.points);
        (points.filter(|(_, y)| y.is_some()).count() > 1).then_some(())?;
        let x = (Scale::Fitted(Unit::EventsPerSecond), "events/s, flat out".to_string());
        let y = (Scale::Fitted(metric.unit), axis_title(metric.name, metric));
        Chart::new(
            metric.name,
            &format!("{} against throughput", heading(metric)),
            &format!("{caption}Down and to the right is better."),
            Plot::Curves(Curves { x, y, marks, series, rules: Vec::new() }),
        )
    };
    let costs = ["response_p50", "response_p99", "memory_peak"].map(Metric::named);
    costs.into_iter().flatten().filter_map(chart).collect()
}

/// The probes of a capacity search, with a chart for each unit among its metrics.
pub(in crate::report) fn of_search(analysis: &Analysis, search: &Capacity) -> Vec<Chart> {
    let (metrics, probes) = (shown_metrics(search), probes_by_load(search));
    let kinds = [
        (Unit::Nanoseconds, "latency", "Latency against load"),
        (Unit::Ratio, "share", "Utilization against load"),
        (Unit::Bytes, "memory", "Memory against load"),
    ];
    let chart = |(unit, name, title): (Unit, &str, &str)| {
        let of_unit = metrics.iter().filter(|metric| metric.unit == unit).enumerate();
        let series = of_unit.map(|(place, metric)| {
            let median = |scenario| analysis.cell(scenario, 0)?.median(metric.name);
            let points = probes.iter().map(|probe| (probe.load as f64, median(probe.scenario)));
            Series {
                label: metric.name.to_string(),
                pen: Pen::Nth(place),
                points: points.collect(),
            }
        });
        let highest =
            search.highest().map(|probe| (probe.load as f64, "highest that holds".into()));
        let curves = Curves {
            x: (Scale::Fitted(Unit::EventsPerSecond), load_name(search).to_string()),
            y: (Scale::Fitted(unit), name.to_string()),
            marks: Marks::JoinedDots,
            series: series.collect(),
            rules: Vec::from_iter(highest),
        };
        Chart::new(name, title, "The median run of each probe.", Plot::Curves(curves))
    };
    kinds.into_iter().filter_map(chart).collect()
}
