//! One step of a sequence, and the events that it has bound.
//!
//! Attempts are never listed. An [`Entry`] says that an event continued a whole run of entries of
//! the step before, and so stands for all the attempts that they stand for.
use serde::{Deserialize, Serialize};

use super::clock::{Clock, Start};
use super::plan::Step;
use crate::archive::Archive;
use crate::column::select::count_up_to;
use crate::feeds::{Feed, Input, Inputs};
use crate::keys::Keys;
use crate::keys::{Dictionary, UNKNOWN};
use crate::log::Log;

/// Counts a level's entries from 1, so that 0 is none.
pub type Serial = u64;

/// The partition of a pattern that has no `PARTITION BY`.
pub const ONLY: u32 = 1;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    pub place: u64,
    pub target: u64,
    /// Of its youngest attempt. It never falls in a partition.
    pub start: Start,
    /// The entries that it continues.
    pub run: Run,
    /// The partition's entry before it at this level.
    pub previous: Serial,
    pub partition: u32,
}

/// The entries of one partition from `newest` back, as long as they are above `floor`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Run {
    pub newest: Serial,
    pub floor: Serial,
}

pub struct Level {
    pub step: Step,
    pub entries: Vec<Entry>,
    /// What queries read of each entry's event.
    pub log: Log,
    /// How many entries have been dropped from the front.
    pub dropped: u64,
    /// How many more at the front are of no further use.
    dead: usize,
    /// The rows of the events that made entries in this call, which are the last ones.
    pub made: Vec<u32>,
    /// By partition: the entries of the step before that wait here, and this level's newest.
    pub waiting: Vec<Run>,
    heads: Vec<Serial>,
    runs: Vec<(usize, usize)>,
}

impl Level {
    pub fn new(step: Step) -> Level {
        let (entries, log, made, waiting, heads, runs) = Default::default();
        Level { step, entries, log, dropped: 0, dead: 0, made, waiting, heads, runs }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.log.archive(archive);
        archive.keep(&mut self.entries);
        archive.keep(&mut self.dropped);
        archive.keep(&mut self.dead);
        archive.keep(&mut self.waiting);
        archive.keep(&mut self.heads);
    }

    /// The row of an entry and the entry, if it is above `floor` and has an attempt still alive.
    #[inline]
    pub fn live(&self, serial: Serial, floor: Serial, horizon: Start) -> Option<(usize, &Entry)> {
        if serial <= floor.max(self.dropped) {
            return None;
        }
        let row = (serial - self.dropped - 1) as usize;
        Some((row, &self.entries[row])).filter(|(_, entry)| entry.start.is_after(horizon))
    }

    pub fn is_idle(&self, partition: usize, horizon: Start) -> bool {
        self.live(self.heads[partition], 0, horizon).is_none()
    }

    fn new_entries(&self) -> &[Entry] {
        &self.entries[self.entries.len() - self.made.len()..]
    }

    fn serial_before_new(&self) -> Serial {
        self.dropped + (self.entries.len() - self.made.len()) as u64
    }

    #[inline(always)]
    fn push(&mut self, input: &Input<'_>, row: u32, partition: u32, start: Start, run: Run) {
        let serial = self.dropped + self.entries.len() as u64 + 1;
        let previous = std::mem::replace(&mut self.heads[partition as usize], serial);
        let (place, target) =
            (input.places[row as usize], input.values.frame.targets[row as usize]);
        self.entries.push(Entry { place, target, start, run, previous, partition });
        self.made.push(row);
    }

    /// As the first step: every event that fits begins an attempt.
    pub fn begin(&mut self, inputs: &Inputs<'_>, partitions: &mut Dictionary, clock: Clock<'_>) {
        self.made.clear();
        let Some((input, selection)) = inputs.of(&self.step.feed) else { return };
        let mut numbers = Vec::new();
        partitions.insert(&Keys::at(&input.values, &self.step.feed.key, selection), &mut numbers);
        self.heads.resize(partitions.bound(), 0);
        for (&row, partition) in selection.iter().zip(numbers) {
            let (reading, place) = (clock.read(input, row as usize), input.places[row as usize]);
            self.push(input, row, partition, Start { reading, place }, Run::default());
        }
        self.log.append(&input.values, &self.made);
    }

    /// As a later step: moves on the attempts that wait, by the events that fit.
    pub fn follow(
        &mut self,
        before: &Level,
        inputs: &Inputs<'_>,
        partitions: &Dictionary,
        clock: Clock<'_>,
    ) {
        self.made.clear();
        self.heads.resize(partitions.bound(), 0);
        self.waiting.resize(partitions.bound(), Run::default());
        let fitting = inputs.of(&self.step.feed);
        let step = &self.step;
        if step.feed.key.is_empty() && step.guards.is_empty() && !step.stays {
            self.follow_next(before, inputs, clock);
        } else {
            self.follow_any(before, inputs, partitions, clock);
        }
        if let Some((input, _)) = fitting {
            self.log.append(&input.values, &self.made);
        }
    }

