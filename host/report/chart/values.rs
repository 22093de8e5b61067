//! A chart's curves as a table. Each row says where it is drawn, so that a page can show it on hover.

use super::axis::Scale;
use super::plot::{Curves, Marks};
use crate::report::figure::NONE;
use crate::report::table::{Entry, Table};

const MOST_ROWS_OF_LINES: usize = 25;

/// From a point to its pixel.
pub(super) type Locate<'a> = &'a dyn Fn(f64, f64) -> (i32, i32);

pub(super) fn table(curves: &Curves, locate: Locate) -> Table {
    if curves.marks == Marks::Line { of_lines(curves, locate) } else { of_dots(curves, locate) }
}

/// A row for each dot.
fn of_dots(curves: &Curves, locate: Locate) -> Table {
    let ((x_scale, x_title), (y_scale, y_title)) = (&curves.x, &curves.y);
    let mut table = Table::new("", &[""]);
    table.number_column(x_title);
    table.number_column(y_title);
    for series in &curves.series {
        for (x, y) in series.drawn() {
            let mut value = Entry::from(y_scale.text(y.value));
            if let Some((low, high)) = y.interval {
                value = value.beside(format!("{} to {}", y_scale.text(low), y_scale.text(high)));
            }
            let name = Entry::from(&series.label).keyed(series.pen);
            let (left, top) = locate(x, y.value);
            let data = [("x", left.to_string()), ("y", top.to_string())];
            table.row_with(data, [name, x_scale.text(x).into(), value]);
        }
    }
    table
}

/// A row for each of some evenly spread places along x, and a column for each line.
fn of_lines(curves: &Curves, locate: Locate) -> Table {
    let mut places: Vec<f64> = curves.series.iter().flat_map(|s| s.drawn()).map(|p| p.0).collect();
    places.sort_by(f64::total_cmp);
    places.dedup();
    if let Scale::Nines = curves.x.0 {
        places.retain(|nines| nines.fract() == 0.0 || *nines == 2_f64.log10());
    }
    let step = places.len().div_ceil(MOST_ROWS_OF_LINES).max(1);

    let mut table = Table::new(&curves.y.1, &[]);
    table.text_column(&curves.x.1);
    curves.series.iter().for_each(|series| table.number_column(&series.label));
    for x in places.into_iter().step_by(step) {
        let mut row = vec![Entry::from(curves.x.0.text(x))];
        for series in &curves.series {
            let point = series.drawn().find(|(at, _)| *at == x);
            row.push(point.map_or(NONE.into(), |(_, y)| curves.y.0.text(y.value).into()));
        }
        table.row_with([("x", locate(x, 0.0).0.to_string())], row);
    }
    table
}
