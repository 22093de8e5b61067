//! Finds how much of an input the oracle can answer within its limits.

use std::cell::Cell;

use anyhow::Result;

use super::harness::{Finding, Harness, Progress};
use crate::format::Cut;
use crate::verify::Answer;
use crate::workload::Input;

/// What the oracle made of an input.
pub(super) struct Solution {
    pub input: Input,
    pub answer: Finding<Answer>,
    /// How many events it was last seen to have got through.
    pub events_reached: u64,
}

impl Solution {
    pub fn of(harness: &Harness, input: Input, progress: Progress) -> Result<Solution> {
        let share_done = Cell::new(0.0);
        let answer = harness.answer(&input, &|share| {
            share_done.set(share);
            progress(share);
        })?;
        let events_reached = (share_done.get() * input.events() as f64) as u64;
        Ok(Solution { input, answer, events_reached })
    }
}

/// The longest prefix that the oracle answers, to within an eighth. It failed on the whole input
/// after `events_reached`.
pub(super) fn longest_prefix(
    harness: &Harness,
    input: &Input,
    events_reached: u64,
) -> Result<Option<Solution>> {
    let batch = input.batch_size as u64;
    let (mut enough, mut too_many) = (0, input.events().min(events_reached + batch));
    // A little short of where it failed nearly always works. Each try can take as long as that did.
    let mut events =
        if events_reached > 0 { events_reached - events_reached / 16 } else { too_many / 2 };
    let mut longest = None;
    while events > enough {
        let solution = Solution::of(harness, first_events(input, events), &|_| {})?;
        if solution.answer.is_ok() {
            enough = events;
            longest = Some(solution);
        } else {
            too_many = events.min(solution.events_reached + batch);
        }
        if too_many.saturating_sub(enough) <= too_many / 8 {
            break;
        }
        events = enough.midpoint(too_many);
    }
    Ok(longest)
}

/// About so many events, and no more. An input is cut between batches, so they become a little smaller.
fn first_events(input: &Input, events: u64) -> Input {
    let batches = events.div_ceil(input.batch_size as u64);
    let batch_size = events / batches;
    let cut = Cut { events: Some(batches * batch_size), ..input.cut };
    Input { batch_size: batch_size as usize, cut, ..input.clone() }
}
