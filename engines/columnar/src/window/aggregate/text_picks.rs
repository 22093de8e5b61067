//! `min`, `max`, `first` and `last` of text, where no event leaves before the others.

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{AggregateFunction as Function, Column};
use serde::{Deserialize, Serialize};

use super::{Aggregator, Arguments};
use crate::archive::Archive;
use crate::column::{Vector, text_at};
use crate::window::script::{Follower, Script};

pub struct TextPicks {
    function: Function,
    groups: Vec<Pick>,
}

/// Its room is used again, so that most events allocate nothing.
#[derive(Default, Serialize, Deserialize)]
struct Pick {
    has_any: bool,
    text: Vec<u8>,
}

impl TextPicks {
    pub fn new(function: Function) -> TextPicks {
        TextPicks { function, groups: Vec::new() }
    }
}

impl Aggregator for TextPicks {
    fn run(&mut self, script: &Script, arguments: Arguments<'_>, value_type: ValueType) -> Vector {
        self.groups.resize_with(script.group_bound, Pick::default);
        let mut run = Run { picks: self, input: arguments.input, read: Vector::new(value_type) };
        script.follow(arguments.input, &mut run);
        run.read
    }

    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.groups);
    }
}

struct Run<'a, 'b> {
    picks: &'a mut TextPicks,
    input: Option<Column<'b>>,
    read: Vector,
}

impl Follower for Run<'_, '_> {
    #[inline]
    fn add(&mut self, group: usize, row: usize, _: i64) {
        let Some(text) = self.input.and_then(|column| text_at(&column, row)) else { return };
        let pick = &mut self.picks.groups[group];
        let beats = match self.picks.function {
            Function::Min => *text < *pick.text,
            Function::Max => *text > *pick.text,
            function => function == Function::Last,
        };
        if beats || !pick.has_any {
            pick.has_any = true;
            pick.text.clear();
            pick.text.extend_from_slice(text);
        }
    }

    #[inline]
    fn read(&mut self, group: usize, _: usize, _: i64) {
        let pick = &self.picks.groups[group];
        self.read.push_text(pick.has_any.then_some(&pick.text));
    }

    fn clear(&mut self, group: usize) {
        let pick = &mut self.picks.groups[group];
        pick.has_any = false;
        pick.text.clear();
        pick.text.shrink_to(64);
    }
}
