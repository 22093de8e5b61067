use reference::{LEFT, RIGHT};

use super::key_numbers::key_numbers;
use super::matcher::Matcher;
use super::pairs::Pairs;
use crate::archive::Archive;
use crate::column::NO_ROW;
use crate::feeds::Inputs;
use crate::keys::Keys;
use crate::keys::{Dictionary, UNKNOWN};
use crate::sink::Sink;

pub struct Lookup {
    /// Whether a newer row with a key hides the older ones for good.
    key_decides: bool,
    keys: Dictionary,
    /// By key number, the row of the latest right event.
    latest: Vec<u32>,
    /// Unless the key decides: by row, the right event before it with the same key.
    earlier: Vec<u32>,
}

impl Lookup {
    pub fn new(key_decides: bool) -> Lookup {
        Lookup { key_decides, keys: Dictionary::default(), latest: Vec::new(), earlier: Vec::new() }
    }

    /// For each new left event, the row of the latest earlier right event with its key.
    fn latest_rows(&mut self, inputs: &Inputs<'_>, pairs: &Pairs, first_row: usize) -> Vec<u32> {
        let right_keys = key_numbers(inputs, &pairs.feeds[RIGHT], &mut self.keys);
        self.latest.resize(self.keys.bound(), NO_ROW);
        let mut left_keys = Vec::new();
        if let Some((input, selection)) = inputs.of(&pairs.feeds[LEFT]) {
            let keys = Keys::at(&input.values, &pairs.feeds[LEFT].key, selection);
            self.keys.find(&keys, &mut left_keys);
        }
        let [left_places, right_places] = pairs.feeds.each_ref().map(|feed| inputs.offsets(feed));

        let mut updates = (first_row as u32..).zip(right_keys).zip(right_places.iter()).peekable();
        let mut update_before = |place: u32, latest: &mut [u32]| {
            while let Some(((row, key), _)) = updates.next_if(|update| *update.1 < place) {
                if !self.key_decides {
                    self.earlier.push(latest[key as usize]);
                }
                if key != UNKNOWN {
                    latest[key as usize] = row;
                }
            }
        };
        let mut rows = left_keys;
        for (key_then_row, &place) in rows.iter_mut().zip(left_places.iter()) {
            update_before(place, &mut self.latest);
            *key_then_row = self.latest[*key_then_row as usize];
        }
        update_before(u32::MAX, &mut self.latest);
        rows
    }
}

impl Matcher for Lookup {
    fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.keys.archive(archive);
        archive.keep(&mut self.latest);
        archive.keep(&mut self.earlier);
    }

    fn run(&mut self, inputs: &Inputs<'_>, pairs: &mut Pairs, sink: &mut Sink<'_>) {
        let first = pairs.append(inputs);
        let mut found = self.latest_rows(inputs, pairs, first[RIGHT]);
        let passes = pairs.on.tester(&pairs.logs);
        for (left, right) in (0..).zip(&mut found) {
            while *right != NO_ROW && !passes([left, *right]) {
                *right = if self.key_decides { NO_ROW } else { self.earlier[*right as usize] };
            }
        }
        drop(passes);
        for (left, right) in found.into_iter().enumerate() {
            if right != NO_ROW || pairs.is_outer[LEFT] {
                pairs.push(LEFT, left, right as usize, sink);
            }
        }
        pairs.flush(sink);

        pairs.logs[LEFT].keep(&[]);
        if self.key_decides && pairs.logs[RIGHT].rows() > 2 * self.latest.len() + 64 {
            let rows = (0..).zip(self.latest.iter_mut().filter(|row| **row != NO_ROW));
            let kept: Vec<u32> = rows.map(|(new, row)| std::mem::replace(row, new)).collect();
            pairs.logs[RIGHT].keep(&kept);
        }
    }
}
