//! When events enter a group, and when its windows complete.

use std::collections::VecDeque;

use cepbench_sdk::NO_TRIGGER;
use cepbench_sdk::queries::{self, Extent};

use super::folds::Step;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Span {
    SlidingTime { length_ns: i64 },
    SlidingCount { size: i64 },
    TumblingCount { size: i64 },
    Hopping { length_ns: i64, every_ns: i64 },
    Session { gap_ns: i64 },
    Running,
}

impl From<queries::Span> for Span {
    fn from(span: queries::Span) -> Span {
        use queries::Span::{Hopping, Running, Session, Sliding, Tumbling};
        let size = |events: u64| i64::try_from(events).unwrap_or(i64::MAX);
        match span {
            Sliding(Extent::Duration(length_ns)) => Span::SlidingTime { length_ns },
            Sliding(Extent::Events(events)) => Span::SlidingCount { size: size(events) },
            Tumbling(Extent::Events(events)) => Span::TumblingCount { size: size(events) },
            Tumbling(Extent::Duration(ns)) => Span::Hopping { length_ns: ns, every_ns: ns },
            Hopping(hop) => Span::Hopping { length_ns: hop.length, every_ns: hop.every },
            Session(gap_ns) => Span::Session { gap_ns },
            Running => Span::Running,
        }
    }
}

impl Span {
    /// Whether some of a group's events leave while others stay.
    pub fn slides(self) -> bool {
        match self {
            Span::SlidingTime { .. } | Span::SlidingCount { .. } => true,
            Span::Hopping { length_ns, every_ns } => every_ns < length_ns,
            Span::TumblingCount { .. } | Span::Session { .. } | Span::Running => false,
        }
    }
}

/// A window that has completed.
pub struct Completed {
    pub group: u32,
    pub time_ns: i64,
    pub trigger: u64,
    /// Only where an event completed it: that event's place in the selection.
    pub row: u32,
    /// Only where the clock completed it.
    pub start_ns: i64,
}

#[derive(Clone, Copy, Default)]
struct Group {
    /// How many events it has had since it was last empty.
    count: i64,
    first_ns: i64,
    last_ns: i64,
}

/// Turns events and the passing of time into a script for the aggregates.
pub struct Planner {
    span: Span,
    pub steps: Vec<Step>,
    /// One for each step that reads.
    pub completed: Vec<Completed>,
    groups: Vec<Group>,
    /// Hopping: the start of the oldest window that has an event, the groups in that window, and
    /// the start of the latest hop.
    start_ns: i64,
    open: Vec<u32>,
    hop_ns: Option<i64>,
    /// Sessions: each event's time and group, oldest first.
    recent: VecDeque<(i64, u32)>,
}

impl Planner {
    pub fn new(span: Span) -> Planner {
        let (steps, completed, groups, open, recent) = Default::default();
        Planner { span, steps, completed, groups, start_ns: 0, open, hop_ns: None, recent }
    }

    pub fn make_room(&mut self, groups: usize) {
        self.groups.resize(groups, Group::default());
    }

    /// Takes an event. All that ends by its time must have been closed.
    #[inline(always)]
    pub fn add(&mut self, group: u32, row: u32, time_ns: i64, id: u64) {
        let state = &mut self.groups[group as usize];
        // The event's pane, and if it completes a window, that window's first pane.
        let (pane, from) = match self.span {
            Span::SlidingTime { length_ns } => (time_ns, Some(time_ns - length_ns + 1)),
            Span::SlidingCount { size } => (state.count, Some(state.count - size + 1)),
            Span::TumblingCount { size } => (0, (state.count + 1 == size).then_some(0)),
            Span::Running => (0, Some(0)),
            Span::Session { .. } => {
                self.recent.push_back((time_ns, group));
                (0, None)
            }
            Span::Hopping { length_ns, every_ns } => {
                let hop_ns = self.hop_ns.filter(|hop_ns| time_ns < hop_ns + every_ns);
                let hop_ns = hop_ns.unwrap_or_else(|| time_ns - time_ns.rem_euclid(every_ns));
                self.hop_ns = Some(hop_ns);
                if time_ns - hop_ns >= length_ns {
                    // It falls in the gap between two windows.
                    return;
                }
                if self.open.is_empty() {
                    let earlier_windows = (length_ns - 1 - (time_ns - hop_ns)) / every_ns;
                    self.start_ns = hop_ns - earlier_windows * every_ns;
                }
                if state.count == 0 {
                    self.open.push(group);
                }
                (hop_ns, None)
            }
        };
        let first_ns = if state.count == 0 { time_ns } else { state.first_ns };
        *state = Group { count: state.count + 1, first_ns, last_ns: time_ns };
        self.steps.push(Step::Add { group, row, pane });
        if let Some(from) = from {
            self.steps.push(Step::Read { group, from });
            self.completed.push(Completed { group, time_ns, trigger: id, row, start_ns: 0 });
            if let Span::TumblingCount { .. } = self.span {
                self.clear(group);
            }
        }
    }

    /// Closes the next span that ends by `now_ns`. Gives false if there is none.
    #[inline(always)]
    pub fn close_next(&mut self, now_ns: i64) -> bool {
        match self.span {
            Span::Hopping { length_ns, every_ns } => {
                let is_due = !self.open.is_empty() && self.start_ns + length_ns <= now_ns;
                if is_due {
                    self.hop(length_ns, every_ns);
                }
                is_due
            }
            Span::Session { gap_ns } => {
                let due = self.recent.pop_front_if(|oldest| oldest.0 + gap_ns <= now_ns);
                let Some((time_ns, group)) = due else { return false };
                let Group { count, first_ns, last_ns } = self.groups[group as usize];
                if count > 0 && last_ns == time_ns {
                    self.close(group, 0, first_ns, last_ns + gap_ns);
                    self.clear(group);
                }
                true
            }
            _ => false,
        }
    }

    fn hop(&mut self, length_ns: i64, every_ns: i64) {
        let start_ns = self.start_ns;
        self.start_ns += every_ns;
        let mut open = std::mem::take(&mut self.open);
        open.retain(|&group| {
            self.close(group, start_ns, start_ns, start_ns + length_ns);
            let stays = self.groups[group as usize].last_ns >= self.start_ns;
            if !stays {
                self.clear(group);
            }
            stays
        });
        self.open = open;
    }

    fn close(&mut self, group: u32, from: i64, start_ns: i64, end_ns: i64) {
        self.steps.push(Step::Read { group, from });
        self.completed.push(Completed {
            group,
            time_ns: end_ns - 1,
            trigger: NO_TRIGGER,
            row: 0,
            start_ns,
        });
    }

    fn clear(&mut self, group: u32) {
        self.groups[group as usize].count = 0;
        self.steps.push(Step::Clear { group });
    }

    /// Whether a group holds nothing that a later window will need. If so, it is cleared.
    pub fn retire(&mut self, group: usize, now_ns: i64) -> bool {
        if let Span::SlidingTime { length_ns } = self.span
            && self.groups[group].last_ns + length_ns <= now_ns
        {
            self.clear(group as u32);
        }
        self.groups[group].count == 0
    }
}
