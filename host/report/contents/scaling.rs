//! Curves of speed-up, efficiency and skew against the number of threads.

use super::sweep::{Group, Track};
use crate::analysis::{Cell, Metric, Unit};
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::figure::{self, counted};
use crate::report::palette::Pen;
use crate::report::subject::Subject;
use crate::report::threads::{Family, cells_of, families};

pub fn groups(subject: &Subject) -> Vec<Group> {
    let mut groups = Vec::new();
    for (title, family) in families(subject).iter().filter(|(_, family)| family.len() > 1) {
        let metrics = [Metric::SpeedUp, Metric::Efficiency, Metric::Skew];
        let charts: Vec<Chart> =
            metrics.into_iter().filter_map(|metric| chart(subject, family, metric)).collect();
        if !charts.is_empty() {
            groups.push((figure::shortened(title, 200), charts));
        }
    }
    groups
}

/// None unless some engine has the metric on several threads.
fn chart(subject: &Subject, family: &Family, metric: Metric) -> Option<Chart> {
    cells_of(family).find(|(threads, cell)| *threads > 1 && cell.estimate(metric).is_some())?;
    let steps: Vec<(f64, &[Cell])> =
        family.iter().map(|&(threads, cells)| (threads.into(), cells)).collect();
    let ideal = steps.iter().map(|&(at, _)| (at, if metric == Metric::SpeedUp { at } else { 1.0 }));
    let ideal = Series::exact("ideal".to_string(), Pen::Baseline, ideal);
    let tracks = Track::of_each_engine(subject, steps);
    let of_track = |track: &Track| track.series(|at, cell| Some((at, cell.estimate(metric)?)));
    let series = tracks.iter().map(of_track).chain([ideal]).collect();

    let noun = figure::noun(metric);
    let (x, y) = ((Scale::Linear(Unit::Count), "threads"), (Scale::Linear(Unit::Ratio), &*noun));
    let mut curves = Curves::new(x, y, Marks::JoinedDots, series);
    let mut caption = metric.definition().to_string();
    if let Some((_, cell)) = cells_of(family).find(|(_, cell)| cell.has_more_threads_than_cores()) {
        let cores = counted(cell.machine.cores, "core");
        caption += &format!(" The process could use {cores}, so more threads had to take turns.");
        curves.rules.push((cell.machine.cores as f64, cores));
    }
    Chart::new(metric.name(), metric.title(), &caption, Plot::Curves(curves))
}
