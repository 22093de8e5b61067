//! Any aggregate, through the SDK's accumulators, for those that have no faster way.

use std::collections::VecDeque;

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{Accumulator, Column, Value};
use serde::{Deserialize, Serialize};

use super::{Aggregator, Arguments};
use crate::archive::Archive;
use crate::column::Vector;
use crate::window::script::{Follower, Script};

pub struct General {
    empty: Group,
    slides: bool,
    groups: Vec<Group>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Group {
    accumulator: Accumulator,
    /// If the window slides, the pane and the value of each event, oldest first.
    members: VecDeque<(i64, Value<'static>)>,
}

impl General {
    pub fn new(accumulator: Accumulator, slides: bool) -> General {
        let empty = Group { accumulator, members: VecDeque::new() };
        General { empty, slides, groups: Vec::new() }
    }
}

impl Aggregator for General {
    fn run(&mut self, script: &Script, arguments: Arguments<'_>, value_type: ValueType) -> Vector {
        self.groups.resize_with(script.group_bound, || self.empty.clone());
        let mut run = Run { general: self, arguments, read: Vector::new(value_type) };
        script.follow(arguments.input, &mut run);
        run.read
    }

    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.groups);
    }
}

struct Run<'a, 'b> {
    general: &'a mut General,
    arguments: Arguments<'b>,
    read: Vector,
}

fn cell(column: Option<Column<'_>>, row: usize) -> Value<'_> {
    column.map_or(Value::Null, |column| column.get(row))
}

impl Follower for Run<'_, '_> {
    #[inline(never)]
    fn add(&mut self, group: usize, row: usize, pane: i64) {
        let value = cell(self.arguments.input, row);
        let Group { accumulator, members } = &mut self.general.groups[group];
        if self.general.slides {
            members.push_back((pane, value.clone().into_owned()));
        }
        accumulator.add_value(value, || cell(self.arguments.given, row));
    }

    #[inline(never)]
    fn read(&mut self, group: usize, _: usize, from: i64) {
        let Group { accumulator, members } = &mut self.general.groups[group];
        while let Some((_, value)) = members.pop_front_if(|oldest| oldest.0 < from) {
            accumulator.remove_oldest_value(value);
        }
        self.read.push(&accumulator.value());
    }

    fn clear(&mut self, group: usize) {
        self.general.groups[group] = self.general.empty.clone();
    }
}
