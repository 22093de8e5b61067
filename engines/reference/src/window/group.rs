use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use cepbench_sdk::queries::{Operation, Query, Window};
use cepbench_sdk::{Scope, Value, holds};

use crate::Event;
use crate::aggregate::{Accumulator, Mode, argument};
use crate::event::closes;
use crate::keyed::{Keyed, pop_expired};
use crate::operator::Output;

/// The events of one key in one window, and their aggregates.
pub struct Group {
    mode: Mode,
    /// Oldest first. A group that only grows keeps just the first.
    events: VecDeque<Rc<Event>>,
    pub size: u64,
    accumulators: Vec<Accumulator>,
}

impl Group {
    pub fn new(query: &Query, mode: Mode) -> Group {
        let accumulators = Accumulator::all_of(query, mode);
        Group { mode, events: VecDeque::new(), size: 0, accumulators }
    }

    pub fn first(&self) -> &Event {
        &self.events[0]
    }

    pub fn add(&mut self, query: &Query, event: &Rc<Event>) {
        if self.size == 0 || self.mode == Mode::Sliding {
            self.events.push_back(Rc::clone(event));
        }
        self.size += 1;
        for (accumulator, aggregate) in self.accumulators.iter_mut().zip(&query.aggregates) {
            accumulator.add(argument(query, aggregate, event));
        }
    }

    pub fn remove_oldest(&mut self, query: &Query) {
        let event = pop_expired(&mut self.events, |_| true).expect("a group is never empty");
        self.size -= 1;
        for (accumulator, aggregate) in self.accumulators.iter_mut().zip(&query.aggregates) {
            accumulator.remove_oldest(argument(query, aggregate, &event));
        }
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
    /// Gives the window's result, if it passes `HAVING`.
    pub fn report(&self, query: &Query, window: &Window, output: &mut Output<'_>) {
        let target = self.group.first().stamp.target;
        let stamp = match &self.ending {
            Ending::Event(event) => event.completes(target),
            Ending::Clock(bounds) => closes(bounds.end, target),
        };
        if holds(&query.nodes, window.having, self) {
            output.push(query, stamp, &window.items, self);
        }
    }
}

impl Scope for Summary<'_> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match (leaf, &self.ending) {
            (Operation::Aggregate(place), _) => self.group.accumulators[*place as usize].value(),
            (Operation::GroupKey(place), _) => self.key[*place as usize].borrowed(),
            (Operation::WindowStart, Ending::Clock(bounds)) => Value::Int(bounds.start),
            (Operation::WindowEnd, Ending::Clock(bounds)) => Value::Int(bounds.end),
            _ => unreachable!("a window's result reads aggregates, keys and the clock's bounds"),
        }
    }
}
