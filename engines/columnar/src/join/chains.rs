use reference::{LEFT, RIGHT};
use serde::{Deserialize, Serialize};

use super::key_numbers::key_numbers;
use super::matcher::Matcher;
use super::pairs::Pairs;
use super::plan::Reach;
use crate::archive::Archive;
use crate::feeds::{Feed, Inputs};
use crate::keys::{Dictionary, UNKNOWN};
use crate::sink::Sink;

/// A hash join. Each side's events with one key form a chain, from the newest back.
pub struct Chains {
    reach: Reach,
    keys: Dictionary,
    /// By key number and side, the serial of the newest event.
    heads: Vec<[u64; 2]>,
    sides: [Side; 2],
}

#[derive(Serialize, Deserialize)]
struct Side {
    /// One for each row of the log.
    links: Vec<Link>,
    /// The serial of the log's first row. Serials count logged events from 1.
    first_serial: u64,
    /// The number of the stream's events before this call, whether they passed the filter or not.
    seen: i64,
    /// How many of the log's first rows no later event can reach.
    expired: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Link {
    /// The event's time, or for `n EVENTS` its number in its stream.
    clock: i64,
    /// The serial of the event before it with the same key.
    previous: u64,
}

impl Side {
    /// The row and link of an event, unless its clock is below `horizon`.
    #[inline]
    fn live(&self, serial: u64, horizon: i64) -> Option<(usize, Link)> {
        let row = serial.checked_sub(self.first_serial)? as usize;
        Some((row, self.links[row])).filter(|(_, link)| link.clock >= horizon)
    }
}

impl Chains {
    pub fn new(reach: Reach) -> Chains {
        let sides =
            [(); 2].map(|()| Side { links: Vec::new(), first_serial: 1, seen: 0, expired: 0 });
        Chains { reach, keys: Dictionary::default(), heads: Vec::new(), sides }
    }

    /// Adds a link for each new event, not yet in a chain.
    fn add_links(&mut self, inputs: &Inputs<'_>, feeds: &[Feed; 2]) {
        for (side, feed) in self.sides.iter_mut().zip(feeds) {
            let Some((input, selection)) = inputs.of(feed) else { continue };
            side.links.extend(selection.iter().map(|&row| {
                let clock = match self.reach {
                    Reach::DurationNs(_) => input.values.frame.times_ns[row as usize],
                    Reach::Events(_) => side.seen + i64::from(row),
                };
                Link { clock, previous: 0 }
            }));
        }
    }

    /// Drops the events that no later one can reach, and the keys that have no other.
    fn forget(&mut self, pairs: &mut Pairs, watermark_ns: i64, sink: &mut Sink<'_>) {
        let horizons = self.sides.each_ref().map(|side| match self.reach {
            Reach::DurationNs(ns) => watermark_ns.saturating_sub(ns - 1),
            Reach::Events(count) => side.seen - count,
        });
        for (place, (side, horizon)) in self.sides.iter_mut().zip(horizons).enumerate() {
            let expired = side.links.partition_point(|link| link.clock < horizon);
            if let Reach::DurationNs(ns) = self.reach
                && pairs.is_outer[place]
            {
                pairs.report_unpaired(place, side.expired..expired, ns, sink);
            }
            let dropped = pairs.trim(place, expired);
            side.expired = expired - dropped;
            side.links.drain(..dropped);
            side.first_serial += dropped as u64;
        }
        self.keys.sweep(|key| {
            let is_live =
                |side: usize| self.sides[side].live(self.heads[key][side], horizons[side]);
            is_live(LEFT).or(is_live(RIGHT)).is_none()
        });
    }
}

impl Matcher for Chains {
    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.keys.archive(archive);
        archive.keep(&mut self.heads);
        archive.keep(&mut self.sides);
    }

    fn run(&mut self, inputs: &Inputs<'_>, pairs: &mut Pairs, sink: &mut Sink<'_>) {
        let first = pairs.append(inputs);
        self.add_links(inputs, &pairs.feeds);
        let feeds = pairs.feeds.each_ref();
        let numbers = feeds.map(|feed| key_numbers(inputs, feed, &mut self.keys));
        self.heads.resize(self.keys.bound(), [0; 2]);
        let stream_places =
            feeds.map(|feed| inputs.stream(feed.stream).map_or(&[][..], |it| it.places));
        let places = feeds.map(|feed| inputs.offsets(feed));

        // For each side, how many of its new events and of its stream's have gone by.
        let (mut taken, mut passed) = ([0; 2], [0; 2]);
        while taken != [places[LEFT].len(), places[RIGHT].len()] {
            let next =
                [LEFT, RIGHT].map(|side| *places[side].get(taken[side]).unwrap_or(&u32::MAX));
            // In a self-join the event pairs on both sides before it joins a chain on either.
            let standing =
                usize::from(next[LEFT] > next[RIGHT])..=usize::from(next[LEFT] >= next[RIGHT]);
            for side in standing.clone() {
                let (other, row) = (1 - side, first[side] + taken[side]);
                let horizon = match self.reach {
                    Reach::DurationNs(ns) => self.sides[side].links[row].clock - ns + 1,
                    Reach::Events(count) => {
                        let own_place = inputs.first_place + u64::from(next[side]);
                        let coming = stream_places[other][passed[other]..].iter();
                        passed[other] += coming.take_while(|&&place| place < own_place).count();
                        self.sides[other].seen + passed[other] as i64 - count
                    }
                };
                let mut serial = self.heads[numbers[side][taken[side]] as usize][other];
                while let Some((other_row, link)) = self.sides[other].live(serial, horizon) {
                    pairs.push(side, row, other_row, sink);
                    serial = link.previous;
                }
            }
            for side in standing {
                let (key, row) = (numbers[side][taken[side]], first[side] + taken[side]);
                if key != UNKNOWN {
                    let (state, head) =
                        (&mut self.sides[side], &mut self.heads[key as usize][side]);
                    state.links[row].previous = *head;
                    *head = state.first_serial + row as u64;
                }
                taken[side] += 1;
            }
        }
        pairs.flush(sink);
        for (side, places) in self.sides.iter_mut().zip(stream_places) {
            side.seen += places.len() as i64;
        }
        self.forget(pairs, inputs.watermark_ns, sink);
    }
}
