use std::cell::Cell;
use std::collections::VecDeque;

use cepbench_sdk::queries::{Join, Outer, Query};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{BoundEvents, Event, Stamp, holds};
use serde::{Deserialize, Serialize};

use super::pairs::{Conditions, LEFT, RIGHT, slots};
use crate::expression::{all_hold, conjuncts};
use crate::keyed::{Key, Keyed, pop_expired};
use crate::operator::{Operator, Output};

/// `LEFT`, `RIGHT` and `FULL JOIN`. Events come in order, so all that are kept are within reach.
pub struct OuterJoin {
    body: Join,
    within_ns: i64,
    /// Of `ON`. `WHERE` has no say in whether an event is paired.
    conditions: Conditions,
    sides: [Side; 2],
}

#[derive(Default, Serialize, Deserialize)]
struct Side {
    is_outer: bool,
    /// Oldest first, each with its key unless it can pair with nothing.
    members: VecDeque<(Rc<Member>, Option<Key>)>,
    by_key: Keyed<VecDeque<Rc<Member>>>,
}

/// An event as it stands on one side.
#[derive(Serialize, Deserialize)]
struct Member {
    event: Rc<Event>,
    is_paired: Cell<bool>,
}

impl OuterJoin {
    pub fn new(query: &Query, body: Join, within_ns: i64) -> OuterJoin {
        let conditions = Conditions::new(&query.nodes, conjuncts(&query.nodes, body.on));
        let mut sides: [Side; 2] = Default::default();
        sides[LEFT].is_outer = matches!(body.outer, Some(Outer::Left | Outer::Full));
        sides[RIGHT].is_outer = matches!(body.outer, Some(Outer::Right | Outer::Full));
        OuterJoin { body, within_ns, conditions, sides }
    }

    /// Gives whether the event is in any pair.
    fn pair_up(
        &self,
        query: &Query,
        (side, event): (usize, &Event),
        others: &VecDeque<Rc<Member>>,
        output: &mut Output<'_>,
    ) -> bool {
        let mut is_paired = false;
        for other in others {
            let slots = slots(side, event, Some(&other.event));
            let pair = BoundEvents::new(&slots);
            if all_hold(&query.nodes, &self.conditions.shared, &pair) {
                is_paired = true;
                other.is_paired.set(true);
                if holds(&query.nodes, self.body.filter, &pair) {
                    let stamp = event.completes(other.event.stamp.target);
                    output.push(query, stamp, &self.body.items, &pair);
                }
            }
        }
        is_paired
    }
}

impl Operator for OuterJoin {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let stands_on = [self.body.left, self.body.right].map(|source| event.source == source);
        let mut keys = [None, None];
        let mut is_paired = [false; 2];
        // In a self-join the event pairs on both sides before it is kept on either.
        for (side, other) in [(LEFT, RIGHT), (RIGHT, LEFT)] {
            if stands_on[side] {
                keys[side] = self.conditions.key(&query.nodes, side, event);
            }
            if let Some(key) = &keys[side]
                && let Some(others) = self.sides[other].by_key.get(key)
            {
                is_paired[side] = self.pair_up(query, (side, event), others, output);
            }
        }
        for (place, side) in self.sides.iter_mut().enumerate() {
            if !stands_on[place] || (keys[place].is_none() && !side.is_outer) {
                continue;
            }
            let is_paired = Cell::new(is_paired[place]);
            let member = Rc::new(Member { event: Rc::clone(event), is_paired });
            let kept_key = keys[place].as_ref().map(|key| {
                let (kept_key, members) = side.by_key.get_or_insert(key, VecDeque::new);
                members.push_back(Rc::clone(&member));
                Rc::clone(kept_key)
            });
            side.members.push_back((member, kept_key));
        }
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        let end_ns = |member: &Member| member.event.time_ns() + self.within_ns;
        for (place, side) in self.sides.iter_mut().enumerate() {
            while let Some((member, key)) =
                pop_expired(&mut side.members, |(oldest, _)| end_ns(oldest) <= now_ns)
            {
                if let Some(key) = key {
                    side.by_key.pop_oldest(&key);
                }
                let slots = slots(place, &member.event, None);
                let alone = BoundEvents::new(&slots);
                if side.is_outer
                    && !member.is_paired.get()
                    && holds(&query.nodes, self.body.filter, &alone)
                {
                    let stamp = Stamp::closing(end_ns(&member), member.event.stamp.target);
                    output.push(query, stamp, &self.body.items, &alone);
                }
            }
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
