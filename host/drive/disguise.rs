//! Changes events so that remembering their answers is of no use for the real ones.
//!
//! They must still take an engine down the same paths. So keys stay equal where they were equal,
//! numbers stay near, and a field with few values, such as a kind or a status, keeps them.

use std::collections::{BTreeMap, HashSet};

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::model::{Batch, Event, Value};

const MOST_KEPT_VALUES: usize = 64;
/// Values are shuffled only among so many neighbours, which keeps bursts and trends.
const SHUFFLED_NEIGHBOURS: usize = 32;
const WEEK_SECONDS: i64 = 7 * 24 * 3600;

/// Returns what was added to every time. `latest_ns` is the latest time of the whole input.
pub(super) fn disguise(batches: &mut [Batch], latest_ns: i64, seed: u64) -> i64 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    // Whole seconds keep the times' resolution, which some engines depend on.
    let distance_ns = random.random_range(WEEK_SECONDS..2 * WEEK_SECONDS) * 1_000_000_000;
    let shift_ns = if latest_ns > i64::MAX / 2 { -distance_ns } else { distance_ns };
    let change = Change {
        int_offset: random.random_range(1..=9),
        float_factor: 1.0 - random.random_range(1e-6..1e-3),
        letter_offset: random.random_range(1..=9),
    };

    let mut by_stream: BTreeMap<u32, Vec<&mut Event>> = BTreeMap::new();
    for batch in batches {
        batch.watermark_ns = batch.watermark_ns.saturating_add(shift_ns);
        for event in &mut batch.events {
            event.time_ns = event.time_ns.saturating_add(shift_ns);
            by_stream.entry(event.stream).or_default().push(event);
        }
    }
    for events in by_stream.values_mut() {
        let fields = 0..events[0].values.len();
        let varied: Vec<usize> =
            fields.clone().filter(|&field| has_many_values(events, field)).collect();
        for event in events.iter_mut() {
            for &field in &varied {
                change.apply(&mut event.values[field]);
            }
        }
        // Shuffling breaks up what a pattern looks for, so it is the last resort.
        if varied.is_empty() {
            fields.for_each(|field| shuffle(events, field, &mut random));
        }
    }
    shift_ns
}

fn has_many_values(events: &[&mut Event], field: usize) -> bool {
    let mut seen = HashSet::new();
    for event in events {
        seen.insert(&event.values[field]);
        if seen.len() > MOST_KEPT_VALUES {
            return true;
        }
    }
    false
}

fn shuffle(events: &mut [&mut Event], field: usize, random: &mut ChaCha8Rng) {
    for neighbours in events.chunks_mut(SHUFFLED_NEIGHBOURS) {
        let mut values: Vec<Value> =
            neighbours.iter().map(|event| event.values[field].clone()).collect();
        values.shuffle(random);
        for (event, value) in neighbours.iter_mut().zip(values) {
            event.values[field] = value;
        }
    }
}

/// The same for all fields and streams, so that joins still find their partners.
struct Change {
    int_offset: i64,
    float_factor: f64,
    letter_offset: u8,
}

impl Change {
    fn apply(&self, value: &mut Value) {
        match value {
            Value::Int(number) => *number = number.wrapping_add(self.int_offset),
            Value::Float(number) => *number *= self.float_factor,
            Value::String(text) => *text = self.changed_text(text).into(),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// Replaces the last letter or digit by another, so that the text keeps its shape.
    fn changed_text(&self, text: &str) -> String {
        let Some(place) = text.rfind(|c: char| c.is_ascii_alphanumeric()) else {
            return format!("{text}{}", self.letter_offset);
        };
        let old = text.as_bytes()[place];
        let (first, count) = match old {
            b'0'..=b'9' => (b'0', 10),
            b'a'..=b'z' => (b'a', 26),
            _ => (b'A', 26),
        };
        let new = char::from(first + (old - first + self.letter_offset) % count);
        format!("{}{new}{}", &text[..place], &text[place + 1..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(values: impl Fn(i64) -> Vec<Value>) -> Batch {
        let event = |n: i64| Event {
            id: n as u64,
            stream: 0,
            time_ns: n,
            arrival_ns: 0,
            values: values(n),
        };
        Batch { events: (0..1000).map(event).collect(), watermark_ns: 999 }
    }

    fn disguised(batch: &Batch, seed: u64) -> (Batch, i64) {
        let mut batches = [batch.clone()];
        let shift_ns = disguise(&mut batches, 999, seed);
        let [disguised] = batches;
        (disguised, shift_ns)
    }

    #[test]
    fn no_event_is_one_of_the_real_ones_but_kinds_and_keys_still_work() {
        let text = |text: String| Value::String(text.into());
        let real = batch(|n| {
            let (kind, key) = (text(format!("kind{}", n % 3)), text(format!("é{}é", n % 100)));
            vec![kind, key, Value::Int(n * n), Value::Float(n as f64 + 0.5)]
        });
        let known: HashSet<&[Value]> = real.events.iter().map(|e| &e.values[..]).collect();
        for seed in 0..20 {
            let (fake, shift_ns) = disguised(&real, seed);
            assert_eq!(fake.watermark_ns, 999 + shift_ns);
            for (real, fake) in real.events.iter().zip(&fake.events) {
                assert!(!known.contains(&fake.values[..]), "seed {seed}");
                assert!(shift_ns > 1000 && fake.time_ns == real.time_ns + shift_ns);
                assert_eq!(fake.values[0], real.values[0]);
                assert!((1..4).all(|field| fake.values[field] != real.values[field]));
            }
            assert_eq!(fake.events[7].values[1], fake.events[107].values[1]);
            assert_ne!(fake.events[7].values[1], fake.events[8].values[1]);
        }
    }

    #[test]
    fn events_of_few_values_come_in_another_order() {
        let real = batch(|n| vec![Value::Int(n % 5)]);
        let values = |batch: &Batch| -> Vec<Value> {
            batch.events.iter().map(|event| event.values[0].clone()).collect()
        };
        let (mut fake, mut real) = (values(&disguised(&real, 1).0), values(&real));
        assert!(fake.chunks(100).zip(real.chunks(100)).all(|(fake, real)| fake != real));
        fake.sort();
        real.sort();
        assert_eq!(fake, real);
    }
}
