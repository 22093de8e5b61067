//! Plans the windows that each event completes: `SLIDING` and `RUNNING`.
//!
//! Each event of a sliding window has a *slot*, by which aggregates keep things in plain arrays. A
//! group's slots form a chain, which ends in the slot that its next event will take.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::script::{Script, Slide, Step};
use super::span::Reach;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Group {
    /// How many events have entered it, and how many have left.
    entered: i64,
    left: i64,
    first: u32,
    last: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Trailing {
    groups: Vec<Group>,
    /// By slot, the next in its group.
    links: Vec<u32>,
    free: Vec<u32>,
    /// Within a duration: when each event leaves, soonest first, and its group.
    departures: VecDeque<(i64, u32)>,
}

impl Trailing {
    /// Plans all the rows of [`Script::groups`], which have these times.
    #[inline(never)]
    pub fn plan(&mut self, reach: Reach, times_ns: &[i64], script: &mut Script) {
        script.steps.push(Step::AddAndRead);
        if reach == Reach::All {
            return;
        }
        while self.groups.len() < script.group_bound {
            let slot = self.new_slot();
            self.groups.push(Group { entered: 0, left: 0, first: slot, last: slot });
        }
        script.slides.resize(times_ns.len(), Slide::default());
        for ((slide, &group), &time_ns) in
            script.slides.iter_mut().zip(&script.groups).zip(times_ns)
        {
            match reach {
                Reach::DurationNs(length_ns) => {
                    self.advance(time_ns);
                    self.departures.push_back((time_ns + length_ns, group));
                }
                Reach::Events(count) if self.held(group as usize) == count => self.leave(group),
                Reach::Events(_) | Reach::All => {}
            }
            let next = self.new_slot();
            let group = &mut self.groups[group as usize];
            let Group { entered, left, first, last } = *group;
            *slide = Slide { pane: entered, from: left, first, own: last, next };
            self.links[last as usize] = next;
            (group.entered, group.last) = (entered + 1, next);
        }
        script.slot_bound = self.links.len();
    }

    /// Lets the events leave that no window at this time or later holds.
    #[inline(always)]
    pub fn advance(&mut self, now_ns: i64) {
        while let Some((_, group)) = self.departures.pop_front_if(|first| first.0 <= now_ns) {
            self.leave(group);
        }
    }

    /// How many events a sliding group has.
    #[inline(always)]
    pub fn held(&self, group: usize) -> u64 {
        (self.groups[group].entered - self.groups[group].left) as u64
    }

    #[inline(always)]
    fn leave(&mut self, group: u32) {
        let group = &mut self.groups[group as usize];
        self.free.push(group.first);
        (group.left, group.first) = (group.left + 1, self.links[group.first as usize]);
    }

    #[inline(always)]
    fn new_slot(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.links.push(0);
            self.links.len() as u32 - 1
        })
    }
}
