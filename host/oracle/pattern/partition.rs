//! The attempts of one partition, sorted by where they wait and by age.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap};

use super::trail::{Placed, Trail};
use crate::oracle::memory::Charge;

/// Where an attempt waits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// One past the last step stands for the `NOT`s at the end.
    pub step: usize,
    /// Whether it has bound an event at that step.
    pub begun: bool,
}

pub struct Attempt {
    pub first: Placed,
    pub trail: Trail,
    pub _charge: Charge,
}

/// The greatest attempt is the one that began first.
impl Ord for Attempt {
    fn cmp(&self, other: &Attempt) -> Ordering {
        other.first.place.cmp(&self.first.place)
    }
}

impl PartialOrd for Attempt {
    fn partial_cmp(&self, other: &Attempt) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Attempt {
    fn eq(&self, other: &Attempt) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Attempt {}

pub struct Partition {
    pub attempts: BTreeMap<Position, BinaryHeap<Attempt>>,
    pub events_seen: u64,
    /// By `AFTER MATCH STOP`.
    pub stopped: bool,
    _charge: Charge,
}

impl Partition {
    pub fn new(charge: Charge) -> Partition {
        Partition { attempts: BTreeMap::new(), events_seen: 0, stopped: false, _charge: charge }
    }

    /// The first event of the oldest attempt.
    pub fn oldest(&self) -> Option<&Placed> {
        let firsts = self.attempts.values().filter_map(|waiting| Some(&waiting.peek()?.first));
        firsts.min_by_key(|first| first.place)
    }

    pub fn end_if(&mut self, ends: impl Fn(&Attempt) -> bool) {
        self.attempts.values_mut().for_each(|waiting| waiting.retain(|attempt| !ends(attempt)));
    }

    /// Removes and gives the attempts whose first event is too old.
    pub fn expire(&mut self, is_too_old: impl Fn(&Placed) -> bool) -> Vec<(Position, Attempt)> {
        let mut expired = Vec::new();
        for (position, waiting) in &mut self.attempts {
            while waiting.peek().is_some_and(|oldest| is_too_old(&oldest.first)) {
                expired.extend(waiting.pop().map(|attempt| (*position, attempt)));
            }
        }
        expired
    }
}
