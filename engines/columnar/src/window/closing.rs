//! Plans the windows that close after their events: `TUMBLING`, `HOPPING` and `SESSION`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cepbench_sdk::NO_TRIGGER;
use serde::{Deserialize, Serialize};

use super::script::{Script, Step};
use super::span::Closure;
use crate::outlet::CHUNK_ROWS;

/// The windows that a script reads.
#[derive(Default)]
pub struct Closed {
    pub times_ns: Vec<i64>,
    pub triggers: Vec<u64>,
    /// Only where the clock closed them.
    pub starts_ns: Vec<i64>,
}

/// A call's events, by row, and its watermark.
pub struct Arrivals<'a> {
    pub times_ns: &'a [i64],
    /// Only where events close the windows.
    pub triggers: &'a [u64],
    pub watermark_ns: i64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Group {
    /// How many events it has had since it was last empty.
    count: u64,
    first_ns: i64,
    last_ns: i64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Closing {
    groups: Vec<Group>,
    /// Hopping: the start of the oldest window that has an event, and the groups in that window.
    start_ns: i64,
    open: Vec<u32>,
    /// Each group that has a session, once, with a time before which that cannot end.
    sessions: BinaryHeap<Reverse<(i64, u32)>>,
}

impl Closing {
    pub fn is_empty(&self, group: usize) -> bool {
        self.groups[group].count == 0
    }

    /// Plans the rows from `row` on, and then the windows that the watermark closes. If it stops
    /// early because many windows have closed, it gives the row from which to go on.
    pub fn plan(
        &mut self,
        closure: Closure,
        (arrivals, row): (&Arrivals<'_>, usize),
        script: &mut Script,
        closed: &mut Closed,
    ) -> Option<usize> {
        self.groups.resize(script.group_bound, Group::default());
        match closure {
            Closure::Count { size } => self.plan_counts(size, arrivals, script, closed),
            Closure::Session { gap_ns } => self.plan_sessions(gap_ns, arrivals, script, closed),
            Closure::Hopping { length_ns, every_ns } => {
                return self.plan_hops([length_ns, every_ns], (arrivals, row), script, closed);
            }
        }
        None
    }

    #[inline(never)]
    fn plan_counts(
        &mut self,
        size: u64,
        arrivals: &Arrivals<'_>,
        script: &mut Script,
        closed: &mut Closed,
    ) {
        let mut planned = 0;
        for (row, &time_ns) in arrivals.times_ns.iter().enumerate() {
            let group = script.groups[row];
            let count = &mut self.groups[group as usize].count;
            *count += 1;
            if *count == size {
                *count = 0;
                script.add(planned..row + 1, 0);
                planned = row + 1;
                script.read_whole(group);
                script.clear(group);
                closed.times_ns.push(time_ns);
                closed.triggers.push(arrivals.triggers[row]);
            }
        }
        script.add(planned..arrivals.times_ns.len(), 0);
    }

    #[inline(never)]
    fn plan_sessions(
        &mut self,
        gap_ns: i64,
        arrivals: &Arrivals<'_>,
        script: &mut Script,
        closed: &mut Closed,
    ) {
        let mut close = |group: u32, state: &Group, script: &mut Script| {
            script.read.push(group);
            closed.times_ns.push(state.last_ns + gap_ns - 1);
            closed.triggers.push(NO_TRIGGER);
            closed.starts_ns.push(state.first_ns);
        };
        let read_and_clear = |first: usize, script: &mut Script| {
            let windows = first..script.read.len();
            script.steps.push(Step::Read { windows: windows.clone(), from: 0 });
            windows.for_each(|window| script.clear(script.read[window]));
        };
        let mut planned = 0;
        for (row, &time_ns) in arrivals.times_ns.iter().enumerate() {
            let group = script.groups[row];
            let state = &mut self.groups[group as usize];
            if state.count == 0 {
                self.sessions.push(Reverse((time_ns + gap_ns, group)));
                state.first_ns = time_ns;
            } else if time_ns >= state.last_ns + gap_ns {
                script.add(planned..row, 0);
                planned = row;
                close(group, state, script);
                read_and_clear(script.read.len() - 1, script);
                state.first_ns = time_ns;
            }
            (state.count, state.last_ns) = (1, time_ns);
        }
        script.add(planned..arrivals.times_ns.len(), 0);

        let first = script.read.len();
        while let Some(&Reverse((end_ns, group))) = self.sessions.peek()
            && end_ns <= arrivals.watermark_ns
        {
            self.sessions.pop();
            let state = &mut self.groups[group as usize];
            if state.last_ns + gap_ns <= arrivals.watermark_ns {
                close(group, state, script);
                state.count = 0;
            } else {
                self.sessions.push(Reverse((state.last_ns + gap_ns, group)));
            }
        }
        if script.read.len() > first {
            read_and_clear(first, script);
        }
    }

    #[inline(never)]
    fn plan_hops(
        &mut self,
        [length_ns, every_ns]: [i64; 2],
        (arrivals, mut row): (&Arrivals<'_>, usize),
        script: &mut Script,
        closed: &mut Closed,
    ) -> Option<usize> {
        loop {
            let next_ns = arrivals.times_ns.get(row).copied();
            let now_ns = next_ns.unwrap_or(arrivals.watermark_ns);
            while !self.open.is_empty() && self.start_ns + length_ns <= now_ns {
                if script.read.len() >= CHUNK_ROWS {
                    return Some(row);
                }
                self.hop(length_ns, every_ns, script, closed);
            }
            let time_ns = next_ns?;
            let hop_ns = time_ns - time_ns.rem_euclid(every_ns);
            if time_ns - hop_ns >= length_ns {
                // It falls in the gap between two windows.
                row += 1;
                continue;
            }
            if self.open.is_empty() {
                let earlier_windows = (length_ns - 1 - (time_ns - hop_ns)) / every_ns;
                self.start_ns = hop_ns - earlier_windows * every_ns;
            }
            // The events before this time are in one hop, and no window closes among them.
            let end_ns = (hop_ns + every_ns).min(self.start_ns + length_ns);
            let first = row;
            for (&time_ns, &group) in arrivals.times_ns[first..].iter().zip(&script.groups[first..])
            {
                if time_ns >= end_ns {
                    break;
                }
                let state = &mut self.groups[group as usize];
                if state.count == 0 {
                    self.open.push(group);
                }
                (state.count, state.last_ns) = (1, time_ns);
                row += 1;
            }
            script.add(first..row, hop_ns);
        }
    }

    /// Closes the oldest window, for all its groups.
    fn hop(&mut self, length_ns: i64, every_ns: i64, script: &mut Script, closed: &mut Closed) {
        let start_ns = self.start_ns;
        self.start_ns += every_ns;
        let windows = script.read.len()..script.read.len() + self.open.len();
        script.read.extend_from_slice(&self.open);
        closed.times_ns.resize(windows.end, start_ns + length_ns - 1);
        closed.triggers.resize(windows.end, NO_TRIGGER);
        closed.starts_ns.resize(windows.end, start_ns);
        script.steps.push(Step::Read { windows, from: start_ns });
        self.open.retain(|&group| {
            let state = &mut self.groups[group as usize];
            let stays = state.last_ns >= self.start_ns;
            if !stays {
                state.count = 0;
                script.clear(group);
            }
            stays
        });
    }
}
