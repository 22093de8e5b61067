use std::collections::BTreeSet;

use cepbench_sdk::queries::{AfterMatch, Extent, Keep, Link, Pattern, Query, Shape};
use reference::expression::{conjuncts, reads_only_current};

use crate::feeds::{Feed, Feeds};

/// What patterns must have in common to share anything.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Root {
    pub first: Feed,
    pub within: Within,
    /// With `AFTER MATCH`, a match decides what may be forgotten, so all steps must be equal.
    pub after_match: Option<(AfterMatch, Vec<Step>)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Within {
    Always,
    DurationNs(i64),
    /// Counted over these streams.
    Events(i64, Vec<usize>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    /// The events that fit, keyed by their partition.
    pub feed: Feed,
    /// Whether attempts still wait here after an event has fitted.
    pub stays: bool,
    /// The events that end the attempts that wait here.
    pub guards: Vec<Feed>,
}

/// The atom of each step, if every step is one atom without a quantifier.
pub fn plain_atoms(pattern: &Pattern) -> Option<Vec<u32>> {
    let atoms = pattern.steps.iter().map(|step| match &step.shape {
        Shape::Repeat(repeat) if (repeat.min, repeat.max) == (1, Some(1)) => Some(repeat.atom),
        _ => None,
    });
    atoms.collect()
}

/// Whether a pattern is a sequence in which all the attempts at a step share their fate.
pub fn is_plain(query: &Query, pattern: &Pattern) -> bool {
    let mut conditions = pattern.atoms.iter().filter_map(|atom| atom.condition);
    // Without a duration, one idle partition would keep the later events of all others alive.
    let ends_in_time = matches!(pattern.within, Some(Extent::Duration(_)));
    plain_atoms(pattern).is_some()
        && conditions.all(|condition| reads_only_current(&query.nodes, condition))
        && pattern.keep == Keep::All
        && pattern
            .after_match
            .is_none_or(|after| after != AfterMatch::Once && pattern.filter.is_none())
        && pattern.absent.is_empty()
        && query.aggregates.is_empty()
        && (ends_in_time || pattern.atoms[0].partition_by.is_empty())
}

/// The root and the later steps of a plain sequence.
pub fn plan(feeds: &mut Feeds, query: &Query, pattern: &Pattern) -> (Root, Vec<Step>) {
    let step_atoms = plain_atoms(pattern).expect("it is plain");
    let streams: Vec<usize> = pattern.atoms.iter().map(|atom| feeds.stream(atom.source)).collect();
    let mut feed = |atom: u32, filters: bool| {
        let (stream, atom) = (streams[atom as usize], &pattern.atoms[atom as usize]);
        let key = feeds.fields(stream, &atom.partition_by);
        feeds.add(stream, query, &conjuncts(&query.nodes, atom.condition.filter(|_| filters)), key)
    };
    let first = feed(step_atoms[0], true);
    let steps = pattern.steps.iter().zip(&step_atoms).skip(1).map(|(step, &atom)| {
        let guards: BTreeSet<Feed> = match step.link {
            // It is as if a `NOT` stood here for every event that the pattern sees.
            Link::Strict => (0..streams.len() as u32).map(|atom| feed(atom, false)).collect(),
            Link::Next | Link::Any => step.guards.iter().map(|&atom| feed(atom, true)).collect(),
        };
        Step {
            feed: feed(atom, true),
            stays: step.link == Link::Any,
            guards: Vec::from_iter(guards),
        }
    });
    let steps: Vec<Step> = steps.collect();
    let after_match = pattern.after_match.map(|after| (after, steps.clone()));
    let within = match pattern.within {
        None => Within::Always,
        Some(Extent::Duration(ns)) => Within::DurationNs(ns),
        Some(Extent::Events(count)) => {
            let streams = Vec::from_iter(BTreeSet::from_iter(streams));
            Within::Events(i64::try_from(count).unwrap_or(i64::MAX), streams)
        }
    };
    (Root { first, within, after_match }, steps)
}
