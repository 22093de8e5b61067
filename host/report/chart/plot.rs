//! A chart as data.

use super::axis::{Scale, can_hold};
use crate::analysis::Estimate;
use crate::report::palette::Pen;

pub struct Chart {
    /// Tells it from its neighbours, in a file's name.
    pub name: String,
    pub title: String,
    /// What it is of, and how to read it.
    pub caption: String,
    pub plot: Plot,
}

pub enum Plot {
    Bars { scale: Scale, title: String, bars: Vec<Bar> },
    Curves(Curves),
}

pub struct Bar {
    pub label: String,
    pub pen: Pen,
    pub estimate: Estimate,
}

pub struct Curves {
    pub x: (Scale, String),
    pub y: (Scale, String),
    pub marks: Marks,
    pub series: Vec<Series>,
    /// Upright lines, each at a place along x and with a name.
    pub rules: Vec<(f64, String)>,
    /// Level lines, each at a place along y and with a name.
    pub limits: Vec<(f64, String)>,
}

impl Curves {
    pub fn new(x: (Scale, &str), y: (Scale, &str), marks: Marks, series: Vec<Series>) -> Curves {
        let [x, y] = [x, y].map(|(scale, title)| (scale, title.to_string()));
        Curves { x, y, marks, series, rules: Vec::new(), limits: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    Line,
    Dots,
    JoinedDots,
}

pub struct Series {
    pub label: String,
    pub pen: Pen,
    /// A place with no value breaks the line.
    pub points: Vec<(f64, Option<Estimate>)>,
}

impl Series {
    pub fn exact(label: String, pen: Pen, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let point = |(x, value)| (x, Some(Estimate { value, interval: None }));
        Series { label, pen, points: points.into_iter().map(point).collect() }
    }

    pub(super) fn drawn(&self) -> impl Iterator<Item = (f64, Estimate)> {
        self.points.iter().filter_map(|&(x, y)| Some((x, y?)))
    }
}

impl Chart {
    /// Leaves out what no axis can hold. None if that leaves nothing to see.
    pub fn new(name: &str, title: &str, caption: &str, mut plot: Plot) -> Option<Chart> {
        let has_marks = match &mut plot {
            Plot::Bars { bars, .. } => {
                bars.retain(|bar| can_hold(bar.estimate.value));
                !bars.is_empty()
            }
            Plot::Curves(Curves { series, marks, limits, .. }) => {
                limits.retain(|(at, _)| can_hold(*at));
                for (x, y) in series.iter_mut().flat_map(|series| &mut series.points) {
                    *y = y.filter(|y| can_hold(*x) && can_hold(y.value));
                }
                let least_points = if *marks == Marks::Line { 2 } else { 1 };
                series.retain(|series| series.drawn().count() >= least_points);
                !series.is_empty()
            }
        };
        let [name, title, caption] = [name, title, caption].map(String::from);
        has_marks.then_some(Chart { name, title, caption, plot })
    }
}
