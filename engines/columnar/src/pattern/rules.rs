//! A pattern, compiled once.

use cepbench_sdk::queries::{
    AfterMatch, Attribute, Expr, Extent, Keep, Link, Node, Operation, Pattern, Query, Shape,
    ValueType,
};
use cepbench_sdk::{Accumulator, AggregateFunction, Retention};
use reference::expression::{conjuncts, leaves, reads_only_current};

use super::events::Events;
use super::tally::Tallied;
use crate::expr::{Id, raw_leaf};
use crate::feeds::Feeds;
use crate::row_test::{Anchor, Formulas, Outcomes, RowTest, single_events};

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
    pub lead: Option<Lead>,
}

impl Step {
    /// The link of an attempt that has bound so many events here.
    #[inline(always)]
    pub fn link(&self, taken: u32) -> Link {
        if taken == 0 { self.first_link } else { self.later_link }
    }
}

/// A part of the condition of a step's atom that compares a number of the candidate with one of the
/// attempt. An attempt works out its side once, as it comes to wait, so that most events cost it one
/// comparison. Floats are compared by their ordinals.
pub struct Lead {
    /// The atom's bit.
    pub atom: u64,
    /// The candidate's side, as a place among the logged columns.
    pub column: usize,
    pub outcomes: Outcomes,
    pub threshold: Formulas<Cell>,
    pub is_float: bool,
    /// By atom: the logged column that has the threshold, if it reads only the event that this atom
    /// has just bound. That spares the look into the attempt's history.
    pub shortcuts: Vec<Option<usize>>,
}

pub struct Atom {
    /// The parts of its condition that read earlier events, less its step's lead.
    pub test: RowTest<Cell>,
    /// The aggregates over it that are tallied, and the places of those that need accumulators.
    pub tallied: Vec<Tallied>,
    pub accumulated: Vec<usize>,
}

/// Where the node of an atom's last event has an aggregate.
#[derive(Clone, Copy)]
pub enum Held {
    /// `count(x)`.
    Count,
    /// At this place among the atom's tallies, or among its accumulators.
    Tally(usize),
    Accumulator(usize),
}

pub struct Rules {
    pub query: Query,
    /// With one more for the final `NOT`.
    pub steps: Vec<Step>,
    pub atoms: Vec<Atom>,
    /// For each expression on the previous event, its column by the atom that bound that event.
    pub previous_columns: Vec<Vec<Option<usize>>>,
    /// For each of the query's aggregates, its atom and where that holds it.
    pub aggregates: Vec<(u32, Held)>,
    /// A bit for each atom that has tallies or accumulators.
    pub aggregating: u64,
    /// Each of the aggregates over no events.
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

/// A bit for each of a step's atoms.
pub fn atoms_of(shape: &Shape) -> u64 {
    match shape {
        Shape::Repeat(repeat) => 1 << repeat.atom,
        Shape::AllOf(atoms) | Shape::OneOf(atoms) => bits(atoms),
    }
}

fn steps(pattern: &Pattern) -> Vec<Step> {
    let is_optional = |place: usize| {
        let shape = pattern.steps.get(place).map(|step| &step.shape);
        matches!(shape, Some(Shape::Repeat(repeat)) if repeat.min == 0)
    };
    let mut steps = Vec::new();
    for (place, step) in pattern.steps.iter().enumerate() {
        let (min, max, later_link) = match &step.shape {
            Shape::Repeat(it) if it.max == Some(1) => (it.min, it.max, step.link),
            Shape::Repeat(it) => (it.min, it.max, it.link),
            Shape::AllOf(it) => (it.len() as u32, Some(it.len() as u32), step.link),
            Shape::OneOf(_) => (1, Some(1), step.link),
        };
        let optional_steps = (place + 1..).take_while(|&later| is_optional(later)).count();
        steps.push(Step {
            atoms: atoms_of(&step.shape),
            guards: bits(&step.guards),
            is_strict: step.link == Link::Strict || later_link == Link::Strict,
            is_all_of: matches!(step.shape, Shape::AllOf(_)),
            min,
            max,
            first_link: step.link,
            later_link,
            moves_up_to: (place + 1 + optional_steps) as u32,
            lead: None,
        });
    }
    let (guards, first_link) = (bits(&pattern.absent), Link::Any);
    steps.push(Step { atoms: 0, guards, is_strict: false, first_link, lead: None, ..steps[0] });
    steps
}

/// Compiles the conditions of one pattern.
struct Compiler<'a> {
    feeds: &'a mut Feeds,
    events: &'a mut Events,
    nodes: &'a [Node],
    /// By node, the one event that it reads.
    reads: &'a [Option<Which>],
    atoms: u32,
    previous_columns: Vec<Vec<Option<usize>>>,
}

fn anchor_of(leaf: &Operation) -> Option<Anchor<Which>> {
    let event = match leaf {
        Operation::Current(_) => Which::Candidate,
        Operation::Bound(bound) => Which::Bound(bound.slot),
        Operation::Previous(_) => Which::Previous,
        _ => return None,
    };
    Some(Anchor { event, may_be_missing: event != Which::Candidate })
}

