//! A pattern, compiled once.

use cepbench_sdk::queries::{
    AfterMatch, Attribute, Expr, Extent, Keep, Link, Node, Operation, Pattern, Query, Shape,
};
use cepbench_sdk::{Accumulator, AggregateFunction, Retention};
use reference::expression::{conjuncts, leaves, reads_only_current};

use super::events::Events;
use crate::expr::raw_leaf;
use crate::feeds::Feeds;
use crate::row_test::{Anchor, RowTest};

/// Sets of atoms and of steps are single words, and the final `NOT` counts as a step.
pub const MOST_ATOMS: usize = 63;

/// Where a condition finds a value, as a place among the logged columns.
#[derive(Clone, Copy)]
pub enum Cell {
    Candidate(usize),
    /// In the last event bound to this atom.
    Bound(u32, usize),
    /// In the attempt's last event, by this entry of [`Rules::previous_columns`].
    Previous(usize),
}

/// The events that a condition can read.
#[derive(Clone, Copy, PartialEq)]
enum Which {
    Candidate,
    Bound(u32),
    Previous,
}

/// What the attempts that wait at one step do. Sets of atoms have a bit for each.
#[derive(Clone, Copy)]
pub struct Step {
    pub atoms: u64,
    pub guards: u64,
    /// Whether any event at all may end an attempt here.
    pub is_strict: bool,
    pub is_all_of: bool,
    pub min: u32,
    pub max: Option<u32>,
    /// The link before its first event, and the one after that.
    pub first_link: Link,
    pub later_link: Link,
    /// An attempt that moves on waits at each later step up to this one, as the others are optional.
    pub moves_up_to: u32,
}

pub struct Atom {
    /// The parts of its condition that read earlier events.
    pub test: RowTest<Cell>,
    /// The places of the aggregates over it that need accumulators, which `count(x)` does not.
    pub aggregates: Vec<usize>,
}

pub struct Rules {
    pub query: Query,
    /// With one more for the final `NOT`.
    pub steps: Vec<Step>,
    pub atoms: Vec<Atom>,
    /// For each expression on the previous event, its column by the atom that bound that event.
    pub previous_columns: Vec<Vec<Option<usize>>>,
    /// Each of the query's aggregates, over no events.
    pub empty_accumulators: Vec<Accumulator>,
    /// `WHERE`, if `AFTER MATCH` needs it at once. Otherwise the results are filtered as columns.
    pub filter: RowTest<Cell>,
    pub ends_in_not: bool,
    pub within: Option<Extent>,
    pub keep: Keep,
    pub after_match: Option<AfterMatch>,
    pub target: Option<u32>,
}

fn bits(atoms: &[u32]) -> u64 {
    atoms.iter().map(|atom| 1 << atom).sum()
}

fn steps(pattern: &Pattern) -> Vec<Step> {
    let is_optional = |place: usize| {
        let shape = pattern.steps.get(place).map(|step| &step.shape);
        matches!(shape, Some(Shape::Repeat(repeat)) if repeat.min == 0)
    };
    let mut steps = Vec::new();
    for (place, step) in pattern.steps.iter().enumerate() {
        let (atoms, min, max, later_link) = match &step.shape {
            Shape::Repeat(it) if it.max == Some(1) => (1 << it.atom, it.min, it.max, step.link),
            Shape::Repeat(it) => (1 << it.atom, it.min, it.max, it.link),
            Shape::AllOf(it) => (bits(it), it.len() as u32, Some(it.len() as u32), step.link),
            Shape::OneOf(it) => (bits(it), 1, Some(1), step.link),
        };
        let optional_steps = (place + 1..).take_while(|&later| is_optional(later)).count();
        steps.push(Step {
            atoms,
            guards: bits(&step.guards),
            is_strict: step.link == Link::Strict || later_link == Link::Strict,
            is_all_of: matches!(step.shape, Shape::AllOf(_)),
            min,
            max,
            first_link: step.link,
            later_link,
            moves_up_to: (place + 1 + optional_steps) as u32,
        });
    }
    let (guards, first_link) = (bits(&pattern.absent), Link::Any);
    steps.push(Step { atoms: 0, guards, is_strict: false, first_link, ..steps[0] });
    steps
}

/// Compiles the conditions of one pattern.
struct Compiler<'a> {
    feeds: &'a mut Feeds,
    events: &'a mut Events,
    nodes: &'a [Node],
    atoms: u32,
    previous_columns: Vec<Vec<Option<usize>>>,
}

