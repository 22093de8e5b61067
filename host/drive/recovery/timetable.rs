//! After which batches the checkpoints and the crashes come.

use std::collections::VecDeque;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::format::Crashes;

pub(super) struct Timetable {
    /// Each crash follows the batch that holds the event with this id.
    crash_ids: VecDeque<u64>,
    checkpoint_events: u64,
    intervals_passed: u64,
}

impl Timetable {
    /// The input is cut into equal stretches, with a crash at a random event of each. Neither the
    /// engine nor the checkpoint interval has a say, so all of them meet the same crashes.
    pub fn new(crashes: Crashes, events: u64, seed: u64) -> Timetable {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let count = u64::from(crashes.count);
        let crash_id = |stretch| (stretch * events + random.random_range(0..events.max(1))) / count;
        Timetable {
            crash_ids: (0..count).map(crash_id).collect(),
            checkpoint_events: crashes.checkpoint_events,
            intervals_passed: 0,
        }
    }

    /// How many crashes follow the batch that has brought the events to this number.
    pub fn crashes_due(&mut self, events: u64) -> usize {
        let due = self.crash_ids.partition_point(|&id| id < events);
        self.crash_ids.drain(..due);
        due
    }

    pub fn is_checkpoint_due(&mut self, events: u64) -> bool {
        let before = std::mem::replace(&mut self.intervals_passed, events / self.checkpoint_events);
        self.intervals_passed > before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stretch_has_one_crash_at_a_place_that_only_the_seed_decides() {
        let ids = |checkpoint_events, seed| {
            Timetable::new(Crashes { count: 4, checkpoint_events }, 4000, seed).crash_ids
        };
        assert_eq!(ids(10, 1), ids(500, 1));
        assert_ne!(ids(10, 1), ids(10, 2));
        for seed in 0..50 {
            assert!(ids(10, seed).iter().map(|id| id / 1000).eq(0..4));
        }
    }

    #[test]
    fn no_crash_is_dropped_where_batches_are_few_and_a_batch_has_one_checkpoint_at_most() {
        let mut timetable = Timetable::new(Crashes { count: 9, checkpoint_events: 2 }, 7, 0);
        assert_eq!([1, 6, 7].map(|events| timetable.crashes_due(events)).iter().sum::<usize>(), 9);
        assert_eq!(
            [1, 6, 7].map(|events| timetable.is_checkpoint_due(events)),
            [false, true, false]
        );
    }
}
