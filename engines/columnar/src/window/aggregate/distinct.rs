//! `count(DISTINCT ..)`. One dictionary numbers every *pair* of a value and a group.

use std::collections::VecDeque;

use bytemuck::cast_slice;
use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Column, Values};
use serde::{Deserialize, Serialize};

use super::{Aggregator, Arguments};
use crate::archive::Archive;
use crate::column::{Vector, length};
use crate::expr::Operand;
use crate::keys::{Dictionary, Keys};
use crate::window::script::{Follower, Script};
use crate::window::span::Leaving;

/// The pane of a pair that its group does not have.
const ABSENT: i64 = i64::MIN;

pub struct Distinct {
    leaving: Leaving,
    pairs: Dictionary,
    /// By pair, the latest pane that has it.
    latest: Vec<i64>,
    groups: Vec<Group>,
    /// By row of the call.
    pair_of: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
struct Group {
    count: u64,
    /// Unless no event ever leaves: each pane's pairs, oldest first.
    members: VecDeque<(i64, u32)>,
}

impl Distinct {
    pub fn new(leaving: Leaving) -> Distinct {
        let (pairs, latest, groups, pair_of) = Default::default();
        Distinct { leaving, pairs, latest, groups, pair_of }
    }

    /// Finds the pair of each row that the script adds.
    fn number_pairs(&mut self, script: &Script, input: Column<'_>) {
        let mut rows = Vec::with_capacity(script.groups.len());
        script.added().filter(|&row| !input.is_null(row)).for_each(|row| rows.push(row as u32));
        let groups: Vec<u64> = rows.iter().map(|&row| script.groups[row as usize].into()).collect();
        let groups = Column { validity: None, values: Values::Int(cast_slice(&groups)) };
        // None of these rows is null.
        let input = Column { validity: None, ..input };
        let is_whole = rows.len() == length(&input);
        let gathered = (!is_whole).then(|| Vector::gathered(&input, &rows));
        let values = gathered.as_ref().map_or(input, Vector::view);
        let keys = Keys::new([values, groups].into_iter().map(Operand::Borrowed), rows.len());
        self.pairs.insert(&keys, &mut self.pair_of);
        self.latest.resize(self.pairs.bound(), ABSENT);
        if !is_whole {
            self.pair_of.resize(script.groups.len(), 0);
            for (place, &row) in rows.iter().enumerate().rev() {
                self.pair_of[row as usize] = self.pair_of[place];
            }
        }
    }
}

impl Aggregator for Distinct {
    fn run(&mut self, script: &Script, arguments: Arguments<'_>, value_type: ValueType) -> Vector {
        self.groups.resize_with(script.group_bound, Group::default);
        if let Some(input) = arguments.input {
            self.number_pairs(script, input);
        }
        let mut run = Run {
            keeps_members: self.leaving != Leaving::Never,
            latest: &mut self.latest,
            groups: &mut self.groups,
            pair_of: &self.pair_of,
            read: vec![0; script.windows()],
        };
        script.follow(arguments.input, &mut run);
        let read = run.read;
        self.pairs.sweep(|pair| self.latest[pair] == ABSENT);
        Vector::of_words(value_type, read, Vec::new())
    }

    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.pairs.archive(archive);
        archive.keep(&mut self.latest);
        archive.keep(&mut self.groups);
    }
}

struct Run<'a> {
    keeps_members: bool,
    latest: &'a mut [i64],
    groups: &'a mut [Group],
    pair_of: &'a [u32],
    read: Vec<u64>,
}

impl Follower for Run<'_> {
    #[inline(always)]
    fn add(&mut self, group: usize, row: usize, pane: i64) {
        let (group, pair) = (&mut self.groups[group], self.pair_of[row]);
        let before = std::mem::replace(&mut self.latest[pair as usize], pane);
        group.count += u64::from(before == ABSENT);
        if self.keeps_members && before != pane {
            group.members.push_back((pane, pair));
        }
    }

    #[inline(always)]
    fn read(&mut self, group: usize, window: usize, from: i64) {
        let group = &mut self.groups[group];
        while let Some((pane, pair)) = group.members.pop_front_if(|oldest| oldest.0 < from) {
            if self.latest[pair as usize] == pane {
                self.latest[pair as usize] = ABSENT;
                group.count -= 1;
            }
        }
        self.read[window] = group.count;
    }

    #[inline]
    fn clear(&mut self, group: usize) {
        let group = &mut self.groups[group];
        group.count = 0;
        group.members.drain(..).for_each(|(_, pair)| self.latest[pair as usize] = ABSENT);
        // The next key to get this number may need far less room.
        group.members.shrink_to(16);
    }
}
