//! The value search in one node of the tree.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use cepbench_sdk::Value;

use crate::options::Search;

/// The searches before a node first reviews its order. The period then doubles.
const FIRST_PERIOD: usize = 32;
/// The period stops doubling here, unless the node is so large that reviews would cost too much.
const LONGEST_PERIOD: usize = 2048;

/// An attribute's whole domain, cut wherever a predicate starts or ends.
///
/// The gaps between predicates are subranges too, so that a miss is found just as a match is.
#[derive(Default)]
pub struct Subranges {
    /// Rising, from null.
    starts: Vec<Value<'static>>,
    /// For each subrange, the profiles that accept it.
    profiles: Vec<u32>,
    /// For each subrange, its events since the last review. Empty if the search ignores events.
    events: Vec<u32>,
    /// The order of a linear search.
    order: Vec<u32>,
    is_linear: bool,
    period: usize,
    until_review: usize,
}

impl Subranges {
    /// `starts` rises from null, and `profiles` is as long.
    pub fn new(starts: Vec<Value<'static>>, profiles: Vec<u32>, search: Search) -> Subranges {
        let count = starts.len();
        let mut order: Vec<u32> = (0..count as u32).collect();
        if matches!(search, Search::V2 | Search::V3) {
            order.sort_by_key(|&place| Reverse(profiles[place as usize]));
        }
        let counts_events = matches!(search, Search::V1 | Search::V3 | Search::Adaptive);
        let events = if counts_events { vec![0; count] } else { Vec::new() };
        let is_linear = !matches!(search, Search::Binary | Search::Adaptive);
        let period = FIRST_PERIOD.max(count);
        Subranges { starts, profiles, events, order, is_linear, period, until_review: period }
    }

    /// The place of the subrange that holds the value. Each subrange that is tried is one step.
    pub fn find(&mut self, value: &Value<'_>, search: Search, steps: &mut u64) -> usize {
        let (place, tries) = if self.is_linear {
            let holds = |&place: &u32| self.locate(value, place as usize).is_eq();
            let rank = self.order.iter().position(holds).expect("subranges cover the domain");
            (self.order[rank] as usize, rank as u64 + 1)
        } else {
            bisect(0..self.starts.len(), |place| self.locate(value, place))
        };
        *steps += tries;
        if let Some(events) = self.events.get_mut(place) {
            *events += 1;
            self.until_review -= 1;
            if self.until_review == 0 {
                self.review(search);
            }
        }
        place
    }

    /// Whether the value is below, in or above a subrange.
    #[inline]
    fn locate(&self, value: &Value<'_>, place: usize) -> Ordering {
        if *value < self.starts[place] {
            Ordering::Less
        } else if self.starts.get(place + 1).is_some_and(|end| value >= end) {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    /// Orders the subranges by the last period's events. Ties keep their order.
    #[cold]
    fn review(&mut self, search: Search) {
        let Subranges { profiles, events, order, .. } = self;
        let count = order.len();
        let events_in = |place: u32| u64::from(events[place as usize]);
        if search == Search::Adaptive {
            // Judged before sorting, since any order does well on the events that it was made from.
            let (mut linear_steps, mut binary_steps) = (0, 0);
            for (&place, rank) in order.iter().zip(1..).filter(|(place, _)| events_in(**place) > 0)
            {
                let (_, depth) = bisect(0..count, |middle| (place as usize).cmp(&middle));
                linear_steps += events_in(place) * rank;
                binary_steps += events_in(place) * depth;
            }
            self.is_linear = linear_steps < binary_steps;
        }
        order.sort_by_key(|&place| match search {
            Search::V3 => Reverse(events_in(place) * u64::from(profiles[place as usize])),
            _ => Reverse(events_in(place)),
        });
        events.fill(0);
        self.period = (2 * self.period).min(LONGEST_PERIOD.max(8 * count));
        self.until_review = self.period;
    }
}

/// Gives the place at which `compare` finds what is sought, and the number of tries.
#[inline]
fn bisect(mut places: Range<usize>, compare: impl Fn(usize) -> Ordering) -> (usize, u64) {
    let mut tries = 0;
    loop {
        let middle = places.start.midpoint(places.end);
        tries += 1;
        match compare(middle) {
            Ordering::Less => places.end = middle,
            Ordering::Greater => places.start = middle + 1,
            Ordering::Equal => return (middle, tries),
        }
    }
}
