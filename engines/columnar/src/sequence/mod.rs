//! Sequences whose conditions read only the event in hand. Those that begin alike share steps.

mod clock;
mod ending;
mod level;
mod plan;

use std::collections::BTreeMap;

use cepbench_sdk::queries::{AfterMatch, Operation, Pattern, Query};
use reference::expression::conjuncts;

pub use self::clock::Counters;
use self::clock::{Clock, Start};
use self::ending::{Ending, STOPPED};
use self::level::{Level, ONLY, Serial};
pub use self::plan::{Root, is_plain, plan};
use self::plan::{Step, Within, plain_atoms};
use crate::archive::Archive;
use crate::feeds::{Feeds, Inputs};
use crate::keys::Dictionary;
use crate::selects::Select;
use crate::sink::Sink;

/// The patterns with one root, as a tree of their steps. A node comes after its parent.
pub struct Trie {
    within: Within,
    after_match: Option<AfterMatch>,
    partitions: Dictionary,
    /// These two are by node.
    levels: Vec<Level>,
    nodes: Vec<Node>,
    children: BTreeMap<(usize, Step), usize>,
    /// By query, the node of its last step.
    last_nodes: BTreeMap<u32, usize>,
}

struct Node {
    /// The nodes from the root to this one.
    path: Vec<usize>,
    /// How many queries have this step.
    users: usize,
    endings: Vec<Ending>,
    /// Up to which entry no child needs any.
    unneeded: Serial,
}

impl Node {
    fn new(path: Vec<usize>) -> Node {
        Node { path, users: 0, endings: Vec::new(), unneeded: Serial::MAX }
    }

    fn parent(&self) -> Option<usize> {
        self.path.iter().nth_back(1).copied()
    }
}

impl Trie {
    pub fn new(root: &Root) -> Trie {
        let first = Step { feed: root.first.clone(), stays: false, guards: Vec::new() };
        Trie {
            within: root.within.clone(),
            after_match: root.after_match.as_ref().map(|(after, _)| *after),
            partitions: Dictionary::default(),
            levels: vec![Level::new(first)],
            nodes: vec![Node::new(vec![0])],
            children: BTreeMap::new(),
            last_nodes: BTreeMap::new(),
        }
    }

    /// `steps` are those after the first.
    pub fn add(&mut self, feeds: &mut Feeds, query: &Query, pattern: &Pattern, steps: Vec<Step>) {
        let last = steps.into_iter().fold(0, |parent, step| {
            *self.children.entry((parent, step)).or_insert_with_key(|(_, step)| {
                let node = self.nodes.len();
                self.nodes.push(Node::new([&self.nodes[parent].path[..], &[node]].concat()));
                self.levels.push(Level::new(step.clone()));
                node
            })
        });
        self.last_nodes.insert(query.id, last);
        let path = self.nodes[last].path.clone();
        path.iter().for_each(|&node| self.nodes[node].users += 1);

        let atoms = plain_atoms(pattern).unwrap_or_default();
        let step_of = |atom: u32| atoms.iter().position(|&other| other == atom);
        let target = pattern.target.and_then(step_of).unwrap_or(0);
        let endings = &mut self.nodes[last].endings;
        let place =
            endings.iter().position(|ending| ending.target == target).unwrap_or_else(|| {
                endings.push(Ending::new(target, path.len(), self.after_match));
                endings.len() - 1
            });
        let parts = &conjuncts(&query.nodes, pattern.filter);
        let select = Select::new(query, parts, &pattern.items);
        endings[place].outlet.add(&select, |leaf, value_type| {
            let Operation::Bound(bound) = leaf else { unreachable!("a match reads its events") };
            let step = step_of(bound.slot).expect("a match does not read a NOT");
            let level = &mut self.levels[path[step]];
            let stream = level.step.feed.stream;
            let expr = feeds.leaf(stream, leaf, value_type);
            (step, level.log.require(feeds.graph(stream), expr))
        });
    }

    /// Gives whether that was its last query.
    pub fn remove(&mut self, query: u32) -> bool {
        if let Some(last) = self.last_nodes.remove(&query) {
            self.nodes[last].endings.retain_mut(|ending| {
                ending.outlet.selects.remove(query);
                !ending.outlet.selects.is_empty()
            });
            for node in self.nodes[last].path.clone() {
                self.nodes[node].users -= 1;
                if self.nodes[node].users == 0 {
                    self.levels[node] = Level::new(self.levels[node].step.clone());
                }
            }
        }
        self.last_nodes.is_empty()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.partitions.archive(archive);
        self.levels.iter_mut().for_each(|level| level.archive(archive));
        let endings = self.nodes.iter_mut().flat_map(|node| &mut node.endings);
        endings.for_each(|ending| ending.archive(archive));
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, counters: &Counters, sink: &mut Sink<'_>) {
        let clock = Clock::new(&self.within, counters, inputs.watermark_ns);
        for (place, node) in self.nodes.iter_mut().enumerate().filter(|(_, node)| node.users > 0) {
            let (earlier, [level, ..]) = self.levels.split_at_mut(place) else { break };
            match node.parent() {
                None => level.begin(inputs, &mut self.partitions, clock),
                Some(parent) => level.follow(&earlier[parent], inputs, &self.partitions, clock),
            }
            if !node.endings.is_empty()
                && !level.made.is_empty()
                && let Some(input) = inputs.stream(level.step.feed.stream)
            {
                let levels: Vec<&Level> =
                    node.path.iter().map(|&node| &self.levels[node]).collect();
                node.endings.iter_mut().for_each(|ending| ending.run(&levels, input, clock, sink));
            }
        }
        self.forget(clock.horizon(clock.now));
    }

    fn forget(&mut self, mut horizon: Start) {
        let is_partitioned = !self.levels[0].step.feed.key.is_empty();
        if !is_partitioned {
            horizon.place = fresh_from(&self.nodes, ONLY as usize);
        }
        for place in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[place];
            if node.users > 0 {
                let unneeded = std::mem::replace(&mut node.unneeded, Serial::MAX);
                let unneeded_before = self.levels[place].forget(unneeded, horizon);
                if let Some(parent) = node.parent() {
                    let parent = &mut self.nodes[parent];
                    parent.unneeded = parent.unneeded.min(unneeded_before);
                }
            }
        }
        if is_partitioned {
            self.partitions.sweep(|partition| {
                self.levels[0].is_idle(partition, horizon)
                    && fresh_from(&self.nodes, partition) != STOPPED
            });
        }
    }
}

/// The earliest place at which `AFTER MATCH` lets a partition's attempts begin.
fn fresh_from(nodes: &[Node], partition: usize) -> u64 {
    let ending = nodes.last().and_then(|last| last.endings.first());
    ending.map_or(0, |ending| ending.fresh_from(partition))
}
