//! One event's turn in one partition: the rules of matching, by their numbers in `docs/queries.md`.

use super::partition::{Attempt, Partition, Position};
use super::plan::Plan;
use super::trail::{Placed, Reading, Trail};
use crate::oracle::evaluate::Scope;
use crate::oracle::memory::{Account, Exhausted};
use crate::oracle::operator::Step;
use crate::query::{Extent, Keep, Link, Shape};

pub struct Turn<'a> {
    plan: &'a Plan,
    placed: Placed,
    account: &'a Account,
    /// For each atom, false if the event fits it in no attempt at all.
    could_fit: Vec<bool>,
    made: Vec<(Position, Attempt)>,
    matches: Vec<Attempt>,
}

impl<'a> Turn<'a> {
    pub fn new(plan: &'a Plan, placed: Placed, account: &'a Account) -> Turn<'a> {
        let could_fit =
            plan.pattern.atoms.iter().zip(&plan.own_conditions).map(|(atom, conditions)| {
                atom.source == placed.event.source
                    && conditions.iter().all(|each| placed.event.holds(each))
            });
        let could_fit = could_fit.collect();
        Turn { plan, placed, account, could_fit, made: Vec::new(), matches: Vec::new() }
    }

    /// Gives the matches that the event completes, before `WHERE`.
    pub fn take(mut self, partition: &mut Partition) -> Result<Vec<Attempt>, Exhausted> {
        let pattern = &self.plan.pattern;
        // Rule 1. The clock has already ended the attempts that are beyond a duration.
        if let Some(Extent::Events(count)) = pattern.within {
            partition.expire(|first| self.placed.place - first.place >= count);
        }
        // Rule 2.
        let offers_empty = pattern.keep != Keep::First || partition.oldest().is_none();
        let began = offers_empty && self.bind(0, &self.placed.clone(), &Trail::default())?;

        for (&position, waiting) in &mut partition.attempts {
            if self.could_matter(position) {
                for attempt in std::mem::take(waiting) {
                    if self.offer(position, &attempt)? {
                        waiting.push(attempt);
                    }
                }
            }
        }
        // Rule 5.
        if pattern.keep == Keep::Last && began {
            partition.end_if(|attempt| attempt.trail.has_just_one());
        }
        for (position, attempt) in self.made {
            partition.attempts.entry(position).or_default().push(attempt);
        }
        Ok(self.matches)
    }

    /// The link that counts at a position, and the `NOT` atoms that guard it.
    fn rules_at(&self, position: Position) -> (Link, &'a [u32]) {
        let pattern = &self.plan.pattern;
        match pattern.steps.get(position.step) {
            None => (Link::Any, &pattern.absent),
            Some(step) if !position.begun => (step.link, &step.guards),
            Some(step) => match step.shape {
                Shape::Repeat { link, .. } => (link, &[]),
                Shape::AllOf(_) | Shape::OneOf(_) => (step.link, &[]),
            },
        }
    }

    /// False if every attempt at the position would stay as it is.
    fn could_matter(&self, position: Position) -> bool {
        let (link, guards) = self.rules_at(position);
        let atoms =
            self.plan.pattern.steps.get(position.step).map_or(&[][..], |step| step.shape.atoms());
        link == Link::Strict
            || atoms.iter().chain(guards).any(|&atom| self.could_fit[atom as usize])
    }

    /// Rule 4, and negation. Says whether the attempt stays.
    fn offer(&mut self, position: Position, attempt: &Attempt) -> Result<bool, Exhausted> {
        let fitted = self.bind(position.step, &attempt.first, &attempt.trail)?;
        let (link, guards) = self.rules_at(position);
        let stays = match link {
            Link::Strict => false,
            Link::Next => !fitted,
            Link::Any => true,
        };
        Ok(stays && !guards.iter().any(|&guard| self.fits(guard, &attempt.trail)))
    }

    fn fits(&self, atom: u32, trail: &Trail) -> bool {
        let reading = Reading {
            trail,
            candidate: Some(&self.placed.event),
            aggregates: &self.plan.aggregates,
        };
        self.could_fit[atom as usize]
            && reading.passes(&self.plan.pattern.atoms[atom as usize].condition)
    }

    /// Rule 3. Says whether the event fitted.
    fn bind(&mut self, step: usize, first: &Placed, trail: &Trail) -> Result<bool, Exhausted> {
        let Some(shape) = self.plan.pattern.steps.get(step).map(|step| &step.shape) else {
            return Ok(false);
        };
        let mut fitted = false;
        for &atom in shape.atoms() {
            let is_open = !matches!(shape, Shape::AllOf(_)) || trail.count_of(atom) == 0;
            if !is_open || !self.fits(atom, trail) {
                continue;
            }
            fitted = true;
            let trail = trail.bind(atom, &self.placed, self.account)?;
            let (waits, moves_on) = match shape {
                Shape::Repeat { min, max, .. } => {
                    let count = trail.count_of(atom);
                    (max.is_none_or(|max| count < max), count >= *min)
                }
                Shape::AllOf(atoms) => {
                    let is_full = atoms.iter().all(|&each| trail.count_of(each) > 0);
                    (!is_full, is_full)
                }
                Shape::OneOf(_) => (false, true),
            };
            if waits {
                self.made.push((Position { step, begun: true }, self.attempt(first, &trail)?));
            }
            if moves_on {
                self.move_on(step + 1, first, &trail)?;
            }
        }
        Ok(fitted)
    }

    /// Moves on to a step and, while steps are optional, to the ones after it too.
    fn move_on(&mut self, from: usize, first: &Placed, trail: &Trail) -> Step {
        let pattern = &self.plan.pattern;
        for step in from..pattern.steps.len() {
            self.made.push((Position { step, begun: false }, self.attempt(first, trail)?));
            if !matches!(pattern.steps[step].shape, Shape::Repeat { min: 0, .. }) {
                return Ok(());
            }
        }
        let attempt = self.attempt(first, trail)?;
        if pattern.absent.is_empty() {
            self.matches.push(attempt);
        } else {
            self.made.push((Position { step: pattern.steps.len(), begun: false }, attempt));
        }
        Ok(())
    }

    fn attempt(&self, first: &Placed, trail: &Trail) -> Result<Attempt, Exhausted> {
        let _charge = self.account.charge_for::<(Position, Attempt)>(&[])?;
        Ok(Attempt { first: first.clone(), trail: trail.clone(), _charge })
    }
}
