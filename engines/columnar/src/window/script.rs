//! What happens to a window's groups. It is planned once, and each aggregate then follows it.
//!
//! A *row* is a place in the call's selection. A *pane* stands for the events of a group that leave
//! the window together. A group's panes never fall.

use std::ops::Range;

use cepbench_sdk::Column;

pub enum Step {
    Add {
        rows: Range<usize>,
        pane: i64,
    },
    /// For these of [`Script::read`]: drops the panes below `from`, and aggregates the others.
    Read {
        windows: Range<usize>,
        from: i64,
    },
    /// Empties these of [`Script::cleared`].
    Clear(Range<usize>),
    /// Adds each row, and reads its group, which gives the window with the row's number.
    AddAndRead,
}

/// Where events leave one by one, the window that a row completes.
#[derive(Clone, Copy, Default)]
pub struct Slide {
    pub pane: i64,
    pub from: i64,
    /// The slots of the window's first event, of the row, and of the group's next event.
    pub first: u32,
    pub own: u32,
    pub next: u32,
}

#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
    /// These two are by row.
    pub groups: Vec<u32>,
    pub slides: Vec<Slide>,
    /// The groups that steps read and empty.
    pub read: Vec<u32>,
    pub cleared: Vec<u32>,
    /// One more than the highest group, and than the highest slot.
    pub group_bound: usize,
    pub slot_bound: usize,
}

/// One aggregate's state for all groups, with the values that it reads.
pub trait Follower {
    fn add(&mut self, group: usize, row: usize, pane: i64);
    fn read(&mut self, group: usize, window: usize, from: i64);
    fn clear(&mut self, group: usize);
}

impl Script {
    /// How many windows it reads.
    pub fn windows(&self) -> usize {
        match self.steps.first() {
            Some(Step::AddAndRead) => self.groups.len(),
            _ => self.read.len(),
        }
    }

    /// The rows that it adds.
    pub fn added(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().flat_map(|step| match step {
            Step::Add { rows, .. } => rows.clone(),
            Step::AddAndRead => 0..self.groups.len(),
            Step::Read { .. } | Step::Clear(_) => 0..0,
        })
    }

    pub fn add(&mut self, rows: Range<usize>, pane: i64) {
        if !rows.is_empty() {
            self.steps.push(Step::Add { rows, pane });
        }
    }

    /// Reads a group of which no event has left.
    pub fn read_whole(&mut self, group: u32) {
        self.steps.push(Step::Read { windows: self.read.len()..self.read.len() + 1, from: 0 });
        self.read.push(group);
    }

    pub fn clear(&mut self, group: u32) {
        self.cleared.push(group);
        match self.steps.last_mut() {
            Some(Step::Clear(groups)) => groups.end += 1,
            _ => self.steps.push(Step::Clear(self.cleared.len() - 1..self.cleared.len())),
        }
    }

    /// Forgets the steps, once every aggregate has followed them.
    pub fn restart(&mut self) {
        self.steps.clear();
        self.read.clear();
        self.cleared.clear();
    }

    /// Takes the steps. It adds no row in which `input` is null.
    #[inline(always)]
    pub fn follow(&self, input: Option<Column<'_>>, follower: &mut impl Follower) {
        match input.filter(|column| column.validity.is_some()) {
            None => self.follow_with(|_| true, follower),
            Some(column) => self.follow_with(|row| !column.is_null(row), follower),
        }
    }

    #[inline(always)]
    fn follow_with(&self, counts: impl Fn(usize) -> bool, follower: &mut impl Follower) {
        for step in &self.steps {
            match step {
                Step::Add { rows, pane } => {
                    for (row, &group) in rows.clone().zip(&self.groups[rows.clone()]) {
                        if counts(row) {
                            follower.add(group as usize, row, *pane);
                        }
                    }
                }
                Step::Read { windows, from } => {
                    for (window, &group) in windows.clone().zip(&self.read[windows.clone()]) {
                        follower.read(group as usize, window, *from);
                    }
                }
                Step::Clear(groups) => {
                    for &group in &self.cleared[groups.clone()] {
                        follower.clear(group as usize);
                    }
                }
                Step::AddAndRead => {
                    let slides = self.slides.as_slice();
                    for (row, &group) in self.groups.iter().enumerate() {
                        let (pane, from) = slides.get(row).map_or((0, 0), |it| (it.pane, it.from));
                        if counts(row) {
                            follower.add(group as usize, row, pane);
                        }
                        follower.read(group as usize, row, from);
                    }
                }
            }
        }
    }
}
