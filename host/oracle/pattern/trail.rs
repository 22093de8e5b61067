//! The events that an attempt has bound, and what expressions read from them.

use std::iter::successors;
use std::rc::Rc;

use crate::oracle::accumulator::Accumulator;
use crate::oracle::evaluate::{Leaf, Scope};
use crate::oracle::memory::{Account, Charge, Exhausted};
use crate::oracle::occurrence::Occurrence;
use crate::query::{Aggregate, Operation};

/// An event with its place in its partition.
#[derive(Clone)]
pub struct Placed {
    pub event: Rc<Occurrence>,
    pub place: u64,
}

/// A list of bound events. Attempts that began alike share the beginning.
#[derive(Clone, Default)]
pub struct Trail(Option<Rc<Binding>>);

pub struct Binding {
    pub placed: Placed,
    pub atom: u32,
    /// How many events the atom has, this one included. They are neighbours in the list.
    repeats: u32,
    earlier: Trail,
    /// The list as it was before the atom's first event.
    before_atom: Trail,
    _charge: Charge,
}

impl Drop for Trail {
    /// In a loop, since recursion would overflow the stack on a long list.
    fn drop(&mut self) {
        while let Some(mut binding) = self.0.take().and_then(Rc::into_inner) {
            self.0 = binding.earlier.0.take();
        }
    }
}

impl Trail {
    pub fn bind(&self, atom: u32, placed: &Placed, account: &Account) -> Result<Trail, Exhausted> {
        let (repeats, before_atom) = match self.last().filter(|last| last.atom == atom) {
            Some(last) => (last.repeats + 1, last.before_atom.clone()),
            None => (1, self.clone()),
        };
        let _charge = account.charge(size_of::<Binding>() + 32)?;
        let binding = Binding {
            placed: placed.clone(),
            atom,
            repeats,
            earlier: self.clone(),
            before_atom,
            _charge,
        };
        Ok(Trail(Some(Rc::new(binding))))
    }

    pub fn last(&self) -> Option<&Binding> {
        self.0.as_deref()
    }

    pub fn has_just_one(&self) -> bool {
        self.last().is_some_and(|last| last.earlier.0.is_none())
    }

    /// From the first.
    pub fn bindings(&self) -> Vec<&Binding> {
        let mut bindings: Vec<_> = successors(self.last(), |each| each.earlier.last()).collect();
        bindings.reverse();
        bindings
    }

    fn last_of(&self, atom: u32) -> Option<&Binding> {
        successors(self.last(), |each| each.before_atom.last()).find(|each| each.atom == atom)
    }

    pub fn count_of(&self, atom: u32) -> u32 {
        self.last_of(atom).map_or(0, |last| last.repeats)
    }

    /// From the first.
    pub fn events_of(&self, atom: u32) -> Vec<&Occurrence> {
        let run = successors(self.last_of(atom), |each| each.earlier.last())
            .take_while(|each| each.atom == atom);
        let mut events: Vec<_> = run.map(|each| &*each.placed.event).collect();
        events.reverse();
        events
    }
}

/// What a condition reads or, with no candidate, what `SELECT` and `WHERE` read.
pub struct Reading<'a> {
    pub trail: &'a Trail,
    pub candidate: Option<&'a Occurrence>,
    pub aggregates: &'a [Aggregate],
}

impl Scope for Reading<'_> {
    fn read(&self, leaf: &Operation) -> Leaf<'_> {
        match leaf {
            Operation::Current(attribute) => Leaf::Event(self.candidate, *attribute),
            Operation::Bound { slot, attribute } => {
                Leaf::Event(self.trail.last_of(*slot).map(|last| &*last.placed.event), *attribute)
            }
            Operation::Previous(attributes) => {
                let Some(last) = self.trail.last() else { return Leaf::NULL };
                match attributes[last.atom as usize] {
                    Some(attribute) => Leaf::Event(Some(&last.placed.event), attribute),
                    None => Leaf::NULL,
                }
            }
            Operation::Aggregate(number) => {
                let aggregate = &self.aggregates[*number as usize];
                let atom = aggregate.atom.expect("an aggregate in a pattern has an atom");
                if aggregate.arguments.is_empty() && aggregate.filter.is_none() {
                    return Leaf::int(self.trail.count_of(atom).into());
                }
                Leaf::Computed(Accumulator::over(aggregate, self.trail.events_of(atom)))
            }
            _ => unreachable!("the checker allows no {leaf:?} in a pattern"),
        }
    }
}
