//! Any aggregate, through the SDK's accumulators, for those that have no fold of their own.

use std::collections::VecDeque;

use cepbench_sdk::{Accumulator, Column, Value};

use super::folds::{Script, Step};
use crate::column::Vector;

pub struct General {
    empty: Accumulator,
    slides: bool,
    groups: Vec<Group>,
}

struct Group {
    accumulator: Accumulator,
    /// If the window slides, the pane and the value of each event, oldest first.
    members: VecDeque<(i64, Value<'static>)>,
}

impl General {
    pub fn new(empty: Accumulator, slides: bool) -> General {
        General { empty, slides, groups: Vec::new() }
    }

    /// Follows the script, and adds each value that it reads to `read`. `given` has what `min_by`
    /// and `max_by` give.
    pub fn run(&mut self, script: &Script<'_>, given: Option<Column<'_>>, read: &mut Vector) {
        let empty = || Group { accumulator: self.empty.clone(), members: VecDeque::new() };
        self.groups.resize_with(script.groups, empty);
        for step in script.steps {
            match *step {
                Step::Add { group, row, pane } => {
                    let cell = |column: Option<_>| Value::from(column.map(|it| get(it, row)));
                    let value = cell(script.argument);
                    let Group { accumulator, members } = &mut self.groups[group as usize];
                    if self.slides && !value.is_null() {
                        members.push_back((pane, value.clone().into_owned()));
                    }
                    accumulator.add_value(value, || cell(given));
                }
                Step::Read { group, from } => {
                    let Group { accumulator, members } = &mut self.groups[group as usize];
                    while let Some((_, value)) = members.pop_front_if(|oldest| oldest.0 < from) {
                        accumulator.remove_oldest_value(value);
                    }
                    read.push(&accumulator.value());
                }
                Step::Clear { group } => self.groups[group as usize] = empty(),
            }
        }
    }
}

fn get(column: Column<'_>, row: u32) -> Value<'_> {
    column.get(row as usize)
}
