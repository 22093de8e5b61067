//! What one event does to one attempt.

use cepbench_sdk::Event;
use cepbench_sdk::queries::{Expr, Link, Pattern, Query, Shape, Step};
use cepbench_sdk::snapshot::Rc;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::bindings::Bindings;
use crate::expression::{all_hold, conjuncts, reads_only_current};

#[derive(Serialize, Deserialize)]
pub struct Attempt {
    /// Where it waits. One past the last step, it is a match or waits at the final `NOT`.
    pub step: usize,
    /// How many events it has bound at that step.
    pub taken: u32,
    pub bindings: Rc<Bindings>,
}

pub struct Rules {
    pub pattern: Pattern,
    /// For each atom, the parts of its condition that read only the event, and the others.
    conditions: Vec<(Vec<Expr>, Vec<Expr>)>,
    /// For each step, and for the final `NOT`.
    watches: Vec<Watch>,
    pub empty: Attempt,
}

/// What the attempts at one step look out for.
struct Watch {
    atoms: Vec<u32>,
    guards: Vec<u32>,
    /// Whether any event at all may end an attempt here.
    is_strict: bool,
}

impl Watch {
    fn new(step: &Step) -> Watch {
        let (atoms, repeats_strictly) = match &step.shape {
            Shape::Repeat(repeat) => (vec![repeat.atom], repeat.link == Link::Strict),
            Shape::AllOf(group) | Shape::OneOf(group) => (group.clone(), false),
        };
        let is_strict = repeats_strictly || step.link == Link::Strict;
        Watch { atoms, guards: step.guards.clone(), is_strict }
    }
}

/// An event at one step, with the atoms that it may fit there whatever an attempt has bound.
pub struct Offer<'a> {
    query: &'a Query,
    event: &'a Rc<Event>,
    atoms: SmallVec<[u32; 4]>,
    guards: SmallVec<[u32; 4]>,
}

impl Rules {
    pub fn new(query: &Query, pattern: Pattern) -> Rules {
        let nodes = &query.nodes;
        let conditions = pattern.atoms.iter().map(|atom| {
            let parts = conjuncts(nodes, atom.condition).into_iter();
            parts.partition(|&part| reads_only_current(nodes, part))
        });
        let bindings = Rc::new(Bindings::empty(query, &pattern));
        let empty = Attempt { step: 0, taken: 0, bindings };
        let absent = Watch { atoms: Vec::new(), guards: pattern.absent.clone(), is_strict: false };
        let watches = pattern.steps.iter().map(Watch::new).chain([absent]).collect();
        Rules { conditions: conditions.collect(), watches, empty, pattern }
    }

    /// None if the event leaves every attempt at this step as it is.
    #[inline]
    pub fn offer<'a>(
        &self,
        query: &'a Query,
        step: usize,
        event: &'a Rc<Event>,
    ) -> Option<Offer<'a>> {
        let may_fit = |&atom: &u32| {
            event.source == self.pattern.atoms[atom as usize].source
                && all_hold(&query.nodes, &self.conditions[atom as usize].0, &**event)
        };
        let Watch { atoms, guards, is_strict } = &self.watches[step];
        if !is_strict && !atoms.iter().chain(guards).any(may_fit) {
            return None;
        }
        let [atoms, guards] =
            [atoms, guards].map(|all| all.iter().copied().filter(may_fit).collect());
        Some(Offer { query, event, atoms, guards })
    }

    /// Adds to `made` the attempts that come of binding the event. Gives whether `attempt` stays.
    pub fn apply(
        &self,
        offer: &Offer<'_>,
        place: u64,
        attempt: &Attempt,
        made: &mut Vec<Attempt>,
    ) -> bool {
        let candidate = attempt.bindings.scope().with_candidate(offer.event);
        let fits =
            |atom: u32| all_hold(&offer.query.nodes, &self.conditions[atom as usize].1, &candidate);
        let mut fitted = false;
        for &atom in &offer.atoms {
            let shape = &self.pattern.steps[attempt.step].shape;
            let is_filled = matches!(shape, Shape::AllOf(_)) && attempt.bindings.has(atom);
            if !is_filled && fits(atom) {
                fitted = true;
                let context = (offer.query, &self.pattern);
                self.carry_on(
                    attempt,
                    attempt.bindings.with(context, atom, offer.event, place),
                    made,
                );
            }
        }
        let stays = match self.link(attempt.step, attempt.taken) {
            Link::Strict => false,
            Link::Next => !fitted,
            Link::Any => true,
        };
        stays && !(attempt.taken == 0 && offer.guards.iter().copied().any(fits))
    }

    /// The link that counts for an attempt that has bound `taken` events at `step`.
    fn link(&self, step: usize, taken: u32) -> Link {
        let Some(step) = self.pattern.steps.get(step) else { return Link::Any };
        match &step.shape {
            Shape::Repeat(repeat) if taken > 0 && repeat.max != Some(1) => repeat.link,
            _ => step.link,
        }
    }

    /// Adds the attempts that follow `attempt`, now that it has bound one more event.
    fn carry_on(&self, attempt: &Attempt, bindings: Bindings, made: &mut Vec<Attempt>) {
        let bindings = Rc::new(bindings);
        let taken = attempt.taken.saturating_add(1);
        let (min, max) = match &self.pattern.steps[attempt.step].shape {
            Shape::Repeat(repeat) => (repeat.min, repeat.max),
            Shape::AllOf(group) => (group.len() as u32, Some(group.len() as u32)),
            Shape::OneOf(_) => (1, Some(1)),
        };
        if max.is_none_or(|max| taken < max) {
            made.push(Attempt { step: attempt.step, taken, bindings: Rc::clone(&bindings) });
        }
        if taken >= min {
            // It moves on, and a copy skips each optional step that it comes to.
            for step in attempt.step + 1.. {
                made.push(Attempt { step, taken: 0, bindings: Rc::clone(&bindings) });
                let shape = self.pattern.steps.get(step).map(|step| &step.shape);
                if !matches!(shape, Some(Shape::Repeat(repeat)) if repeat.min == 0) {
                    break;
                }
            }
        }
    }
}
