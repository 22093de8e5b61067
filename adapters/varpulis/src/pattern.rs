//! States a pattern in the library's terms, or says why it cannot be.

use std::time::Duration;

use cepbench_sdk::queries::{
    Atom, Extent, Keep, Link, Pattern, Query, Repeat, Shape, Source, Step,
};
use varpulis_sase::{PatternBuilder, Predicate, SaseEngine, SasePattern, SelectionStrategy};

use crate::event::{Encoder, Partitioning};
use crate::predicate::{Translator, alias};

pub struct Compiled {
    pub engine: SaseEngine,
    /// Those that the pattern names. It must not see the others, which would break contiguity.
    pub streams: Vec<u32>,
}

/// # Errors
/// With the reason to decline the query.
pub fn compile(query: &Query, body: &Pattern, encoder: &mut Encoder) -> Result<Compiled, String> {
    check_clauses(query, body)?;
    let partitioning = body.atoms.iter().map(|atom| Ok((stream(atom)?, atom.partition_by.clone())));
    let mut partitioning: Partitioning = partitioning.collect::<Result<_, String>>()?;
    partitioning.sort();
    partitioning.dedup();
    let streams = partitioning.iter().map(|(stream, _)| *stream).collect();
    let key = (!body.atoms[0].partition_by.is_empty()).then(|| encoder.key_field(partitioning));

    let builder =
        Builder { body, encoder, conditions: Translator { nodes: &query.nodes, encoder } };
    let steps = body.steps.iter().map(|step| builder.step(step));
    let mut pattern = PatternBuilder::seq(steps.collect::<Result<_, _>>()?);
    if let Some(Extent::Duration(duration_ns)) = body.within {
        // The library's limit is inclusive.
        pattern = PatternBuilder::within(pattern, Duration::from_nanos(duration_ns as u64 - 1));
    }
    // By default it drops attempts beyond 10,000.
    let mut engine = SaseEngine::new(pattern)
        .with_event_time()
        .with_strategy(strategy(body)?)
        .with_max_runs(usize::MAX);
    builder.add_negations(&mut engine, key.as_deref())?;
    if let Some(key) = key {
        engine = engine.with_partition_by(key);
    }
    Ok(Compiled { engine, streams })
}

fn check_clauses(query: &Query, body: &Pattern) -> Result<(), String> {
    let missing = [
        (body.keep != Keep::All, "KEEP FIRST or KEEP LAST"),
        (body.after_match.is_some(), "AFTER MATCH"),
        (body.filter.is_some(), "WHERE over a whole match"),
        (matches!(body.within, Some(Extent::Events(_))), "WITHIN n EVENTS"),
        (!body.absent.is_empty(), "match that the clock completes"),
        (body.atoms.len() == 1, "sequence of one event"),
        (!query.aggregates.is_empty(), "aggregates"),
    ];
    match missing.iter().find(|(is_used, _)| *is_used) {
        Some((_, clause)) => Err(format!("varpulis-sase has no {clause}")),
        None => Ok(()),
    }
}

fn stream(atom: &Atom) -> Result<u32, String> {
    match atom.source {
        Source::Raw(stream) => Ok(stream),
        Source::Derived(_) => Err("varpulis-sase does not feed one query from another".into()),
    }
}

fn strategy(body: &Pattern) -> Result<SelectionStrategy, String> {
    // The first step's link matters only between the events of a group.
    let unlinked = usize::from(!matches!(body.steps[0].shape, Shape::AllOf(_)));
    let mut links = body.steps[unlinked..].iter().map(|step| step.link);
    let link = links.next().unwrap_or(Link::Next);
    if links.any(|other| other != link) {
        return Err("varpulis-sase has one link for a whole pattern".into());
    }
    Ok(match link {
        Link::Strict => SelectionStrategy::StrictContiguous,
        Link::Next => SelectionStrategy::SkipTillNextMatch,
        Link::Any => SelectionStrategy::SkipTillAnyMatch,
    })
}

struct Builder<'a> {
    body: &'a Pattern,
    encoder: &'a Encoder,
    conditions: Translator<'a>,
}

impl Builder<'_> {
    fn step(&self, step: &Step) -> Result<SasePattern, String> {
        match &step.shape {
            Shape::Repeat(Repeat { atom, min: 1, max: Some(1), .. }) => self.event(*atom),
            Shape::Repeat(_) => {
                Err("varpulis-sase has its own rules for which repeats are matches".into())
            }
            Shape::AllOf(atoms) => self.group(atoms, PatternBuilder::and),
            Shape::OneOf(atoms) => self.group(atoms, PatternBuilder::or),
        }
    }

    fn group(
        &self,
        atoms: &[u32],
        join: fn(SasePattern, SasePattern) -> SasePattern,
    ) -> Result<SasePattern, String> {
        match *atoms {
            // An event that fitted both atoms would bind only the first.
            [left, right] if self.atom(left).source != self.atom(right).source => {
                Ok(join(self.event(left)?, self.event(right)?))
            }
            _ => Err("a group in varpulis-sase is two atoms, of different streams".into()),
        }
    }

    fn event(&self, atom: u32) -> Result<SasePattern, String> {
        let (event_type, predicate) = self.test(atom)?;
        Ok(SasePattern::Event { event_type, predicate, alias: Some(alias(atom)) })
    }

    /// The library's negations end any attempt, in any partition, before the event is offered to it.
    fn add_negations(&self, engine: &mut SaseEngine, key: Option<&str>) -> Result<(), String> {
        let steps = self.body.steps.as_slice();
        for &guard in steps.iter().flat_map(|step| &step.guards) {
            let first = match steps {
                [
                    Step { shape: Shape::Repeat(first), .. },
                    Step { shape: Shape::Repeat(last), .. },
                ] if self.atom(last.atom).source != self.atom(guard).source => first.atom,
                _ => return Err("a NOT in varpulis-sase guards a whole sequence".into()),
            };
            let (event_type, predicate) = self.test(guard)?;
            let same_key = key.map(|key| PatternBuilder::field_ref_eq(key, &alias(first), key));
            let predicate = (same_key.into_iter().chain(predicate))
                .reduce(|left, right| Predicate::And(left.into(), right.into()));
            engine.add_negation(event_type, predicate);
        }
        Ok(())
    }

    /// The event type and the predicate of an atom.
    fn test(&self, atom: u32) -> Result<(String, Option<Predicate>), String> {
        let atom = self.atom(atom);
        let predicate = atom.condition.map(|condition| self.conditions.is(condition, true));
        Ok((self.encoder.event_type(stream(atom)?), predicate.transpose()?))
    }

    fn atom(&self, number: u32) -> &Atom {
        &self.body.atoms[number as usize]
    }
}