impl Compiler<'_> {
    /// `atom` is the one whose candidate the parts read, if they read any.
    fn test(&mut self, atom: u32, parts: &[Expr]) -> RowTest<Cell> {
        let anchor_of = |leaf: &Operation| {
            let event = match leaf {
                Operation::Current(_) => Which::Candidate,
                Operation::Bound(bound) => Which::Bound(bound.slot),
                Operation::Previous(_) => Which::Previous,
                _ => return None,
            };
            Some(Anchor { event, may_be_missing: event != Which::Candidate })
        };
        RowTest::new(self.nodes, parts, anchor_of, |event, expr| match event {
            Which::Candidate => Cell::Candidate(self.column(atom, expr)),
            Which::Bound(atom) => Cell::Bound(atom, self.column(atom, expr)),
            Which::Previous => {
                let columns =
                    (0..self.atoms).map(|atom| self.previous_column(atom, expr)).collect();
                self.previous_columns.push(columns);
                Cell::Previous(self.previous_columns.len() - 1)
            }
        })
    }

    /// Has an expression on one event logged for the events of an atom.
    fn column(&mut self, atom: u32, expr: Expr) -> usize {
        let graph = self.feeds.graph(self.events.stream_of(atom));
        let id = graph.add(self.nodes, expr, &mut |leaf, value_type| match previous(leaf, atom) {
            Some(attribute) => raw_leaf(&Operation::Current(attribute), value_type),
            None => raw_leaf(leaf, value_type),
        });
        self.events.require(self.feeds, atom, id)
    }

    /// None if the atom's stream lacks a field that the expression reads, which makes it null.
    fn previous_column(&mut self, atom: u32, expr: Expr) -> Option<usize> {
        let has_all = leaves(self.nodes, &[expr]).iter().all(|leaf| previous(leaf, atom).is_some());
        has_all.then(|| self.column(atom, expr))
    }
}

/// What a `prev` reads if this atom bound the previous event.
fn previous(leaf: &Operation, atom: u32) -> Option<Attribute> {
    match leaf {
        Operation::Previous(by_atom) => *by_atom.get(atom as usize)?,
        _ => None,
    }
}

impl Rules {
    pub fn new(feeds: &mut Feeds, events: &mut Events, query: &Query, pattern: &Pattern) -> Rules {
        let nodes = &query.nodes;
        let (atoms, previous_columns) = (pattern.atoms.len() as u32, Vec::new());
        let mut compiler = Compiler { feeds, events, nodes, atoms, previous_columns };
        let mut atoms = Vec::new();
        for (number, atom) in (0..).zip(&pattern.atoms) {
            let mut parts = conjuncts(nodes, atom.condition);
            parts.retain(|&part| !reads_only_current(nodes, part));
            atoms.push(Atom { test: compiler.test(number, &parts), aggregates: Vec::new() });
        }
        let filter = pattern.filter.filter(|_| pattern.after_match.is_some());
        let filter = compiler.test(0, &conjuncts(nodes, filter));

        let mut empty_accumulators = Vec::new();
        for (place, aggregate) in query.aggregates.iter().enumerate() {
            empty_accumulators.push(Accumulator::new(nodes, aggregate, Retention::Growing));
            let counts_events = AggregateFunction::named(&aggregate.function)
                == Some(AggregateFunction::Count)
                && aggregate.arguments.is_empty()
                && aggregate.filter.is_none();
            if let Some(atom) = aggregate.atom.filter(|_| !counts_events) {
                atoms[atom as usize].aggregates.push(place);
            }
        }
        Rules {
            query: query.clone(),
            steps: steps(pattern),
            atoms,
            previous_columns: compiler.previous_columns,
            empty_accumulators,
            filter,
            ends_in_not: !pattern.absent.is_empty(),
            within: pattern.within,
            keep: pattern.keep,
            after_match: pattern.after_match,
            target: pattern.target,
        }
    }

    /// The step at which an attempt is a match, or waits at the final `NOT`.
    pub fn end(&self) -> u32 {
        self.steps.len() as u32 - 1
    }

    /// Whether matches are chosen by their lists of events, so that those must be kept.
    pub fn needs_trails(&self) -> bool {
        self.after_match.is_some_and(|after| after != AfterMatch::Consume)
    }
}
