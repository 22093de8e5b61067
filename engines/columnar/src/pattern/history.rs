//! The events that attempts have bound, as a tree in one array. An attempt is one of its nodes, so
//! attempts share what they have in common, and binding an event copies nothing.

use cepbench_sdk::queries::{Attribute, Operation};
use cepbench_sdk::{Accumulator, Column, Scope, Value};
use serde::{Deserialize, Serialize};

use super::attempts::Attempts;
use super::events::Visit;
use super::rules::{Held, Rules};
use super::tally::Tally;
use crate::bits::each_bit;
use crate::expr::Frame;

/// A place in the array. A node comes after those that it refers to.
pub type NodeId = u32;

/// The node of an attempt that has bound nothing.
pub const ROOT: NodeId = 0;

/// One event, bound to one atom.
#[derive(Clone, Copy, Serialize, Deserialize)]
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
    /// Where the tallies and the accumulators of the atom's aggregates begin.
    tallies: u32,
    accumulators: u32,
}

#[derive(Serialize, Deserialize)]
pub struct History {
    nodes: Vec<Node>,
    tallies: Vec<Tally>,
    accumulators: Vec<Accumulator>,
    keeps_trails: bool,
}

/// Where aggregates read a call's events: the logged columns, and each stream's frame by log number.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub columns: &'a [Column<'a>],
    pub frames: &'a [Option<Frame<'a>>],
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
        let root =
            Node { place: 0, row: 0, atom, count: 0, previous, other, tallies: 0, accumulators: 0 };
        History { nodes: vec![root], tallies: Vec::new(), accumulators: Vec::new(), keeps_trails }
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

    /// The node of an attempt that has bound one more event than `parent`, and its count.
    #[inline(always)]
    pub fn bind(
        &mut self,
        rules: &Rules,
        parent: NodeId,
        atom: u32,
        visit: &Visit,
        sources: &Sources<'_>,
    ) -> (NodeId, u32) {
        let before = self.node(parent);
        let is_repeat = before.atom == atom;
        let count = if is_repeat { before.count.saturating_add(1) } else { 1 };
        let node = Node {
            place: visit.place,
            row: visit.log_row,
            atom,
            count,
            previous: if self.keeps_trails { parent } else { ROOT },
            other: if is_repeat { before.other } else { parent },
            tallies: self.tallies.len() as u32,
            accumulators: self.accumulators.len() as u32,
        };
        self.nodes.push(node);
        if rules.aggregating >> atom & 1 == 1 {
            self.accumulate(rules, atom, is_repeat.then_some(parent), visit, sources);
        }
        (self.nodes.len() as NodeId - 1, count)
    }

    /// `so_far` is the node of the atom's event before this one.
    #[inline(never)]
    fn accumulate(
        &mut self,
        rules: &Rules,
        atom: u32,
        so_far: Option<NodeId>,
        visit: &Visit,
        sources: &Sources<'_>,
    ) {
        let (atom, so_far) =
            (&rules.atoms[atom as usize], so_far.map(|id| &self.nodes[id as usize]));
        for (offset, tallied) in atom.tallied.iter().enumerate() {
            let tally =
                so_far.map_or(Tally::default(), |it| self.tallies[it.tallies as usize + offset]);
            self.tallies.push(tallied.add(tally, sources.columns, visit.log_row as usize));
        }
        for (offset, &place) in atom.accumulated.iter().enumerate() {
            let mut accumulator = match so_far {
                Some(node) => self.accumulators[node.accumulators as usize + offset].clone(),
                None => rules.empty_accumulators[place].clone(),
            };
            let frame =
                sources.frames[visit.log as usize].as_ref().expect("the visit is of this stream");
            let event = FrameRow(frame, visit.frame_row as usize);
            accumulator.add(&rules.query.nodes, &rules.query.aggregates[place], &event);
            self.accumulators.push(accumulator);
        }
    }

    /// The value for an attempt of the aggregate at this place in the query's list.
    #[inline(always)]
    pub fn aggregate<'a>(&'a self, rules: &'a Rules, id: NodeId, place: u32) -> Value<'a> {
        let (atom, held) = rules.aggregates[place as usize];
        match (held, self.last_of(id, atom)) {
            (Held::Count, node) => Value::Int(node.map_or(0, |node| node.count.into())),
            (Held::Tally(offset), node) => {
                let tally =
                    node.map_or(Tally::default(), |it| self.tallies[it.tallies as usize + offset]);
                rules.atoms[atom as usize].tallied[offset].value(tally)
            }
            (Held::Accumulator(offset), Some(node)) => {
                self.accumulators[node.accumulators as usize + offset].value()
            }
            (Held::Accumulator(_), None) => rules.empty_accumulators[place as usize].value(),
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

    /// Drops the nodes that no attempt needs, and renumbers the others. Gives how many attempts
    /// there are. It never looks at a node that it drops.
    pub fn collect(&mut self, rules: &Rules, attempts: &mut Attempts) -> usize {
        let mut needed = vec![0_u64; self.nodes.len().div_ceil(64)];
        let mark = |needed: &mut [u64], id: NodeId| needed[id as usize / 64] |= 1 << (id % 64);
        mark(&mut needed, ROOT);
        let mut live_attempts = 0;
        attempts.for_each(|attempt| {
            mark(&mut needed, attempt.node);
            live_attempts += 1;
        });
        for word in (0..needed.len()).rev() {
            let mut unseen = u64::MAX;
            while let Some(bit) = (needed[word] & unseen).checked_ilog2() {
                let node = &self.nodes[64 * word + bit as usize];
                mark(&mut needed, node.previous);
                mark(&mut needed, node.other);
                unseen = (1 << bit) - 1;
            }
        }

        // A node's new id is the number of needed ones before it.
        let mut total = 0;
        let count_before = |word: &u64| {
            total += word.count_ones();
            total - word.count_ones()
        };
        let before: Vec<u32> = needed.iter().map(count_before).collect();
        let new_id = |id: NodeId| {
            let word = id as usize / 64;
            before[word] + (needed[word] & ((1 << (id % 64)) - 1)).count_ones()
        };
        attempts.for_each(|attempt| attempt.node = new_id(attempt.node));
        let (mut nodes, mut tallies, mut accumulators) = (1, 0, 0);
        for (word, &bits) in needed.iter().enumerate() {
            for bit in each_bit(if word == 0 { bits & !1 } else { bits }) {
                let node = self.nodes[64 * word + bit as usize];
                self.nodes[nodes] = Node {
                    previous: new_id(node.previous),
                    other: new_id(node.other),
                    tallies: tallies as u32,
                    accumulators: accumulators as u32,
                    ..node
                };
                nodes += 1;
                let atom = &rules.atoms[node.atom as usize];
                for offset in 0..atom.tallied.len() {
                    self.tallies[tallies] = self.tallies[node.tallies as usize + offset];
                    tallies += 1;
                }
                for offset in 0..atom.accumulated.len() {
                    self.accumulators.swap(accumulators, node.accumulators as usize + offset);
                    accumulators += 1;
                }
            }
        }
        self.nodes.truncate(nodes);
        self.tallies.truncate(tallies);
        self.accumulators.truncate(accumulators);
        live_attempts
    }

    /// The atom and the log's row of every node, oldest first.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = (u32, &mut u32)> {
        self.nodes[1..].iter_mut().map(|node| (node.atom, &mut node.row))
    }
}
