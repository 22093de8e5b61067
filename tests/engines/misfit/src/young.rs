//! The limits and mistakes of an engine that is still being written.

use std::str::FromStr;

use cepbench_sdk::queries::{Attribute, Body, Keep, Operation, Pattern, Query, Shape, Source};
use reference::expression::operands;

#[derive(Clone, Copy, Default)]
pub enum Accepts {
    #[default]
    All,
    /// Selects with one branch and no `THROTTLE`, over a raw stream.
    Filters,
    /// Patterns of plain steps over raw streams, with no `KEEP` or `AFTER MATCH`.
    Sequences,
}

impl FromStr for Accepts {
    type Err = ();

    fn from_str(name: &str) -> Result<Accepts, ()> {
        match name {
            "filters" => Ok(Accepts::Filters),
            "sequences" => Ok(Accepts::Sequences),
            _ => Err(()),
        }
    }
}

impl Accepts {
    pub fn check(self, query: &Query) -> Result<(), String> {
        let is_raw = query.sources().iter().all(|source| matches!(source, Source::Raw(_)));
        match (self, &query.body) {
            (Accepts::All, _) => Ok(()),
            (Accepts::Filters, Body::Select(branches))
                if is_raw && branches.len() == 1 && branches[0].throttle.is_none() =>
            {
                Ok(())
            }
            (Accepts::Filters, _) => Err("it answers only filters".into()),
            (Accepts::Sequences, Body::Pattern(pattern)) if is_raw && is_plain(pattern) => Ok(()),
            (Accepts::Sequences, _) => Err("it answers only plain sequences".into()),
        }
    }
}

fn is_plain(pattern: &Pattern) -> bool {
    let has_plain_steps = pattern.steps.iter().all(|step| match &step.shape {
        Shape::Repeat(repeat) => repeat.min == 1 && repeat.max == Some(1) && step.guards.is_empty(),
        _ => false,
    });
    has_plain_steps
        && pattern.absent.is_empty()
        && pattern.keep == Keep::All
        && pattern.after_match.is_none()
}

#[derive(Clone, Copy, Default)]
pub enum Flaw {
    #[default]
    None,
    /// Ignores `start` and `stop`.
    Lifetime,
    /// Reads the candidate for `prev`.
    Prev,
    /// Panics on a query that has an aggregate.
    Aggregate,
}

impl FromStr for Flaw {
    type Err = ();

    fn from_str(name: &str) -> Result<Flaw, ()> {
        match name {
            "lifetime" => Ok(Flaw::Lifetime),
            "prev" => Ok(Flaw::Prev),
            "aggregate" => Ok(Flaw::Aggregate),
            _ => Err(()),
        }
    }
}

impl Flaw {
    /// Makes a query into the one that the flawed engine answers.
    pub fn apply(self, query: &mut Query) {
        match self {
            Flaw::None => {}
            Flaw::Lifetime => (query.start, query.stop) = (None, None),
            Flaw::Prev => read_candidate_for_prev(query),
            Flaw::Aggregate => assert!(query.aggregates.is_empty(), "it has no aggregates yet"),
        }
    }
}

fn read_candidate_for_prev(query: &mut Query) {
    let Body::Pattern(pattern) = &query.body else { return };
    for (place, atom) in pattern.atoms.iter().enumerate() {
        // The first atom of this stream says where the stream has the field.
        let twin = pattern.atoms.iter().position(|it| it.source == atom.source).unwrap_or(place);
        let mut unvisited = Vec::from_iter(atom.condition);
        while let Some(expr) = unvisited.pop() {
            let operation = &mut query.nodes[expr as usize].operation;
            unvisited.extend(operands(operation));
            if let Operation::Previous(by_atom) = operation {
                let attribute: Option<Attribute> = by_atom.get(twin).copied().flatten();
                if let Some(attribute) = attribute {
                    *operation = Operation::Current(attribute);
                }
            }
        }
    }
}
