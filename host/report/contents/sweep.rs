//! Curves of a metric against a swept param, or a swept option of an engine.

use indexmap::{IndexMap, IndexSet};

use super::standing::direction;
use crate::analysis::{Cell, Estimate, Metric, Source, Unit};
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::figure::{self, label, some_of};
use crate::report::palette::Pen;
use crate::report::subject::Subject;
use crate::report::{each_query, entries, options};
use crate::text::parse_duration_ns;

/// Charts of one workload or sweep, under a title.
pub type Group = (String, Vec<Chart>);

/// Cells that differ in one param or option alone.
pub(super) struct Sweep<'a> {
    pub title: String,
    pub param: &'a str,
    scale: Scale,
    pub tracks: Vec<Track<'a>>,
}

/// The cells that one curve passes through.
pub(super) struct Track<'a> {
    label: String,
    pen: Pen,
    /// Each with its place along the axis, rising.
    pub cells: Vec<(f64, &'a Cell<'a>)>,
}

pub fn groups(subject: &Subject, with_counters: bool) -> Vec<Group> {
    let mut groups = Vec::new();
    for sweep in of_params(subject).into_iter().chain(of_options(subject)) {
        let chart = |&metric: &Metric| sweep.chart(metric.name(), metric, |c| c.estimate(metric));
        let mut charts: Vec<Chart> = subject.metrics.iter().filter_map(chart).collect();
        if with_counters {
            charts.extend(sweep.counter_charts());
        }
        if !charts.is_empty() {
            groups.push((sweep.title, charts));
        }
    }
    groups
}

/// A sweep for each param and each setting of the other params, with a track for each engine.
pub(super) fn of_params<'a>(subject: &Subject<'a>) -> Vec<Sweep<'a>> {
    let mut sweeps = Vec::new();
    for (workload, mut scenarios) in subject.by_workload() {
        // The queries that are run alone have a table of their own, and no order to draw them in.
        scenarios.retain(|cells| !each_query::is_one_query(cells));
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
                let (values, scenarios): (Vec<&str>, Vec<&[Cell]>) = steps.into_iter().unzip();
                let (scale, places) = lay_out(&values);
                let title = figure::shortened(&format!("{workload}{others} by {param}"), 200);
                let tracks =
                    Track::of_each_engine(subject, places.into_iter().zip(scenarios).collect());
                sweeps.push(Sweep { title, param, scale, tracks });
            }
        }
    }
    sweeps
}

/// A sweep for each scenario and option, with a track for each setting of the other options.
fn of_options<'a>(subject: &Subject<'a>) -> Vec<Sweep<'a>> {
    let analysis = subject.analysis;
    let mut sweeps = Vec::new();
    for key in options::swept_keys(&analysis.set.manifest.engines) {
        for cells in analysis.scenarios() {
            let mut families: IndexMap<_, Vec<(&str, &Cell)>> = IndexMap::new();
            for cell in cells {
                if let Some(value) = options::value(cell.engine, key) {
                    families
                        .entry(options::apart_from(cell.engine, key))
                        .or_default()
                        .push((value, cell));
                }
            }
            families.retain(|_, members| members.len() > 1);
            let values: IndexSet<&str> =
                families.values().flatten().map(|(value, _)| *value).collect();
            let (scale, places) = lay_out(&Vec::from_iter(values.iter().copied()));
            let place_of: IndexMap<&str, f64> = values.into_iter().zip(places).collect();

            let mut tracks = Vec::new();
            for members in families.into_values() {
                let (value, first) = members[0];
                let name = entries::legend(&[first])
                    .replace(&format!("{key}={value}"), &format!("{key}=*"));
                let cells = members.iter().map(|(value, cell)| (place_of[value], *cell)).collect();
                tracks.push(Track::new(name, subject.pens.of(first.engine), cells));
            }
            let title = figure::shortened(&format!("{} by {key}", cells[0].scenario.title()), 200);
            sweeps.push(Sweep { title, param: key, scale, tracks });
        }
    }
    sweeps
}

/// The axis for some values, and each one's place on it.
fn lay_out(values: &[&str]) -> (Scale, Vec<f64>) {
    let read_all = |read: fn(&str) -> Option<f64>| -> Option<Vec<f64>> {
        values.iter().map(|value| read(value)).collect()
    };
    if let Some(numbers) = read_all(|text| text.parse().ok().filter(|n: &f64| n.is_finite())) {
        return (Scale::Fitted(PLAIN_NUMBER), numbers);
    }
    if let Some(durations) = read_all(|text| parse_duration_ns(text).ok().map(|ns| ns as f64)) {
        return (Scale::Fitted(Unit::Nanoseconds), durations);
    }
    let names = values.iter().map(|value| value.to_string()).collect();
    (Scale::Names(names), (0..values.len()).map(|place| place as f64).collect())
}

