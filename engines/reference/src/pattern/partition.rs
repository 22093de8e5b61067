use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::bindings::Bindings;
use super::rules::Attempt;
use crate::keyed::pop_expired;

/// The attempts of one `PARTITION BY` key.
#[derive(Default, Serialize, Deserialize)]
pub struct Partition {
    /// By step, each in the order of their first events.
    pub waiting: Vec<VecDeque<Attempt>>,
    /// The place of the next event. Places only have to agree among live attempts.
    pub next_place: u64,
    /// After `AFTER MATCH STOP`.
    pub stopped: bool,
}

impl Partition {
    pub fn has_attempts(&self) -> bool {
        self.waiting.iter().any(|attempts| !attempts.is_empty())
    }

    /// Whether a new partition would behave in the same way.
    pub fn is_blank(&self) -> bool {
        !self.stopped && !self.has_attempts()
    }

    pub fn extend(&mut self, made: impl Iterator<Item = Attempt>) {
        let first_place = |attempt: &Attempt| attempt.bindings.first_place;
        let mut unsorted = Vec::new();
        for attempt in made {
            if self.waiting.len() <= attempt.step {
                self.waiting.resize_with(attempt.step + 1, VecDeque::new);
            }
            let attempts = &mut self.waiting[attempt.step];
            if attempts.back().is_some_and(|last| first_place(last) > first_place(&attempt))
                && !unsorted.contains(&attempt.step)
            {
                unsorted.push(attempt.step);
            }
            attempts.push_back(attempt);
        }
        for step in unsorted {
            self.waiting[step].make_contiguous().sort_by_key(first_place);
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&Bindings) -> bool) {
        for attempts in &mut self.waiting {
            attempts.retain(|attempt| keep(&attempt.bindings));
        }
    }

    /// Takes out the attempts that began too early, and hands each to `ended`.
    pub fn expire(
        &mut self,
        too_early: impl Fn(&Bindings) -> bool,
        mut ended: impl FnMut(Attempt),
    ) {
        for attempts in &mut self.waiting {
            while let Some(attempt) = pop_expired(attempts, |first| too_early(&first.bindings)) {
                ended(attempt);
            }
        }
    }
}
