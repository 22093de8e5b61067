//! Aggregates of a window that slides event by event, which need no step when an event leaves.

use cepbench_sdk::queries::ValueType;

use super::folds::{Settings, numbers};
use super::sums::{Sum, Total};
use super::{Aggregator, Arguments};
use crate::archive::Archive;
use crate::column::{Vector, Words, words};
use crate::window::script::Script;

/// `count`, and the `sum` and `avg` of ints, as the difference of two running totals.
pub struct Differences<S> {
    settings: Settings,
    /// By slot, the total of its group's earlier events.
    before: Vec<Total<S>>,
}

impl<S: Sum + Copy> Differences<S> {
    pub fn new(settings: Settings) -> Differences<S> {
        Differences { settings, before: Vec::new() }
    }

    #[inline(always)]
    fn follow(&mut self, script: &Script, input: impl Fn(usize) -> Option<u64>) -> Words {
        let (settings, before) = (self.settings, self.before.as_mut_slice());
        let mut read = Words::new(script.slides.len());
        for (row, slide) in script.slides.iter().enumerate() {
            let (mut total, bits) = (before[slide.own as usize], input(row));
            total.count += u64::from(bits.is_some());
            total.sum.add(bits.unwrap_or(0));
            before[slide.next as usize] = total;
            let first = &before[slide.first as usize];
            total.sum.subtract(&first.sum);
            read.set(row, total.sum.value(&settings, total.count - first.count));
        }
        read
    }
}

impl<S: Sum + Copy> Aggregator for Differences<S> {
    fn run(&mut self, script: &Script, arguments: Arguments<'_>, value_type: ValueType) -> Vector {
        let Some(input) = arguments.input else { return Vector::new(value_type) };
        self.before.resize(script.slot_bound, Total::default());
        let numbers = numbers(&self.settings, Some(input));
        let bits = |row: usize| numbers.get(row).copied().unwrap_or(0);
        let read = match input.validity {
            None => self.follow(script, |row| Some(bits(row))),
            Some(_) => self.follow(script, |row| (!input.is_null(row)).then_some(bits(row))),
        };
        read.finish(value_type)
    }

    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.before);
    }
}

/// `first` of a number that is never null. It keeps each slot's value.
#[derive(Default)]
pub struct Oldest(Vec<u64>);

impl Aggregator for Oldest {
    fn run(&mut self, script: &Script, arguments: Arguments<'_>, value_type: ValueType) -> Vector {
        let Some(input) = arguments.input else { return Vector::new(value_type) };
        self.0.resize(script.slot_bound, 0);
        let values = self.0.as_mut_slice();
        let read = script.slides.iter().zip(words(&input)).map(|(slide, &bits)| {
            values[slide.own as usize] = bits;
            values[slide.first as usize]
        });
        Vector::of_words(value_type, read.collect(), Vec::new())
    }

    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.0);
    }
}
