//! The events that attempts have bound, as a tree in one array. An attempt is one of its nodes, so
//! attempts share what they have in common, and binding an event copies nothing.

use cepbench_sdk::queries::{Attribute, Operation};
use cepbench_sdk::{Accumulator, Scope, Value};

use super::events::Visit;
use super::rules::Rules;
use crate::expr::Frame;

/// A place in the array. A node comes after those that it refers to.
pub type NodeId = u32;

/// The node of an attempt that has bound nothing.
pub const ROOT: NodeId = 0;

/// One event, bound to one atom.
#[derive(Clone, Copy)]
pub struct Node {
    /// The event's place, and its row in its stream's log.
    pub place: u64,
    pub row: u32,
    pub atom: u32,
    /// How many events the atom has bound, with this one.
    pub count: u32,
    /// The node before it, if trails are kept, and the latest before it that is of another atom.
    previous: NodeId,
    other: NodeId,
    /// Where the accumulators of the atom's aggregates begin.
    accumulators: u32,
}

pub struct History {
    nodes: Vec<Node>,
    accumulators: Vec<Accumulator>,
    keeps_trails: bool,
}

/// A row of a frame, as an aggregate reads it.
struct FrameRow<'a>(&'a Frame<'a>, usize);

impl Scope for FrameRow<'_> {
    #[inline]
    fn read(&self, leaf: &Operation) -> Value<'_> {
        let FrameRow(frame, row) = *self;
        match leaf {
            Operation::Current(Attribute::Field(field)) => frame.columns[*field as usize].get(row),
            Operation::Current(Attribute::Time) => Value::Int(frame.times_ns[row]),
            _ => unreachable!("an aggregate reads one event"),
        }
    }
}

impl History {
    pub fn new(keeps_trails: bool) -> History {
        let (previous, other) = (ROOT, ROOT);
        let atom = u32::MAX;
        let root = Node { place: 0, row: 0, atom, count: 0, previous, other, accumulators: 0 };
        History { nodes: vec![root], accumulators: Vec::new(), keeps_trails }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The node of the last event that an attempt has bound to an atom.
    #[inline(always)]
    pub fn last_of(&self, mut id: NodeId, atom: u32) -> Option<&Node> {
        while id != ROOT {
            let node = self.node(id);
            if node.atom == atom {
                return Some(node);
            }
            id = node.other;
        }
        None
    }

    /// The node of an attempt that has bound one more event than `parent`.
    #[inline(always)]
    pub fn bind(
        &mut self,
        rules: &Rules,
        parent: NodeId,
        atom: u32,
        visit: &Visit,
        frame: &Frame<'_>,
    ) -> (NodeId, u32) {
        let before = *self.node(parent);
        let is_repeat = before.atom == atom;
        let count = if is_repeat { before.count.saturating_add(1) } else { 1 };
        self.nodes.push(Node {
            place: frame.places[visit.frame_row as usize],
            row: visit.log_row,
            atom,
            count,
            previous: if self.keeps_trails { parent } else { ROOT },
            other: if is_repeat { before.other } else { parent },
            accumulators: self.accumulators.len() as u32,
        });
        if !rules.atoms[atom as usize].aggregates.is_empty() {
            let so_far = is_repeat.then_some(before.accumulators as usize);
            self.accumulate(rules, atom, so_far, &FrameRow(frame, visit.frame_row as usize));
        }
        (self.nodes.len() as NodeId - 1, count)
    }

    #[inline(never)]
    fn accumulate(
        &mut self,
        rules: &Rules,
        atom: u32,
        so_far: Option<usize>,
        event: &FrameRow<'_>,
    ) {
        for (offset, &place) in rules.atoms[atom as usize].aggregates.iter().enumerate() {
            let mut accumulator = match so_far {
                Some(first) => self.accumulators[first + offset].clone(),
                None => rules.empty_accumulators[place].clone(),
            };
            accumulator.add(&rules.query.nodes, &rules.query.aggregates[place], event);
            self.accumulators.push(accumulator);
        }
    }

    /// The value for an attempt of the aggregate at this place in the query's list.
    pub fn aggregate<'a>(&'a self, rules: &'a Rules, id: NodeId, place: u32) -> Value<'a> {
        let place = place as usize;
        let atom = rules.query.aggregates[place].atom.expect("in a pattern it has an atom");
        let Some(node) = self.last_of(id, atom) else {
            return rules.empty_accumulators[place].value();
        };
        match rules.atoms[atom as usize].aggregates.iter().position(|&other| other == place) {
            Some(offset) => self.accumulators[node.accumulators as usize + offset].value(),
            None => Value::Int(node.count.into()),
        }
    }

    /// The place and the atom of each event that an attempt has bound.
    pub fn trail(&self, mut id: NodeId) -> Vec<(u64, u32)> {
        let mut trail = Vec::new();
        while id != ROOT {
            let node = self.node(id);
            trail.push((node.place, node.atom));
            id = node.previous;
        }
        trail.reverse();
        trail
    }

    /// Drops the nodes that none of the live ones needs. Gives the new id of each old one.
    pub fn collect(&mut self, rules: &Rules, live: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
        let mut is_needed = vec![false; self.nodes.len()];
        live.for_each(|id| is_needed[id as usize] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[id] {
                is_needed[node.previous as usize] = true;
                is_needed[node.other as usize] = true;
            }
        }
        let mut new_ids = vec![ROOT; self.nodes.len()];
        let (mut kept_nodes, mut kept_accumulators) = (1, 0);
        for id in (1..self.nodes.len()).filter(|&id| is_needed[id]) {
            let node = self.nodes[id];
            self.nodes[kept_nodes] = Node {
                previous: new_ids[node.previous as usize],
                other: new_ids[node.other as usize],
                accumulators: kept_accumulators as u32,
                ..node
            };
            new_ids[id] = kept_nodes as NodeId;
            kept_nodes += 1;
            for offset in 0..rules.atoms[node.atom as usize].aggregates.len() {
                self.accumulators.swap(kept_accumulators, node.accumulators as usize + offset);
                kept_accumulators += 1;
            }
        }
        self.nodes.truncate(kept_nodes);
        self.accumulators.truncate(kept_accumulators);
        new_ids
    }

    /// The atom and the log's row of every node, oldest first.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = (u32, &mut u32)> {
        self.nodes[1..].iter_mut().map(|node| (node.atom, &mut node.row))
    }
}
