//! Checks patterns, and fills in their defaults.

use super::items::{Checked, items};
use super::scope::{Context, Role, Scope, Side};
use super::types::with_article;
use crate::query::error::{Fault, shown};
use crate::query::plan::{Atom, Body, Link, Pattern, Shape, Step};
use crate::query::syntax::{self, Name, Repeat};

pub fn check(written: &syntax::Pattern, sides: &[Side]) -> Result<Checked, Fault> {
    let steps: Vec<Step> = written.steps.iter().map(|each| step(each, written.using)).collect();
    let mut scope = Scope::new(sides, Context::Match)?;
    scope.roles = roles(&steps, &written.absent);

    let mut atoms = Vec::new();
    for ((atom, side), number) in written.atoms.iter().zip(sides).zip(0..) {
        scope.context = Context::Condition(number);
        let keys = written.partition_by.iter().map(|name| partition_field(name, side, &sides[0]));
        atoms.push(Atom {
            source: side.source,
            condition: scope.condition(atom.condition.as_ref())?,
            partition_by: keys.collect::<Result<_, _>>()?,
        });
    }
    scope.context = Context::Match;
    let (columns, items) = items(&mut scope, &written.items)?;
    let pattern = Pattern {
        atoms,
        steps,
        absent: written.absent.clone(),
        within: written.within,
        keep: written.keep,
        after_match: written.after_match,
        target: written.target.as_ref().map(|alias| scope.alias(alias)).transpose()?,
        filter: scope.condition(written.filter.as_ref())?,
        items,
    };
    Ok(Checked { body: Body::Pattern(pattern), columns, aggregates: scope.aggregates })
}

fn step(written: &syntax::Step, using: Link) -> Step {
    let shape = match &written.shape {
        &syntax::Shape::Repeat(atom, Repeat { min, max, link }) => {
            Shape::Repeat { atom, min, max, link: link.unwrap_or(using) }
        }
        syntax::Shape::AllOf(atoms) => Shape::AllOf(atoms.clone()),
        syntax::Shape::OneOf(atoms) => Shape::OneOf(atoms.clone()),
    };
    Step { link: written.link.unwrap_or(using), guards: written.guards.clone(), shape }
}

/// The role of each atom, by number.
fn roles(steps: &[Step], absent: &[u32]) -> Vec<Role> {
    let negation = |atom: u32, latest: &[u32]| Role {
        step_start: atom,
        negated: true,
        predecessors: latest.to_vec(),
    };
    let mut roles = Vec::new();
    // The atoms that could have bound the last event of an attempt that comes to the step.
    let mut latest: Vec<u32> = Vec::new();
    for step in steps {
        roles.extend(step.guards.iter().map(|&atom| negation(atom, &latest)));
        let atoms = step.shape.atoms();
        for &atom in atoms {
            let mut predecessors = latest.clone();
            match step.shape {
                Shape::Repeat { max: Some(1), .. } | Shape::OneOf(_) => {}
                Shape::Repeat { .. } => predecessors.push(atom),
                Shape::AllOf(_) => {
                    predecessors.extend(atoms.iter().filter(|&&other| other != atom))
                }
            }
            roles.push(Role { step_start: atoms[0], negated: false, predecessors });
        }
        if !matches!(step.shape, Shape::Repeat { min: 0, .. }) {
            latest.clear();
        }
        latest.extend(atoms);
    }
    roles.extend(absent.iter().map(|&atom| negation(atom, &latest)));
    roles
}

fn partition_field(name: &Name, side: &Side, first: &Side) -> Result<u32, Fault> {
    let ((_, first_ty), (place, ty)) = (first.field(name)?, side.field(name)?);
    if ty == first_ty {
        return Ok(place);
    }
    name.place.fault(format!(
        "{} is {} in {} but {} in {}; a PARTITION BY field needs one type",
        shown(&name.text),
        with_article(first_ty),
        shown(&first.written.stream.text),
        with_article(ty),
        shown(&side.written.stream.text)
    ))
}
