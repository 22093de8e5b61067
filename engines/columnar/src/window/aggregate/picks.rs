//! The aggregates that pick one event's value.

use std::collections::VecDeque;

use cepbench_sdk::AggregateFunction as Function;
use serde::{Deserialize, Serialize};

use super::folds::{Entry, Fold, Settings};
use crate::column::{mirror_negative, ordinal};

/// The bits to flip in an ordinal, so that the greater one always wins.
#[inline(always)]
fn flip(settings: &Settings) -> i64 {
    -i64::from(matches!(settings.function, Function::Min | Function::MinBy))
}

/// The bits of the `min` or `max` that has this flipped ordinal.
#[inline(always)]
fn extreme(settings: &Settings, flipped: i64) -> u64 {
    let ordinal = flipped ^ flip(settings);
    (if settings.is_float { mirror_negative(ordinal) } else { ordinal }) as u64
}

/// `min` and `max`, where no event leaves before the others.
#[derive(Serialize, Deserialize)]
pub struct Best {
    flipped: i64,
    has_any: bool,
}

impl Default for Best {
    fn default() -> Best {
        Best { flipped: i64::MIN, has_any: false }
    }
}

impl Fold for Best {
    #[inline(always)]
    fn add(&mut self, settings: &Settings, entry: Entry<'_>) {
        let flipped = self.flipped.max(entry.bits() as i64 ^ flip(settings));
        *self = Best { flipped, has_any: true };
    }

    #[inline(always)]
    fn read(&mut self, settings: &Settings, _: i64) -> Option<u64> {
        self.has_any.then_some(extreme(settings, self.flipped))
    }
}

/// `min_by` and `max_by`, likewise: the flipped ordinal, and the value that it gives.
#[derive(Default, Serialize, Deserialize)]
pub struct BestBy(Option<i64>, Option<u64>);

impl Fold for BestBy {
    #[inline(always)]
    fn add(&mut self, settings: &Settings, entry: Entry<'_>) {
        let bits = entry.bits();
        let ordinal = if settings.is_float { ordinal(f64::from_bits(bits)) } else { bits as i64 };
        let flipped = Some(ordinal ^ flip(settings));
        if flipped > self.0 {
            *self = BestBy(flipped, entry.given());
        }
    }

    #[inline(always)]
    fn read(&mut self, _: &Settings, _: i64) -> Option<u64> {
        self.1
    }
}

/// `first`, likewise.
#[derive(Default, Serialize, Deserialize)]
pub struct First {
    bits: u64,
    has_any: bool,
}

impl Fold for First {
    #[inline(always)]
    fn add(&mut self, _: &Settings, entry: Entry<'_>) {
        let bits = std::hint::select_unpredictable(self.has_any, self.bits, entry.bits());
        *self = First { bits, has_any: true };
    }

    #[inline(always)]
    fn read(&mut self, _: &Settings, _: i64) -> Option<u64> {
        self.has_any.then_some(self.bits)
    }
}

/// `last`, likewise.
#[derive(Default, Serialize, Deserialize)]
pub struct Last(Option<u64>);

impl Fold for Last {
    #[inline(always)]
    fn add(&mut self, _: &Settings, entry: Entry<'_>) {
        self.0 = Some(entry.bits());
    }

    #[inline(always)]
    fn read(&mut self, _: &Settings, _: i64) -> Option<u64> {
        self.0
    }
}

/// `min`, `max`, `first` and `last`, where panes leave in turn: the pane and the value of the answer,
/// and then of those that will be it as older ones leave. The newest stands apart, and is often the
/// only one.
#[derive(Default, Serialize, Deserialize)]
pub struct Heirs {
    newest: Option<(i64, i64)>,
    older: VecDeque<(i64, i64)>,
}

impl Fold for Heirs {
    #[inline(always)]
    fn add(&mut self, settings: &Settings, entry: Entry<'_>) {
        let value = entry.bits() as i64 ^ flip(settings);
        let displaces = |older: i64| match settings.function {
            Function::Min | Function::Max => value >= older,
            function => function == Function::Last,
        };
        match self.newest {
            Some((_, newest)) if displaces(newest) => {
                while self.older.pop_back_if(|older| displaces(older.1)).is_some() {}
            }
            Some((pane, _)) if pane == entry.pane => return,
            Some(newest) => self.older.push_back(newest),
            None => {}
        }
        self.newest = Some((entry.pane, value));
    }

    #[inline(always)]
    fn read(&mut self, settings: &Settings, from: i64) -> Option<u64> {
        while self.older.pop_front_if(|oldest| oldest.0 < from).is_some() {}
        self.newest = self.newest.filter(|newest| newest.0 >= from);
        let (_, value) = self.older.front().copied().or(self.newest)?;
        Some(match settings.function {
            Function::Min | Function::Max => extreme(settings, value),
            _ => value as u64,
        })
    }

    #[inline]
    fn clear(&mut self) {
        self.newest = None;
        self.older.clear();
    }
}
