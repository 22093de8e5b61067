use std::rc::Rc;

use cepbench_sdk::queries::{AfterMatch, Attribute, Operation, Pattern, Query};
use cepbench_sdk::{Scope, Value};

use crate::Event;
use crate::aggregate::{Accumulator, Mode, argument};

/// What the query can still ask about the events that an attempt has bound.
#[derive(Clone)]
pub struct Bindings {
    /// The first event's place in its partition, and its time.
    pub first_place: u64,
    pub first_time_ns: i64,
    pub length: u64,
    pub target: u64,
    /// The place and the atom of each event, kept only where matches are chosen by them.
    pub trail: Vec<(u64, u32)>,
    /// By atom number.
    last_events: Vec<Option<Rc<Event>>>,
    last_atom: usize,
    accumulators: Vec<Accumulator>,
}

impl Bindings {
    pub fn empty(query: &Query, pattern: &Pattern) -> Bindings {
        Bindings {
            first_place: 0,
            first_time_ns: 0,
            length: 0,
            target: 0,
            trail: Vec::new(),
            last_events: vec![None; pattern.atoms.len()],
            last_atom: 0,
            accumulators: Accumulator::all_of(query, Mode::Growing),
        }
    }

    pub fn has(&self, atom: u32) -> bool {
        self.last_events[atom as usize].is_some()
    }

    /// These bindings and one more.
    pub fn with(
        &self,
        (query, pattern): (&Query, &Pattern),
        atom: u32,
        event: &Rc<Event>,
        place: u64,
    ) -> Bindings {
        let mut next = self.clone();
        if self.length == 0 {
            (next.first_place, next.first_time_ns) = (place, event.time_ns());
        }
        if self.length == 0 || (pattern.target == Some(atom) && !self.has(atom)) {
            next.target = event.stamp.target;
        }
        if pattern.after_match.is_some_and(|after| after != AfterMatch::Consume) {
            next.trail.push((place, atom));
        }
        next.length += 1;
        next.last_atom = atom as usize;
        next.last_events[atom as usize] = Some(Rc::clone(event));
        for (accumulator, aggregate) in next.accumulators.iter_mut().zip(&query.aggregates) {
            if aggregate.atom == Some(atom) {
                accumulator.add(argument(query, aggregate, event));
            }
        }
        next
    }

    fn get(&self, atom: usize, attribute: Attribute) -> Value<'_> {
        self.last_events[atom].as_ref().map_or(Value::Null, |event| event.get(attribute))
    }
}

impl Scope for Bindings {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Bound(bound) => self.get(bound.slot as usize, bound.attribute),
            Operation::Previous(by_atom) => (by_atom.get(self.last_atom).copied().flatten())
                .map_or(Value::Null, |attribute| self.get(self.last_atom, attribute)),
            Operation::Aggregate(place) => self.accumulators[*place as usize].value(),
            _ => unreachable!("a match has no current event and no window"),
        }
    }
}

/// An event as a step's condition sees it: beside the events bound so far.
pub struct Candidate<'a> {
    pub event: &'a Event,
    pub bindings: &'a Bindings,
}

impl Scope for Candidate<'_> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Current(attribute) => self.event.get(*attribute),
            _ => self.bindings.read(leaf),
        }
    }
}
