//! Counts the input that an engine must hold until the watermark passes it.
//!
//! On disordered input, one call may have to do the work of many batches: on a shuffled file,
//! `finish` does all of it. Such a call gets the time limit of all those batches together.

use std::collections::VecDeque;

/// Smaller batches are counted together, so that tiny ones do not multiply the limit.
const LEAST_EVENTS_IN_PORTION: u64 = 1000;

#[derive(Clone, Default)]
pub(super) struct HeldInput {
    /// For each portion of the input that is held, the latest time by its end.
    portions: VecDeque<i64>,
    latest_time_ns: Option<i64>,
    events_in_portions: u64,
}

impl HeldInput {
    /// `events` is how many have arrived with this batch and before it.
    pub fn add_batch(&mut self, events: u64, latest_time_ns: i64) {
        self.latest_time_ns = self.latest_time_ns.max(Some(latest_time_ns));
        if events >= self.events_in_portions + LEAST_EVENTS_IN_PORTION {
            self.portions.extend(self.latest_time_ns);
            self.events_in_portions = events;
        }
    }

    /// How many times the usual limit the call gets that brings this watermark.
    pub fn release(&mut self, watermark_ns: i128) -> u64 {
        let passed = self.portions.partition_point(|&time_ns| i128::from(time_ns) <= watermark_ns);
        self.portions.drain(..passed);
        // Even ordered input leaves the end of each batch to the next call.
        (passed as u64).saturating_sub(1).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordered_input_keeps_the_usual_limit_and_shuffled_input_gives_it_to_finish() {
        let (mut ordered, mut shuffled) = (HeldInput::default(), HeldInput::default());
        for batch in 1..=500 {
            ordered.add_batch(batch * 100, batch as i64);
            assert_eq!(ordered.release(i128::from(batch) - 1), 1);
            shuffled.add_batch(batch * 100, 500);
            assert_eq!(shuffled.release(0), 1);
        }
        assert_eq!((ordered.release(i128::MAX), shuffled.release(i128::MAX)), (1, 49));
    }
}
