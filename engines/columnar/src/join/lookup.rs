use super::key_numbers::key_numbers;
use super::pairs::Pairs;
use super::{LEFT, Matcher, RIGHT};
use crate::dictionary::{Dictionary, UNKNOWN};
use crate::feeds::Inputs;
use crate::keys::Keys;
use crate::sink::Sink;

/// A lookup that the key alone decides.
#[derive(Default)]
pub struct Lookup {
    keys: Dictionary,
    /// By key number, the row of the latest right event.
    latest: Vec<Option<u32>>,
}

impl Matcher for Lookup {
    fn run(&mut self, inputs: &Inputs<'_>, pairs: &mut Pairs, sink: &mut Sink<'_>) {
        let first = pairs.append(inputs);
        let right_keys = key_numbers(inputs, &pairs.feeds[RIGHT], &mut self.keys);
        self.latest.resize(self.keys.bound(), None);
        let mut left_keys = Vec::new();
        if let Some((input, selection)) = inputs.of(&pairs.feeds[LEFT]) {
            let keys = Keys::at(&input.values, &pairs.feeds[LEFT].key, selection);
            self.keys.find(&keys, &mut left_keys);
        }
        let [left_places, right_places] = pairs.feeds.each_ref().map(|feed| inputs.offsets(feed));

        let mut updates =
            (first[RIGHT] as u32..).zip(right_keys).zip(right_places.iter().copied()).peekable();
        let mut update_before = |place: u32, latest: &mut [Option<u32>]| {
            while let Some(((row, key), _)) = updates.next_if(|update| update.1 < place) {
                latest[key as usize] = (key != UNKNOWN).then_some(row);
            }
        };
        for (row, (key, place)) in
            left_keys.into_iter().zip(left_places.iter().copied()).enumerate()
        {
            update_before(place, &mut self.latest);
            if let Some(found) = self.latest[key as usize] {
                pairs.push(LEFT, row, found as usize, sink);
            }
        }
        update_before(u32::MAX, &mut self.latest);
        pairs.flush(sink);

        pairs.logs[LEFT].keep(&[]);
        if pairs.logs[RIGHT].rows() > 2 * self.latest.len() + 64 {
            let rows = (0..).zip(self.latest.iter_mut().flatten());
            let kept: Vec<u32> = rows.map(|(new, row)| std::mem::replace(row, new)).collect();
            pairs.logs[RIGHT].keep(&kept);
        }
    }
}
