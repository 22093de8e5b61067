//! Joins and lookups. `ON` is tested in full on every candidate; keys only narrow the candidates.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::Occurrence;
use super::deadlines::last_instant_ns;
use super::evaluate::Scope;
use super::memory::Charge;
use super::operator::{Completion, Operator, Output, Step};
use crate::model::Value;
use crate::query::{Expr, Extent, Join, Operation, Pairing};

type Key = Vec<Value>;

const LEFT: usize = 0;
const RIGHT: usize = 1;

/// Among so few events, a search by key is slower than a look at each.
const FEW_EVENTS: u64 = 8;

pub fn build(join: &Join) -> Box<dyn Operator> {
    let mut keys = [Vec::new(), Vec::new()];
    if !matches!(join.pairing, Pairing::Within(Extent::Events(..=FEW_EVENTS))) {
        for [left, right] in join.conditions().into_iter().filter_map(Expr::equated_sides) {
            keys[LEFT].push(left.clone());
            keys[RIGHT].push(right.clone());
        }
    }
    let plan = Plan { join: join.clone(), keys };
    match join.pairing {
        Pairing::Within(extent) => Box::new(Within { plan, extent, sides: Default::default() }),
        Pairing::Lookup => Box::new(Lookup {
            plan,
            right_conditions: join
                .conditions()
                .into_iter()
                .filter(|each| !each.sides_read()[LEFT])
                .cloned()
                .collect(),
            latest_suffices: join.relates_by_keys(),
            table: HashMap::default(),
        }),
    }
}

/// The left event and the right.
struct Pair<'a>([&'a Rc<Occurrence>; 2]);

impl Scope for Pair<'_> {
    fn read(&self, leaf: &Operation) -> Cow<'_, Value> {
        match leaf {
            Operation::Bound { slot, attribute } => self.0[*slot as usize].attribute(*attribute),
            _ => unreachable!("the checker allows no {leaf:?} in a join"),
        }
    }
}

struct Plan {
    join: Join,
    /// For each side, the expressions that `ON` equates with the other's.
    keys: [Vec<Expr>; 2],
}

impl Plan {
    fn key(&self, side: usize, event: &Rc<Occurrence>) -> Key {
        Pair([event, event]).values_of(&self.keys[side])
    }

    /// Gives a pair's result, if it passes `WHERE`.
    fn report(&self, pair: &Pair, later: &Occurrence, target: u64, out: &mut Output) -> Step {
        if !pair.passes(&self.join.filter) {
            return Ok(());
        }
        let causes = || pair.0.map(Rc::clone).to_vec();
        out.result(Completion::Event(later), target, pair.values_of(&self.join.items), causes)
    }
}

struct Within {
    plan: Plan,
    extent: Extent,
    sides: [Side; 2],
}

/// The events of one side that are still within the extent, from the oldest.
#[derive(Default)]
struct Side {
    events: VecDeque<Rc<Occurrence>>,
    keys: VecDeque<(Key, Charge)>,
    /// The same events, where there are keys.
    by_key: HashMap<Key, VecDeque<Rc<Occurrence>>>,
}

impl Side {
    fn add(&mut self, event: &Rc<Occurrence>, key: Key, out: &Output) -> Step {
        let mut charge = out.account.charge_for::<(Rc<Occurrence>, Key, Charge)>(&key)?;
        if !key.is_empty() {
            charge.grow(2 * size_of::<(Key, VecDeque<Rc<Occurrence>>)>())?;
            self.by_key.entry(key.clone()).or_default().push_back(event.clone());
        }
        self.events.push_back(event.clone());
        self.keys.push_back((key, charge));
        Ok(())
    }

    fn forget_beyond(&mut self, extent: Extent, now_ns: i64) {
        while self.events.front().is_some_and(|oldest| match extent {
            Extent::DurationNs(length_ns) => now_ns > last_instant_ns(oldest.time_ns, length_ns),
            Extent::Events(count) => self.events.len() as u64 > count,
        }) {
            self.events.pop_front();
            if let Some((key, _)) = self.keys.pop_front()
                && let Some(events) = self.by_key.get_mut(&key)
            {
                events.pop_front();
                if events.is_empty() {
                    self.by_key.remove(&key);
                }
            }
        }
    }

    fn candidates(&self, key: &Key) -> impl Iterator<Item = &Rc<Occurrence>> {
        let events = if key.is_empty() { Some(&self.events) } else { self.by_key.get(key) };
        events.filter(|_| !key.contains(&Value::Null)).into_iter().flatten()
    }
}

impl Operator for Within {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Within { plan, extent, sides } = self;
        sides.iter_mut().for_each(|side| side.forget_beyond(*extent, event.time_ns));
        let sources = [plan.join.left, plan.join.right];
        let stands_on = [LEFT, RIGHT].into_iter().filter(|&side| sources[side] == event.source);
        for side in stands_on.clone() {
            for earlier in sides[1 - side].candidates(&plan.key(side, event)) {
                let pair = Pair(if side == LEFT { [event, earlier] } else { [earlier, event] });
                if pair.passes(&plan.join.on) {
                    plan.report(&pair, event, earlier.target, out)?;
                }
            }
        }
        for side in stands_on {
            sides[side].add(event, plan.key(side, event), out)?;
        }
        Ok(())
    }
}

struct Lookup {
    plan: Plan,
    /// The parts of `ON` that a right event passes or fails on its own.
    right_conditions: Vec<Expr>,
    /// Whether a right event that passes those hides the earlier ones with its key for good.
    latest_suffices: bool,
    table: HashMap<Key, Vec<(Rc<Occurrence>, Charge)>>,
}

impl Operator for Lookup {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Lookup { plan, right_conditions, latest_suffices, table } = self;
        if event.source == plan.join.left
            && let Some(rows) = table.get(&plan.key(LEFT, event))
            && let Some(pair) = rows
                .iter()
                .rev()
                .map(|(row, _)| Pair([event, row]))
                .find(|pair| pair.passes(&plan.join.on))
        {
            plan.report(&pair, event, event.target, out)?;
        }
        if event.source == plan.join.right
            && right_conditions.iter().all(|each| Pair([event, event]).holds(each))
        {
            let key = plan.key(RIGHT, event);
            let charge = out.account.charge_for::<[Key; 4]>(&key)?;
            let rows = table.entry(key).or_default();
            if *latest_suffices {
                rows.clear();
            }
            rows.push((event.clone(), charge));
        }
        Ok(())
    }
}
