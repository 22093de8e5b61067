use cepbench_sdk::queries::{AfterMatch, Pattern, Query};
use cepbench_sdk::snapshot::Rc;
use cepbench_sdk::{Aggregates, BoundEvents, Event, Retention};
use serde::{Deserialize, Serialize};

/// What the query can still ask about the events that an attempt has bound.
#[derive(Clone, Serialize, Deserialize)]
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
    aggregates: Aggregates,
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
            aggregates: Aggregates::new(query, Retention::Growing),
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
        next.aggregates.add_bound(query, atom, &**event);
        next
    }

    #[inline]
    pub fn scope(&self) -> BoundEvents<'_, Rc<Event>> {
        let events = BoundEvents::new(&self.last_events);
        events.with_latest(self.last_atom).with_aggregates(&self.aggregates)
    }
}
