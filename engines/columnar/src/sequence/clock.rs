//! What `WITHIN` measures: time, or a count of the pattern's events.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use super::plan::{Root, Within};
use crate::archive::Archive;
use crate::feeds::{Input, Inputs};

/// Numbers the events of each set of streams that some `WITHIN n EVENTS` counts.
#[derive(Default)]
pub struct Counters(BTreeMap<Vec<usize>, Counter>);

#[derive(Default)]
struct Counter {
    total: i64,
    first_place: u64,
    /// By place from `first_place`, the total once that event is counted.
    totals: Vec<i64>,
}

impl Counters {
    pub fn add(&mut self, root: &Root) {
        if let Within::Events(_, streams) = &root.within {
            self.0.entry(streams.clone()).or_default();
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.0.values_mut().for_each(|counter| archive.keep(&mut counter.total));
    }

    pub fn run(&mut self, inputs: &Inputs<'_>) {
        for (streams, counter) in &mut self.0 {
            let tables = streams.iter().filter_map(|&stream| Some(inputs.stream(stream)?.places));
            let Some(first) = tables.clone().map(|places| places[0]).min() else { continue };
            let last = tables.clone().map(|places| places[places.len() - 1]).fold(first, u64::max);
            counter.first_place = first;
            counter.totals.clear();
            counter.totals.resize((last - first) as usize + 1, 0);
            tables.flatten().for_each(|place| counter.totals[(place - first) as usize] = 1);
            for total in &mut counter.totals {
                counter.total += *total;
                *total = counter.total;
            }
        }
    }
}

/// When an attempt began. As a horizon: the least of both that a live attempt can have.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Start {
    pub reading: i64,
    pub place: u64,
}

impl Start {
    #[inline]
    pub fn is_after(self, horizon: Start) -> bool {
        (self.reading >= horizon.reading) & (self.place >= horizon.place)
    }
}

/// One pattern's clock in one call.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    counter: Option<&'a Counter>,
    /// None without `WITHIN`.
    length: Option<i64>,
    /// No later event reads less.
    pub now: i64,
}

impl<'a> Clock<'a> {
    pub fn new(within: &Within, counters: &'a Counters, watermark_ns: i64) -> Clock<'a> {
        match within {
            Within::Always => Clock { counter: None, length: None, now: 0 },
            Within::DurationNs(ns) => Clock { counter: None, length: Some(*ns), now: watermark_ns },
            Within::Events(count, streams) => {
                let counter = &counters.0[streams];
                Clock { counter: Some(counter), length: Some(*count), now: counter.total }
            }
        }
    }

    #[inline]
    pub fn read(&self, input: &Input<'_>, row: usize) -> i64 {
        match self.counter {
            Some(counter) => counter.totals[(input.places[row] - counter.first_place) as usize],
            None => input.values.frame.times_ns[row],
        }
    }

    /// The earliest start of an attempt that is still alive at `reading`.
    #[inline]
    pub fn horizon(&self, reading: i64) -> Start {
        let reading = self.length.map_or(i64::MIN, |length| reading.saturating_sub(length - 1));
        Start { reading, place: 0 }
    }

    /// As [`Clock::horizon`], at an event.
    #[inline]
    pub fn horizon_at(&self, input: &Input<'_>, row: usize) -> Start {
        self.horizon(if self.length.is_some() { self.read(input, row) } else { 0 })
    }
}
