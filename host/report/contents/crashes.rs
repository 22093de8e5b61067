//! Response time along a paced run with crashes.

use super::sweep::Group;
use crate::analysis::{Cell, Unit};
use crate::format::Recovery;
use crate::report::chart::{Chart, Curves, Marks, Plot, Scale, Series};
use crate::report::subject::Subject;
use crate::report::{entries, figure};

/// More upright lines than this would hide the curves.
const MOST_MARKED_CRASHES: usize = 12;

pub fn groups(subject: &Subject) -> Vec<Group> {
    let group = |cells: &[Cell]| {
        let chart = across_crashes(subject, cells)?;
        Some((figure::shortened(&cells[0].scenario.title(), 200), vec![chart]))
    };
    subject.analysis.scenarios().filter_map(group).collect()
}

fn paced<'a>(cell: &Cell<'a>) -> Option<&'a Recovery> {
    cell.timed().find_map(|observed| observed.round.paced_recovery()?.recovery.as_ref())
}

fn across_crashes(subject: &Subject, cells: &[Cell]) -> Option<Chart> {
    let line = |cell: &Cell| {
        let points = paced(cell)?.responses_ns.iter().map(|&(at, ns)| (at as f64, ns as f64));
        Some(Series::exact(entries::legend(&[cell]), subject.pens.of(cell.engine), points))
    };
    let x = (Scale::Linear(Unit::Nanoseconds), "time into the run");
    let y = (Scale::Fitted(Unit::Nanoseconds), "response time");
    let mut curves = Curves::new(x, y, Marks::Line, cells.iter().filter_map(line).collect());
    // Every engine meets the same crashes.
    let crashes = &cells.iter().find_map(paced)?.crashes;
    if crashes.len() <= MOST_MARKED_CRASHES {
        let times_ns = crashes.iter().filter_map(|crash| crash.due_ns);
        curves.rules = times_ns.map(|ns| (ns as f64, "crash".to_string())).collect();
    }
    Chart::new(
        "response-across-crashes",
        "Response time across crashes",
        "The worst in each interval of one paced run. Events go on falling due while an engine \
         takes a checkpoint or recovers.",
        Plot::Curves(curves),
    )
}
