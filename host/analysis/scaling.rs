//! Sets each cell with threads against the same engine and workload on one thread.

use std::collections::HashMap;

use super::cell::Cell;
use super::metric::Metric;
use super::statistics::{Estimate, Ratio};
use super::unit::Better;

pub(super) fn add_speed_ups(cells: &mut [Cell]) {
    let family = |cell: &Cell| (cell.scenario.title_without_threads(), cell.engine_index);
    let on_one_thread = cells.iter().filter(|cell| cell.scenario.threads == Some(1));
    let on_one_thread: HashMap<_, &Cell> = on_one_thread.map(|cell| (family(cell), cell)).collect();
    let speed_ups = cells.iter().map(|cell| {
        cell.scenario.threads?;
        speed_up(cell, on_one_thread.get(&family(cell))?)
    });
    let speed_ups: Vec<Option<Estimate>> = speed_ups.collect();
    for (cell, speed_up) in cells.iter_mut().zip(speed_ups) {
        cell.speed_up = speed_up;
    }
}

/// The two are different scenarios and share no rounds, so their runs are not paired.
fn speed_up(cell: &Cell, on_one_thread: &Cell) -> Option<Estimate> {
    if !cell.machine.is_like(on_one_thread.machine) {
        return None;
    }
    let [own, base] = [cell, on_one_thread].map(|cell| cell.log_estimate(Metric::Throughput));
    let logs = own?.minus(base?);
    if std::ptr::eq(cell, on_one_thread) {
        return Some(Estimate::exact(1.0));
    }
    Some(Ratio::of_logs(logs, Better::Higher).estimate)
}
