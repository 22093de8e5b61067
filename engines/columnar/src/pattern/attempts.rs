//! The attempts of every partition, by the step at which they wait.
//!
//! An attempt that has run out of time stays in its list until something looks at it.

use serde::{Deserialize, Serialize};

use super::history::NodeId;
use crate::bits::each_bit;
use crate::row_test::Outcomes;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Attempt {
    /// What `WITHIN` measures from: its first event's time, or that event's number in its partition.
    pub start: i64,
    pub first_place: u64,
    pub target: u64,
    pub node: NodeId,
    /// How many events it has bound at the step where it waits.
    pub taken: u32,
    /// Its side of that step's [`Lead`](super::rules::Lead), and how an event's side must compare.
    pub threshold: i64,
    pub outcomes: Outcomes,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Header {
    /// A bit for each step at which attempts wait.
    pub occupied: u64,
    /// How many events it has had, if `WITHIN` counts them.
    pub events: i64,
    /// The watermark at which its final `NOT` was last looked at.
    pub checked_ns: Option<i64>,
    /// After `AFTER MATCH STOP`.
    pub is_stopped: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Attempts {
    steps: usize,
    headers: Vec<Header>,
    /// By partition, and then by step.
    lists: Vec<Vec<Attempt>>,
}

pub struct Partition<'a> {
    pub header: &'a mut Header,
    pub lists: &'a mut [Vec<Attempt>],
}

impl Attempts {
    pub fn new(steps: usize) -> Attempts {
        Attempts { steps, headers: Vec::new(), lists: Vec::new() }
    }

    pub fn partitions(&self) -> usize {
        self.headers.len()
    }

    pub fn make_room(&mut self, partitions: usize) {
        self.headers.resize(partitions, Header::default());
        self.lists.resize_with(partitions * self.steps, Vec::new);
    }

    /// Whether a new partition would behave in the same way.
    pub fn is_blank(&self, partition: usize) -> bool {
        self.headers[partition].occupied == 0 && !self.headers[partition].is_stopped
    }

    #[inline(always)]
    pub fn partition(&mut self, number: usize) -> Partition<'_> {
        let lists = &mut self.lists[number * self.steps..][..self.steps];
        Partition { header: &mut self.headers[number], lists }
    }

    #[inline]
    pub fn for_each(&mut self, mut visit: impl FnMut(&mut Attempt)) {
        for (header, lists) in self.headers.iter().zip(self.lists.chunks_exact_mut(self.steps)) {
            for step in each_bit(header.occupied) {
                lists[step as usize].iter_mut().for_each(&mut visit);
            }
        }
    }

    /// Frees the room of the lists that have emptied.
    pub fn shrink(&mut self) {
        for list in &mut self.lists {
            if list.capacity() > 64 && list.len() < list.capacity() / 8 {
                list.shrink_to(2 * list.len());
            }
        }
    }
}

/// Adds an attempt to a list. With many partitions most lists have one, so that is the first room.
#[inline(always)]
pub fn add(list: &mut Vec<Attempt>, attempt: Attempt) {
    if list.capacity() == 0 {
        list.reserve_exact(1);
    }
    list.push(attempt);
}

/// Keeps the attempts for which `stays` is true. It may change them.
#[inline(always)]
pub fn retain(list: &mut Vec<Attempt>, mut stays: impl FnMut(&mut Attempt) -> bool) {
    let attempts = list.as_mut_slice();
    let mut kept = 0;
    for place in 0..attempts.len() {
        if stays(&mut attempts[place]) {
            if kept != place {
                attempts[kept] = attempts[place];
            }
            kept += 1;
        }
    }
    list.truncate(kept);
}

impl Partition<'_> {
    pub fn any_attempt(&self) -> Option<&Attempt> {
        self.lists.get(self.header.occupied.trailing_zeros() as usize)?.first()
    }

    /// Keeps those of one step's attempts for which `stays` is true.
    #[inline(always)]
    pub fn retain_at(&mut self, step: u32, mut stays: impl FnMut(&Attempt) -> bool) {
        let list = &mut self.lists[step as usize];
        retain(list, |attempt| stays(attempt));
        if list.is_empty() {
            self.header.occupied &= !(1 << step);
        }
    }

    pub fn retain(&mut self, mut stays: impl FnMut(u32, &Attempt) -> bool) {
        for step in each_bit(self.header.occupied) {
            self.retain_at(step, |attempt| stays(step, attempt));
        }
    }

    pub fn clear(&mut self) {
        for step in each_bit(std::mem::take(&mut self.header.occupied)) {
            self.lists[step as usize].clear();
        }
    }
}
