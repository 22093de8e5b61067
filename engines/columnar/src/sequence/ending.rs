use cepbench_sdk::queries::AfterMatch;

use super::clock::{Clock, Start};
use super::level::{Level, Run};
use crate::archive::Archive;
use crate::feeds::Input;
use crate::outlet::{CHUNK_ROWS, Outlet};
use crate::sink::Sink;

/// A place at which no attempt begins.
pub const STOPPED: u64 = u64::MAX;

/// The queries that end at one level and have the same target. It lists their matches.
pub struct Ending {
    /// The step whose event is the target.
    pub target: usize,
    /// A column is named by its step, and its place in that level's log.
    pub outlet: Outlet<(usize, usize)>,
    /// For each step, the matches' rows in its log.
    rows: Vec<Vec<u32>>,
    after_match: Option<AfterMatch>,
    /// By partition. Attempts do not affect each other, so to end them all is to ignore from then
    /// on those that began before this place.
    fresh_from: Vec<u64>,
}

impl Ending {
    pub fn new(target: usize, steps: usize, after_match: Option<AfterMatch>) -> Ending {
        let (outlet, fresh_from) = Default::default();
        Ending { target, outlet, rows: vec![Vec::new(); steps], after_match, fresh_from }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.fresh_from);
    }

    pub fn fresh_from(&self, partition: usize) -> u64 {
        self.fresh_from.get(partition).copied().unwrap_or(0)
    }

    /// Lists the matches of the last level's new entries.
    #[inline(never)]
    pub fn run(
        &mut self,
        levels: &[&Level],
        input: &Input<'_>,
        clock: Clock<'_>,
        sink: &mut Sink<'_>,
    ) {
        let last = levels[levels.len() - 1];
        let mut path = vec![(0, Run::default()); levels.len()];
        for (row, &event) in (last.entries.len() - last.made.len()..).zip(&last.made) {
            let entry = &last.entries[row];
            let partition = entry.partition as usize;
            let place = self.fresh_from(partition);
            let horizon = Start { place, ..clock.horizon_at(input, event as usize) };
            if !entry.start.is_after(horizon) {
                continue;
            }
            let time_ns = input.values.frame.times_ns[event as usize];
            let trigger = input.values.frame.triggers[event as usize];
            let picks_one = matches!(self.after_match, Some(AfterMatch::Skip | AfterMatch::Stop));
            let mut push = |path: &[(usize, Run)]| self.push(levels, path, time_ns, trigger, sink);
            if picks_one {
                walk(levels, row, horizon, &mut path, |_| {});
                push(&path);
            } else {
                walk(levels, row, horizon, &mut path, push);
            }
            if let Some(after) = self.after_match {
                self.fresh_from.resize(self.fresh_from.len().max(partition + 1), 0);
                self.fresh_from[partition] =
                    if after == AfterMatch::Stop { STOPPED } else { entry.place + 1 };
            }
        }
        self.flush(levels, sink);
    }

    #[inline(always)]
    fn push(
        &mut self,
        levels: &[&Level],
        path: &[(usize, Run)],
        time_ns: i64,
        trigger: u64,
        sink: &mut Sink<'_>,
    ) {
        let target = levels[self.target].entries[path[self.target].0].target;
        self.outlet.stamp(time_ns, trigger, target);
        self.rows.iter_mut().zip(path).for_each(|(rows, (row, _))| rows.push(*row as u32));
        if self.outlet.rows() >= CHUNK_ROWS {
            self.flush(levels, sink);
        }
    }

    #[inline(never)]
    fn flush(&mut self, levels: &[&Level], sink: &mut Sink<'_>) {
        for ((step, place), vector) in &mut self.outlet.columns {
            vector.gather(&levels[*step].log.column(*place), &self.rows[*step]);
        }
        self.outlet.flush(sink);
        self.rows.iter_mut().for_each(Vec::clear);
    }
}

/// Visits each match that ends at one row of the last level, newest first. No entry that it tries
/// is a dead end, and it leaves in `path` the match whose every event is the oldest possible.
///
/// `path` has for each step the match's row there, and the entries that are left to try.
#[inline]
fn walk(
    levels: &[&Level],
    last_row: usize,
    horizon: Start,
    path: &mut [(usize, Run)],
    mut visit: impl FnMut(&[(usize, Run)]),
) {
    let last = levels.len() - 1;
    path[last].0 = last_row;
    let Some(mut step) = last.checked_sub(1) else { return visit(path) };
    path[step].1 = levels[last].entries[last_row].run;
    while step < last {
        let Run { newest, floor } = path[step].1;
        let Some((row, found)) = levels[step].live(newest, floor, horizon) else {
            step += 1;
            continue;
        };
        path[step] = (row, Run { newest: found.previous, floor });
        if step == 0 {
            visit(path);
        } else {
            step -= 1;
            path[step].1 = found.run;
        }
    }
}
