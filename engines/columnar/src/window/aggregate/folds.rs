//! Aggregates of numbers that keep a small state for each group.

use cepbench_sdk::queries::ValueType;
use cepbench_sdk::{AggregateFunction, Column};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Aggregator, Arguments};
use crate::archive::Archive;
use crate::column::{Vector, Words, words};
use crate::window::script::{Follower, Script};

#[derive(Clone, Copy)]
pub struct Settings {
    pub function: AggregateFunction,
    /// Whether the aggregate is of floats. `min` and `max` are then given their ordinals.
    pub is_float: bool,
    /// The numerator and the denominator of a percentile.
    pub share: [u64; 2],
}

/// One event's arguments. Each is read only by the folds that need it.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    numbers: &'a [u64],
    given: &'a Option<Column<'a>>,
    row: usize,
    pub pane: i64,
}

impl Entry<'_> {
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.numbers.get(self.row).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn given(self) -> Option<u64> {
        let column = self.given.as_ref().filter(|column| !column.is_null(self.row))?;
        Some(words(column)[self.row])
    }
}

/// The state of one group.
pub trait Fold: Default + Serialize + DeserializeOwned + 'static {
    fn add(&mut self, settings: &Settings, entry: Entry<'_>);

    /// Drops the panes below `from`, and gives the bits of the aggregate of the others.
    fn read(&mut self, settings: &Settings, from: i64) -> Option<u64>;

    #[inline(always)]
    fn clear(&mut self) {
        *self = Self::default();
    }
}

pub fn boxed<F: Fold>(settings: Settings) -> Box<dyn Aggregator> {
    Box::new(Groups::<F> { settings, folds: Vec::new() })
}

/// The bits of the input. A count may be of text, and needs none.
pub fn numbers<'a>(settings: &Settings, input: Option<Column<'a>>) -> &'a [u64] {
    let input = input.filter(|_| settings.function != AggregateFunction::Count);
    input.as_ref().map_or(&[], words)
}

struct Groups<F> {
    settings: Settings,
    folds: Vec<F>,
}

impl<F: Fold> Aggregator for Groups<F> {
    fn run(&mut self, script: &Script, arguments: Arguments<'_>, value_type: ValueType) -> Vector {
        self.folds.resize_with(script.group_bound, F::default);
        let mut run = Run {
            settings: self.settings,
            folds: &mut self.folds,
            numbers: numbers(&self.settings, arguments.input),
            given: &arguments.given,
            read: Words::new(script.windows()),
        };
        script.follow(arguments.input, &mut run);
        run.read.finish(value_type)
    }

    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.folds);
    }
}

struct Run<'a, F> {
    settings: Settings,
    folds: &'a mut [F],
    numbers: &'a [u64],
    given: &'a Option<Column<'a>>,
    read: Words,
}

impl<F: Fold> Follower for Run<'_, F> {
    #[inline(always)]
    fn add(&mut self, group: usize, row: usize, pane: i64) {
        let entry = Entry { numbers: self.numbers, given: self.given, row, pane };
        self.folds[group].add(&self.settings, entry);
    }

    #[inline(always)]
    fn read(&mut self, group: usize, window: usize, from: i64) {
        self.read.set(window, self.folds[group].read(&self.settings, from));
    }

    #[inline(always)]
    fn clear(&mut self, group: usize) {
        self.folds[group].clear();
    }
}