/// A rate's figures are plain numbers with k and M.
const PLAIN_NUMBER: Unit = Unit::EventsPerSecond;

impl<'a> Track<'a> {
    fn new(label: String, pen: Pen, mut cells: Vec<(f64, &'a Cell<'a>)>) -> Track<'a> {
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        Track { label, pen, cells }
    }

    /// Through some scenarios, each of which has its place along the axis.
    pub fn of_each_engine(subject: &Subject, steps: Vec<(f64, &'a [Cell<'a>])>) -> Vec<Track<'a>> {
        let tracks = subject.analysis.engines().map(|(index, engine)| {
            let own = steps.iter().filter_map(|(at, cells)| {
                Some((*at, cells.iter().find(|cell| cell.engine_index == index)?))
            });
            let name = entries::legend(&own.clone().map(|(_, cell)| cell).collect::<Vec<_>>());
            Track::new(name, subject.pens.of(engine), own.collect())
        });
        tracks.collect()
    }

    /// A cell with no point breaks the line.
    pub fn series(&self, point: impl Fn(f64, &Cell) -> Option<(f64, Estimate)>) -> Series {
        let points = self.cells.iter().map(|&(at, cell)| match point(at, cell) {
            Some((x, y)) => (x, Some(y)),
            None => (at, None),
        });
        Series { label: self.label.clone(), pen: self.pen, points: points.collect() }
    }
}

/// Names the cells of a chart that have no point, and says why.
pub(super) fn gaps<'a>(cells: impl Iterator<Item = &'a Cell<'a>>, metric: Metric) -> String {
    let mut by_reason: IndexMap<String, Vec<String>> = IndexMap::new();
    for cell in cells.filter(|cell| !cell.engine.is_baseline() && cell.estimate(metric).is_none()) {
        let reason = if cell.estimate(Metric::ResponseMax).is_some() && metric.is_paced() {
            "too few batches had results for this percentile".to_string()
        } else if cell.measured().next().is_none() {
            "no verified answer".to_string()
        } else if metric.is_paced() {
            "no paced run had results".to_string()
        } else {
            "not measured".to_string()
        };
        let (engine, swept) = (label(&cell.engine.label), label(&cell.scenario.swept_text()));
        let name = if swept.is_empty() { engine } else { format!("{engine} at {swept}") };
        by_reason.entry(reason).or_default().push(name);
    }
    let sentence = |(reason, names)| format!(" No point for {}: {reason}.", some_of(names));
    by_reason.into_iter().map(sentence).collect()
}

impl<'a> Sweep<'a> {
    /// Only what has an order is joined by a line.
    pub fn marks(&self) -> Marks {
        if let Scale::Names(_) = self.scale { Marks::Dots } else { Marks::JoinedDots }
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a Cell<'a>> {
        self.tracks.iter().flat_map(|track| &track.cells).map(|(_, cell)| *cell)
    }

    fn counter_charts(&self) -> Vec<Chart> {
        let figures = self.cells().flat_map(Cell::figures);
        let names: IndexSet<String> =
            figures.filter(|each| each.metric == Metric::Counter).map(|each| each.name).collect();
        let chart = |name: &String| {
            let count =
                |cell: &Cell| cell.figures().into_iter().find(|f| f.name == *name)?.estimate;
            self.chart(name, Metric::Counter, count)
        };
        names.iter().filter_map(chart).collect()
    }

    fn chart(
        &self,
        name: &str,
        metric: Metric,
        value: impl Fn(&Cell) -> Option<Estimate>,
    ) -> Option<Chart> {
        let series: Vec<Series> = self
            .tracks
            .iter()
            .map(|track| track.series(|at, cell| Some((at, value(cell)?))))
            .collect();
        let mut values = series.iter().flat_map(|series| &series.points).filter_map(|(_, y)| *y);
        let has_intervals = values.any(|estimate| estimate.interval.is_some());
        let whiskers = if has_intervals { " Whiskers are 95% intervals." } else { "" };
        let (title, caption, axis) = if metric.source() == Source::SelfReport {
            (name, "Self-reported.".to_string(), format!("{name}, self-reported"))
        } else {
            let caption = format!("{}{whiskers}{}", direction(metric), gaps(self.cells(), metric));
            (metric.title(), caption, figure::heading(metric))
        };
        let unit = if metric == Metric::Counter { PLAIN_NUMBER } else { metric.unit() };
        let (x, y) = ((self.scale.clone(), self.param), (Scale::Fitted(unit), axis.as_str()));
        Chart::new(name, title, &caption, Plot::Curves(Curves::new(x, y, self.marks(), series)))
    }
}
