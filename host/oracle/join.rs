//! Joins and lookups. `ON` is tested in full on every candidate; keys only narrow the candidates.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::deadlines::last_instant_ns;
use super::evaluate::{Leaf, Scope};
use super::memory::{Account, Charge};
use super::occurrence::{Causes, Occurrence};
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

/// The left event and the right. In an outer join, one may be missing.
struct Pair<'a>([Option<&'a Rc<Occurrence>>; 2]);

impl<'a> Pair<'a> {
    /// `event` stands on `side`, and `other` on the other.
    fn new(side: usize, event: &'a Rc<Occurrence>, other: Option<&'a Rc<Occurrence>>) -> Pair<'a> {
        Pair(if side == LEFT { [Some(event), other] } else { [other, Some(event)] })
    }
}

impl Scope for Pair<'_> {
    fn read(&self, leaf: &Operation) -> Leaf<'_> {
        match leaf {
            Operation::Bound { slot, attribute } => {
                Leaf::Event(self.0[*slot as usize].map(Rc::as_ref), *attribute)
            }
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
        Pair::new(side, event, None).values_of(&self.keys[side])
    }

    /// Gives a pair's result, if it passes `WHERE`.
    fn report(&self, pair: &Pair, completion: Completion, target: u64, out: &mut Output) -> Step {
        if !pair.passes(&self.join.filter) {
            return Ok(());
        }
        let causes = |account: &Account| Causes::of(pair.0.into_iter().flatten().cloned(), account);
        out.result(completion, target, pair.row(&self.join.items), causes)
    }
}

struct Within {
    plan: Plan,
    extent: Extent,
    sides: [Side; 2],
}

/// An event that waits for partners on one side.
struct Waiting {
    event: Rc<Occurrence>,
    key: Key,
    is_paired: Cell<bool>,
    _charge: Charge,
}

/// The events of one side that are still within the extent, from the oldest.
#[derive(Default)]
struct Side {
    events: VecDeque<Rc<Waiting>>,
    /// The same events, where there are keys.
    by_key: HashMap<Key, VecDeque<Rc<Waiting>>>,
}

impl Side {
    fn add(&mut self, event: &Rc<Occurrence>, key: Key, is_paired: bool, out: &Output) -> Step {
        let mut charge = out.account.charge_for::<Waiting>(&key)?;
        if !key.is_empty() {
            charge.grow(2 * size_of::<(Key, VecDeque<Rc<Waiting>>)>())?;
        }
        let is_paired = Cell::new(is_paired);
        let waiting = Rc::new(Waiting { event: event.clone(), key, is_paired, _charge: charge });
        if !waiting.key.is_empty() {
            self.by_key.entry(waiting.key.clone()).or_default().push_back(waiting.clone());
        }
        self.events.push_back(waiting);
        Ok(())
    }

    /// The last instant at which the oldest event can be paired, if the extent is a duration.
    fn oldest_last_ns(&self, extent: Extent) -> Option<i64> {
        match extent {
            Extent::DurationNs(ns) => Some(last_instant_ns(self.events.front()?.event.time_ns, ns)),
            Extent::Events(_) => None,
        }
    }

    fn take_oldest(&mut self) -> Option<Rc<Waiting>> {
        let oldest = self.events.pop_front()?;
        if let Some(events) = self.by_key.get_mut(&oldest.key) {
            events.pop_front();
            if events.is_empty() {
                self.by_key.remove(&oldest.key);
            }
        }
        Some(oldest)
    }

    fn forget_beyond(&mut self, extent: Extent, now_ns: i64) {
        while self.oldest_last_ns(extent).is_some_and(|last_ns| last_ns < now_ns)
            || matches!(extent, Extent::Events(count) if self.events.len() as u64 > count)
        {
            self.take_oldest();
        }
    }

    fn candidates(&self, key: &Key) -> impl Iterator<Item = &Rc<Waiting>> {
        let events = if key.is_empty() { Some(&self.events) } else { self.by_key.get(key) };
        events.filter(|_| !key.contains(&Value::Null)).into_iter().flatten()
    }
}

impl Within {
    fn outer_sides(&self) -> impl Iterator<Item = usize> + use<> {
        let is_outer = self.plan.join.outer_sides();
        [LEFT, RIGHT].into_iter().filter(move |&side| is_outer[side])
    }
}

impl Operator for Within {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Within { plan, extent, sides } = self;
        sides.iter_mut().for_each(|side| side.forget_beyond(*extent, event.time_ns));
        let sources = [plan.join.left, plan.join.right];
        let stands_on = [LEFT, RIGHT].into_iter().filter(|&side| sources[side] == event.source);
        let mut is_paired = [false; 2];
        for side in stands_on.clone() {
            for earlier in sides[1 - side].candidates(&plan.key(side, event)) {
                let pair = Pair::new(side, event, Some(&earlier.event));
                if pair.passes(&plan.join.on) {
                    is_paired[side] = true;
                    earlier.is_paired.set(true);
                    plan.report(&pair, Completion::Event(event), earlier.event.target, out)?;
                }
            }
        }
        for side in stands_on {
            sides[side].add(event, plan.key(side, event), is_paired[side], out)?;
        }
        Ok(())
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.outer_sides().filter_map(|side| self.sides[side].oldest_last_ns(self.extent)).min()
    }

    /// Gives the results of an outer side's events that have found no partner.
    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        for side in self.outer_sides() {
            while self.sides[side].oldest_last_ns(self.extent) == Some(last_ns)
                && let Some(oldest) = self.sides[side].take_oldest()
            {
                if !oldest.is_paired.get() {
                    let pair = Pair::new(side, &oldest.event, None);
                    self.plan.report(
                        &pair,
                        Completion::Clock { last_ns },
                        oldest.event.target,
                        out,
                    )?;
                }
            }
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
        if event.source == plan.join.left {
            let rows = table.get(&plan.key(LEFT, event)).into_iter().flatten().map(|(row, _)| row);
            let found =
                rows.rev().find(|row| Pair::new(LEFT, event, Some(row)).passes(&plan.join.on));
            if found.is_some() || plan.join.outer.is_some() {
                let pair = Pair::new(LEFT, event, found);
                plan.report(&pair, Completion::Event(event), event.target, out)?;
            }
        }
        if event.source == plan.join.right
            && right_conditions.iter().all(|each| Pair::new(RIGHT, event, None).holds(each))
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