impl Compiler<'_> {
    /// `atom` is the one whose candidate the parts read, if they read any.
    fn test(&mut self, atom: u32, parts: &[Expr]) -> RowTest<Cell> {
        let reads = self.reads;
        RowTest::new(self.nodes, parts, reads, |event, expr| self.cell(atom, event, expr))
    }

    /// Takes out of an atom's parts the first that can be a lead.
    fn lead(&mut self, atom: u32, parts: &mut Vec<Expr>) -> Option<Lead> {
        let (nodes, reads) = (self.nodes, self.reads);
        let (place, (candidate, threshold, outcomes)) =
            (0..).zip(&*parts).find_map(|(place, &part)| Some((place, as_lead(nodes, part)?)))?;
        parts.remove(place);
        let id = self.add(atom, candidate);
        let id = self.feeds.graph(self.events.stream_of(atom)).sortable(id);
        let threshold =
            Formulas::new(nodes, &[threshold], reads, |event, expr| self.cell(atom, event, expr));
        let shortcut = |bound: u32| match threshold.first_cell()? {
            Cell::Bound(atom, column) if atom == bound => Some(column),
            Cell::Previous(entry) => self.previous_columns[entry][bound as usize],
            _ => None,
        };
        Some(Lead {
            shortcuts: (0..self.atoms).map(shortcut).collect(),
            atom: 1 << atom,
            column: self.events.require(self.feeds, atom, id),
            outcomes,
            threshold,
            is_float: nodes[candidate as usize].value_type == ValueType::Float,
        })
    }

    fn cell(&mut self, atom: u32, event: Which, expr: Expr) -> Cell {
        match event {
            Which::Candidate => Cell::Candidate(self.column(atom, expr)),
            Which::Bound(atom) => Cell::Bound(atom, self.column(atom, expr)),
            Which::Previous => {
                let columns =
                    (0..self.atoms).map(|atom| self.previous_column(atom, expr)).collect();
                self.previous_columns.push(columns);
                Cell::Previous(self.previous_columns.len() - 1)
            }
        }
    }

    /// Has an expression on one event logged for the events of an atom.
    fn column(&mut self, atom: u32, expr: Expr) -> usize {
        let id = self.add(atom, expr);
        self.events.require(self.feeds, atom, id)
    }

    /// Adds an expression on one event to the graph of an atom's stream.
    fn add(&mut self, atom: u32, expr: Expr) -> Id {
        let graph = self.feeds.graph(self.events.stream_of(atom));
        graph.add(self.nodes, expr, &mut |leaf, value_type| match previous(leaf, atom) {
            Some(attribute) => raw_leaf(&Operation::Current(attribute), value_type),
            None => raw_leaf(leaf, value_type),
        })
    }

    /// None if the atom's stream lacks a field that the expression reads, which makes it null.
    fn previous_column(&mut self, atom: u32, expr: Expr) -> Option<usize> {
        let has_all = leaves(self.nodes, &[expr]).iter().all(|leaf| previous(leaf, atom).is_some());
        has_all.then(|| self.column(atom, expr))
    }
}

/// The candidate's side of a comparison of numbers, the attempt's, and how the first must compare.
fn as_lead(nodes: &[Node], part: Expr) -> Option<(Expr, Expr, Outcomes)> {
    let Operation::Binary(it) = &nodes[part as usize].operation else { return None };
    let outcomes = Outcomes::of(it.operator)?;
    if !matches!(nodes[it.left as usize].value_type, ValueType::Int | ValueType::Float) {
        return None;
    }
    let sides = [(it.left, it.right, outcomes), (it.right, it.left, outcomes.mirrored())];
    sides.into_iter().find(|&(candidate, threshold, _)| {
        reads_only_current(nodes, candidate)
            && !leaves(nodes, &[threshold]).iter().any(|leaf| matches!(leaf, Operation::Current(_)))
    })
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
        let reads = &single_events(nodes, anchor_of);
        let mut compiler = Compiler { feeds, events, nodes, reads, atoms, previous_columns };
        let mut steps = steps(pattern);
        let mut atoms = Vec::new();
        for (number, atom) in (0..).zip(&pattern.atoms) {
            let mut parts = conjuncts(nodes, atom.condition);
            parts.retain(|&part| !reads_only_current(nodes, part));
            let step = steps.iter_mut().find(|it| (it.atoms | it.guards) >> number & 1 == 1);
            let step = step.expect("an atom has a step");
            if step.lead.is_none() {
                step.lead = compiler.lead(number, &mut parts);
            }
            let test = compiler.test(number, &parts);
            atoms.push(Atom { test, tallied: Vec::new(), accumulated: Vec::new() });
        }
        let filter = pattern.filter.filter(|_| pattern.after_match.is_some());
        let filter = compiler.test(0, &conjuncts(nodes, filter));

        let previous_columns = compiler.previous_columns;
        let (mut aggregates, mut empty_accumulators) = (Vec::new(), Vec::new());
        for (place, aggregate) in query.aggregates.iter().enumerate() {
            empty_accumulators.push(Accumulator::new(nodes, aggregate, Retention::Growing));
            let counts_events = AggregateFunction::named(&aggregate.function)
                == Some(AggregateFunction::Count)
                && aggregate.arguments.is_empty()
                && aggregate.filter.is_none();
            let number = aggregate.atom.expect("in a pattern it has an atom");
            let atom = &mut atoms[number as usize];
            let held = if counts_events {
                Held::Count
            } else if let Some(tallied) = Tallied::new(feeds, events, query, aggregate, number) {
                atom.tallied.push(tallied);
                Held::Tally(atom.tallied.len() - 1)
            } else {
                atom.accumulated.push(place);
                Held::Accumulator(atom.accumulated.len() - 1)
            };
            aggregates.push((number, held));
        }
        let is_kept = |(_, held): &&(u32, Held)| !matches!(held, Held::Count);
        let aggregating =
            aggregates.iter().filter(is_kept).fold(0, |all, (atom, _)| all | 1 << atom);
        Rules {
            aggregating,
            query: query.clone(),
            steps,
            atoms,
            previous_columns,
            aggregates,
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
