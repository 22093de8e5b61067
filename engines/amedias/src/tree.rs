//! The profile tree: a level for each attribute, and an edge for each predicate on it.
//!
//! A profile lies on exactly one path, and an event follows every edge that accepts it, the
//! don't-care edge included. Copying profiles so that one path is enough takes exponential space.
//! A change waits at a node until an event comes there, so unvisited parts are never built.

use cepbench_sdk::{Row, Value};

use crate::cover::Cover;
use crate::options::Search;
use crate::pool::{Pool, Predicate, ProfileId};
use crate::subranges::Subranges;

#[derive(Default)]
pub struct Tree {
    /// For each level, its attribute's place in the pool.
    order: Vec<usize>,
    /// The inverse of `order`.
    levels: Vec<usize>,
    root: Node,
}

/// A profile, and the clients that it gains or loses.
#[derive(Clone, Copy)]
struct Change {
    profile: ProfileId,
    clients: i32,
}

#[derive(Default)]
struct Node {
    pending: Vec<Change>,
    /// The profile that the path so far spells out.
    complete: Option<ProfileId>,
    branch: Option<Box<Branch>>,
}

#[derive(Default)]
struct Branch {
    /// By rising predicate.
    edges: Vec<Edge>,
    dont_care: Edge,
    subranges: Subranges,
    cover: Cover,
    /// The clients that may still come or go before the subranges are cut again.
    slack: i32,
}

#[derive(Default)]
struct Edge {
    predicate: u32,
    clients: i32,
    node: Node,
}

/// One event's way through the tree.
struct Walk<'a> {
    pool: &'a Pool,
    order: &'a [usize],
    levels: &'a [usize],
    search: Search,
    event: Row<'a>,
    matched: &'a mut Vec<ProfileId>,
    steps: u64,
}

impl Tree {
    pub fn new(pool: &Pool, order: Vec<usize>) -> Tree {
        let mut levels = vec![0; order.len()];
        for (level, &attribute) in order.iter().enumerate() {
            levels[attribute] = level;
        }
        let mut tree = Tree { order, levels, root: Node::default() };
        for (id, profile) in (0..).zip(&pool.profiles).filter(|(_, profile)| profile.clients > 0) {
            tree.add_clients(id, profile.clients);
        }
        tree
    }

    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn add_clients(&mut self, profile: ProfileId, clients: i32) {
        self.root.pending.push(Change { profile, clients });
    }

    /// Appends the profiles that the event matches, and gives the filter steps that it took.
    pub fn filter(
        &mut self,
        pool: &Pool,
        search: Search,
        event: Row<'_>,
        matched: &mut Vec<ProfileId>,
    ) -> u64 {
        let Tree { order, levels, root } = self;
        let mut walk = Walk { pool, order, levels, search, event, matched, steps: 0 };
        walk.visit(root, 0);
        walk.steps
    }
}

impl Walk<'_> {
    fn visit(&mut self, node: &mut Node, level: usize) {
        if !node.pending.is_empty() {
            self.settle(node, level);
        }
        self.matched.extend(node.complete);
        let Some(Branch { edges, dont_care, subranges, cover, .. }) = node.branch.as_deref_mut()
        else {
            return;
        };
        if !edges.is_empty() {
            let value = self.event.get(self.pool.attributes[self.order[level]].attribute);
            let subrange = subranges.find(&value, self.search, &mut self.steps);
            cover.for_each_edge(subrange, |edge| {
                if edges[edge].clients > 0 {
                    self.visit(&mut edges[edge].node, level + 1);
                }
            });
        }
        if dont_care.clients > 0 {
            self.steps += 1;
            self.visit(&mut dont_care.node, level + 1);
        }
    }

    /// Hands a node's pending changes on to its children.
    #[inline(never)]
    fn settle(&self, node: &mut Node, level: usize) {
        let mut tested = Vec::new();
        for change in std::mem::take(&mut node.pending) {
            let profile = &self.pool.profiles[change.profile as usize];
            let tests = profile.tests.iter();
            let levels = tests.map(|test| (self.levels[test.attribute as usize], test.predicate));
            match levels.filter(|&(at, _)| at >= level).min() {
                None => node.complete = (profile.clients > 0).then_some(change.profile),
                Some((at, predicate)) if at == level => tested.push((predicate, change)),
                Some(_) => node.branch.get_or_insert_default().dont_care.take(change),
            }
        }
        if !tested.is_empty() {
            let predicates = &self.pool.attributes[self.order[level]].predicates;
            node.branch.get_or_insert_default().take(tested, predicates, self.search);
        }
    }
}

impl Edge {
    fn take(&mut self, change: Change) {
        self.clients += change.clients;
        self.node.pending.push(change);
    }
}

impl Branch {
    fn take(&mut self, mut changes: Vec<(u32, Change)>, predicates: &[Predicate], search: Search) {
        changes.sort_unstable_by_key(|&(predicate, _)| predicate);
        let known = self.edges.len();
        for group in changes.chunk_by(|a, b| a.0 == b.0) {
            let predicate = group[0].0;
            let found = self.edges[..known].binary_search_by_key(&predicate, |edge| edge.predicate);
            let place = found.unwrap_or_else(|_| {
                self.edges.push(Edge { predicate, ..Edge::default() });
                self.edges.len() - 1
            });
            for &(_, change) in group {
                self.edges[place].take(change);
                self.slack -= change.clients.abs();
            }
        }
        if self.edges.len() > known || self.slack < 0 {
            self.edges.retain(|edge| edge.clients > 0);
            self.edges.sort_by_key(|edge| edge.predicate);
            self.cut(predicates, search);
        }
    }

    fn cut(&mut self, predicates: &[Predicate], search: Search) {
        let accepted = |edge: &Edge| &predicates[edge.predicate as usize].accepted;
        let mut starts = vec![Value::Null];
        starts.extend(self.edges.iter().flat_map(|edge| accepted(edge).cuts()).cloned());
        starts.sort();
        starts.dedup();

        let place_of = |cut: &Value<'_>| starts.partition_point(|start| start < cut);
        let mut spans = Vec::with_capacity(self.edges.len());
        let mut rises = vec![0; starts.len() + 1];
        for (place, edge) in (0..).zip(&self.edges) {
            for (low, high) in accepted(edge).ranges() {
                let span = place_of(low)..high.map_or(starts.len(), place_of);
                rises[span.start] += edge.clients;
                rises[span.end] -= edge.clients;
                spans.push((place, span));
            }
        }
        let profiles = rises[..starts.len()].iter().scan(0, |total: &mut i32, rise| {
            *total += rise;
            Some(*total as u32)
        });
        self.cover = Cover::new(starts.len(), &spans);
        self.subranges = Subranges::new(starts, profiles.collect(), search);
        self.slack = self.edges.iter().map(|edge| edge.clients).sum::<i32>() / 2;
    }
}
