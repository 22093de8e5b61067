use std::ops::Deref;

use crate::queries::{Attribute, Operation};
use crate::{Aggregates, Event, Scope, Value};

/// The scope of a join's pair, or of the events that a pattern has bound.
///
/// `E` is `&Event` or `Rc<Event>`.
pub struct BoundEvents<'a, E> {
    slots: &'a [Option<E>],
    candidate: Option<&'a Event>,
    latest_slot: Option<usize>,
    aggregates: Option<&'a Aggregates>,
}

impl<'a, E: Deref<Target = Event>> BoundEvents<'a, E> {
    /// The slots are a join's left and right event, or the last event of each atom by its number.
    /// A slot that is empty, or beyond the end, reads as null.
    #[inline]
    pub fn new(slots: &'a [Option<E>]) -> Self {
        BoundEvents { slots, candidate: None, latest_slot: None, aggregates: None }
    }

    /// Adds the event that an atom's condition is about.
    #[inline]
    pub fn with_candidate(self, event: &'a Event) -> Self {
        BoundEvents { candidate: Some(event), ..self }
    }

    /// Says which slot `prev` reads. By default it is the last one that is filled, which is right
    /// for every pattern without an `AND` group.
    #[inline]
    pub fn with_latest(self, slot: usize) -> Self {
        BoundEvents { latest_slot: Some(slot), ..self }
    }

    #[inline]
    pub fn with_aggregates(self, aggregates: &'a Aggregates) -> Self {
        BoundEvents { aggregates: Some(aggregates), ..self }
    }

    /// As [`Scope::read`], with a value that may outlive this scope.
    #[inline]
    pub fn value_of(&self, leaf: &Operation) -> Value<'a> {
        match leaf {
            Operation::Bound(bound) => self.get(bound.slot as usize, bound.attribute),
            Operation::Current(attribute) => {
                self.candidate.expect("a condition needs `with_candidate`").get(*attribute)
            }
            Operation::Previous(by_atom) => self.previous(by_atom),
            Operation::Aggregate(place) => {
                self.aggregates.expect("an aggregate needs `with_aggregates`").get(*place)
            }
            _ => unreachable!("a pair or a match has no window and no rows"),
        }
    }

    #[inline]
    fn get(&self, slot: usize, attribute: Attribute) -> Value<'a> {
        match self.slots.get(slot) {
            Some(Some(event)) => event.get(attribute),
            _ => Value::Null,
        }
    }

    fn previous(&self, by_atom: &[Option<Attribute>]) -> Value<'a> {
        let last_filled = || self.slots.iter().rposition(Option::is_some);
        let Some(slot) = self.latest_slot.or_else(last_filled) else { return Value::Null };
        match by_atom.get(slot) {
            Some(Some(attribute)) => self.get(slot, *attribute),
            _ => Value::Null,
        }
    }
}

impl<E: Deref<Target = Event>> Scope for BoundEvents<'_, E> {
    #[inline]
    fn read(&self, leaf: &Operation) -> Value<'_> {
        self.value_of(leaf)
    }
}
