use std::collections::VecDeque;
use std::ops::Range;

use cepbench_sdk::queries::{Operation, Query, Window};
use cepbench_sdk::snapshot::Rc;
use cepbench_sdk::{Aggregates, Event, Retention, Scope, Stamp, Value, holds};
use serde::{Deserialize, Serialize};

use crate::keyed::{KeyOf, Keyed, key_of, pop_expired};
use crate::operator::Output;

/// The key of the group that an event joins, if it passes `WHERE`.
pub fn admit<'a>(query: &'a Query, window: &Window, event: &'a Event) -> Option<KeyOf<'a>> {
    holds(&query.nodes, window.filter, event).then(|| key_of(&query.nodes, &window.group_by, event))
}

/// The events of one key in one window, and their aggregates.
#[derive(Serialize, Deserialize)]
pub struct Group {
    retention: Retention,
    /// Oldest first. A group that only grows keeps none.
    events: VecDeque<Rc<Event>>,
    pub size: u64,
    /// That of its oldest event.
    target: u64,
    aggregates: Aggregates,
}

impl Group {
    /// An empty group, to which `first` is about to be added.
    pub fn new(query: &Query, retention: Retention, first: &Event) -> Group {
        Group {
            retention,
            events: VecDeque::new(),
            size: 0,
            target: first.stamp.target,
            aggregates: Aggregates::new(query, retention),
        }
    }

    pub fn add(&mut self, query: &Query, event: &Rc<Event>) {
        if self.retention == Retention::Sliding {
            self.events.push_back(Rc::clone(event));
        }
        self.size += 1;
        self.aggregates.add(query, &**event);
    }

    /// It must have another event besides.
    pub fn remove_oldest(&mut self, query: &Query) {
        let event = pop_expired(&mut self.events, |_| true).expect("a group is never empty");
        self.size -= 1;
        self.target = self.events[0].stamp.target;
        self.aggregates.remove_oldest(query, &*event);
    }
}

/// Takes the oldest event out of a key's group, and drops the group once it is empty.
pub fn evict(groups: &mut Keyed<Group>, query: &Query, key: &[Value<'_>]) {
    match groups.get_mut(key) {
        Some(group) if group.size > 1 => group.remove_oldest(query),
        _ => groups.remove(key),
    }
}

/// A complete window, as `SELECT`, `HAVING` and `ORDER BY` read it.
pub struct Summary<'a> {
    pub key: &'a [Value<'a>],
    pub group: &'a Group,
    pub ending: Ending<'a>,
}

pub enum Ending<'a> {
    Event(&'a Event),
    /// With the window's bounds.
    Clock(Range<i64>),
}

impl Summary<'_> {
    pub fn stamp(&self) -> Stamp {
        match &self.ending {
            Ending::Event(event) => event.completes(self.group.target),
            Ending::Clock(bounds) => Stamp::closing(bounds.end, self.group.target),
        }
    }

    /// Gives the window's result, if it passes `HAVING`.
    pub fn report(&self, query: &Query, window: &Window, output: &mut Output<'_>) {
        if holds(&query.nodes, window.having, self) {
            output.push(query, self.stamp(), &window.items, self);
        }
    }
}

impl Scope for Summary<'_> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match (leaf, &self.ending) {
            (Operation::Aggregate(place), _) => self.group.aggregates.get(*place),
            (Operation::GroupKey(place), _) => self.key[*place as usize].borrowed(),
            (Operation::Current(attribute), Ending::Event(event)) => event.get(*attribute),
            (Operation::WindowStart, Ending::Clock(bounds)) => Value::Int(bounds.start),
            (Operation::WindowEnd, Ending::Clock(bounds)) => Value::Int(bounds.end),
            _ => unreachable!("a window's result reads aggregates, keys, and what completed it"),
        }
    }
}
