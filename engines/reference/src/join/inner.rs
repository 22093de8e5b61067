use std::collections::VecDeque;

use cepbench_sdk::queries::{self, Extent, Query};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{BoundEvents, Event};
use serde::{Deserialize, Serialize};

use super::pairs::{Conditions, LEFT, RIGHT, slots};
use crate::expression::{all_hold, conjuncts};
use crate::keyed::{Key, Keyed, pop_expired};
use crate::operator::{Operator, Output};

/// Up to this many events, trying each of them costs less than hashing a key.
const FEW_EVENTS: u64 = 4;

/// `JOIN .. WITHIN`. Within a duration, events may come out of order.
pub struct Join {
    body: queries::Join,
    extent: Extent,
    conditions: Conditions,
    sides: [Side; 2],
}

/// The events of one side that may still pair.
#[derive(Default, Serialize, Deserialize)]
struct Side {
    /// Each key's events, by rising time.
    events: Keyed<VecDeque<Rc<Event>>>,
    /// For each kept event as it came, its key and the reading of the clock at which it expires.
    /// For `n EVENTS`, the clock is `seen`.
    expiries: VecDeque<(i64, Key)>,
    seen: i64,
}

impl Side {
    fn expire(&mut self, clock: i64) {
        while let Some((_, key)) = pop_expired(&mut self.expiries, |due| due.0 <= clock) {
            // The key's oldest event is no younger than the one that expired.
            self.events.pop_oldest(&key);
        }
    }
}

impl Join {
    pub fn new(query: &Query, body: queries::Join, extent: Extent) -> Join {
        let parts = [body.on, body.filter].map(|part| conjuncts(&query.nodes, part)).concat();
        let conditions = match extent {
            Extent::Events(..=FEW_EVENTS) => Conditions { shared: parts, ..Conditions::default() },
            _ => Conditions::new(&query.nodes, parts),
        };
        Join { body, extent, conditions, sides: Default::default() }
    }

    fn pair_up(
        &self,
        query: &Query,
        (side, event): (usize, &Event),
        others: &VecDeque<Rc<Event>>,
        output: &mut Output<'_>,
    ) {
        let before = |time_ns| others.partition_point(|other| other.time_ns() < time_ns);
        let near = match self.extent {
            Extent::Duration(ns) => before(event.time_ns() - ns + 1)..before(event.time_ns() + ns),
            Extent::Events(_) => 0..others.len(),
        };
        for other in others.range(near).map(Rc::as_ref) {
            let slots = slots(side, event, Some(other));
            let pair = BoundEvents::new(&slots);
            if all_hold(&query.nodes, &self.conditions.shared, &pair) {
                let (earlier, later) = if other <= event { (other, event) } else { (event, other) };
                output.push(query, later.completes(earlier.stamp.target), &self.body.items, &pair);
            }
        }
    }
}

impl Operator for Join {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let stands_on = [self.body.left, self.body.right].map(|side| event.source == side);
        let keys = [LEFT, RIGHT].map(|side| {
            stands_on[side].then(|| self.conditions.key(&query.nodes, side, event)).flatten()
        });
        // In a self-join the event pairs on both sides before it is kept on either.
        for (side, other) in [(LEFT, RIGHT), (RIGHT, LEFT)] {
            if let Some(others) = keys[side].as_ref().and_then(|k| self.sides[other].events.get(k))
            {
                self.pair_up(query, (side, event), others, output);
            }
        }
        for ((side, key), stands_here) in self.sides.iter_mut().zip(&keys).zip(stands_on) {
            side.seen += i64::from(stands_here);
            if let Some(key) = key {
                let expiry = match self.extent {
                    Extent::Duration(ns) => event.time_ns() + ns,
                    Extent::Events(count) => side.seen.saturating_add_unsigned(count),
                };
                let (key, events) = side.events.get_or_insert(key, VecDeque::new);
                let place = events.partition_point(|kept| kept.time_ns() <= event.time_ns());
                events.insert(place, Rc::clone(event));
                side.expiries.push_back((expiry, Rc::clone(key)));
            }
        }
    }

    fn advance(&mut self, _: &Query, now_ns: i64, _: &mut Output<'_>) {
        for side in &mut self.sides {
            side.expire(match self.extent {
                Extent::Duration(_) => now_ns,
                Extent::Events(_) => side.seen,
            });
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&self.sides);
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        self.sides = state.take()?;
        Ok(())
    }
}