    /// One partition, `NEXT` and no guards. It goes from the entries that wait to the event that
    /// takes them, and so skips the events that come while nothing waits.
    #[inline(never)]
    fn follow_next(&mut self, before: &Level, inputs: &Inputs<'_>, clock: Clock<'_>) {
        let Some(&Run { mut floor, .. }) = self.waiting.get(ONLY as usize) else { return };
        floor = floor.max(before.dropped);
        let end = before.dropped + before.entries.len() as u64;
        if floor < end
            && let Some((input, rows)) = inputs.of(&self.step.feed)
        {
            // Each run's newest entry, as a row of `before`, and the place in `rows` of its event.
            let mut runs = std::mem::take(&mut self.runs);
            runs.resize(before.made.len() + 1, (0, 0));
            let first_new = before.entries.len() - before.made.len();
            // The entries of earlier calls are before all of these events.
            runs[0] = (first_new.wrapping_sub(1), 0);
            let mut is_open = floor < before.serial_before_new();
            let (offsets, mut count, mut taker) = (inputs.offsets(&self.step.feed), 0, 0);
            for (row, entry) in (first_new..).zip(before.new_entries()) {
                let skipped =
                    count_up_to(&offsets[taker..], (entry.place - inputs.first_place) as u32);
                count += usize::from(is_open & (skipped > 0));
                taker += skipped;
                (runs[count], is_open) = ((row, taker), true);
            }
            for &(row, taker) in &runs[..count + usize::from(taker < rows.len())] {
                let (start, newest) = (before.entries[row].start, before.dropped + row as u64 + 1);
                if start.is_after(clock.horizon_at(input, rows[taker] as usize)) {
                    self.push(input, rows[taker], ONLY, start, Run { newest, floor });
                }
                floor = newest;
            }
            self.runs = runs;
        }
        self.waiting[ONLY as usize] = Run { newest: end, floor };
    }

    #[inline(never)]
    fn follow_any(
        &mut self,
        before: &Level,
        inputs: &Inputs<'_>,
        partitions: &Dictionary,
        clock: Clock<'_>,
    ) {
        // What happens at one event goes in this order: it is bound, it ends those that waited,
        // and the entry that it made at the step before begins to wait.
        let mut endings = Vec::new();
        for guard in &self.step.guards {
            endings.extend(known_events(inputs, guard, partitions).map(|(_, event)| event));
        }
        endings.sort();
        let mut endings = endings.into_iter().peekable();
        let mut arrivals = (before.serial_before_new() + 1..).zip(before.new_entries()).peekable();
        let mut catch_up = |place: u64, waiting: &mut [Run]| loop {
            let until = endings.peek().map_or(place, |ending| ending.0.min(place));
            while let Some((serial, entry)) = arrivals.next_if(|(_, entry)| entry.place < until) {
                waiting[entry.partition as usize].newest = serial;
            }
            let Some((_, partition)) = endings.next_if(|ending| ending.0 < place) else { return };
            let run = &mut waiting[partition as usize];
            run.floor = run.newest;
        };
        if let Some((input, _)) = inputs.of(&self.step.feed) {
            for (row, (place, partition)) in known_events(inputs, &self.step.feed, partitions) {
                catch_up(place, &mut self.waiting);
                let run = self.waiting[partition as usize];
                let horizon = clock.horizon_at(input, row as usize);
                if let Some((_, newest)) = before.live(run.newest, run.floor, horizon) {
                    self.push(input, row, partition, newest.start, run);
                }
                if !self.step.stays {
                    self.waiting[partition as usize].floor = run.newest;
                }
            }
        }
        catch_up(u64::MAX, &mut self.waiting);
    }

    /// Forgets the entries up to `unneeded`, and those whose attempts all began before `horizon`.
    /// Gives the serial up to which it needs none of the step before, if there is one partition.
    pub fn forget(&mut self, unneeded: Serial, horizon: Start) -> Serial {
        let unneeded =
            unneeded.saturating_sub(self.dropped).min(self.entries.len() as u64) as usize;
        let mut dead = self.dead.max(unneeded);
        dead +=
            self.entries[dead..].iter().take_while(|entry| !entry.start.is_after(horizon)).count();
        let oldest = self.entries.get(dead).map(|entry| entry.run);
        let dropped = self.log.trim(dead);
        self.entries.drain(..dropped);
        (self.dead, self.dropped) = (dead - dropped, self.dropped + dropped as u64);
        self.made.clear();
        match oldest.or(self.waiting.last().copied()) {
            Some(run) if self.step.feed.key.is_empty() => run.floor,
            _ => 0,
        }
    }
}

/// The row, place and partition of each of a feed's events whose partition may have attempts.
fn known_events<'a>(
    inputs: &Inputs<'a>,
    feed: &Feed,
    partitions: &Dictionary,
) -> impl Iterator<Item = (u32, (u64, u32))> + use<'a> {
    let mut numbers = Vec::new();
    let (places, selection) = inputs.of(feed).map_or((&[][..], &[][..]), |(input, selection)| {
        partitions.find(&Keys::at(&input.values, &feed.key, selection), &mut numbers);
        (input.places, selection)
    });
    let known = selection.iter().zip(numbers).filter(|(_, partition)| *partition != UNKNOWN);
    known.map(move |(&row, partition)| (row, (places[row as usize], partition)))
}
