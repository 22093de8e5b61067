//! The operators that have state. Windows, joins and sequences whose plans are equal share one.

use std::collections::BTreeMap;

use cepbench_sdk::queries::{self, Branch, Query};

use crate::archive::Archive;
use crate::feeds::{Feeds, Inputs};
use crate::join::{self, Join};
use crate::ordered_branch::OrderedBranch;
use crate::pattern::Matcher;
use crate::ranking::Ranking;
use crate::row_pattern::RowMatcher;
use crate::sequence::{self, Counters, Trie};
use crate::sink::Sink;
use crate::window::{self, Window};

#[derive(Default)]
pub struct Operators {
    windows: BTreeMap<window::Plan, Window>,
    joins: BTreeMap<join::Plan, Join>,
    tries: BTreeMap<sequence::Root, Trie>,
    counters: Counters,
    /// Each with its query.
    unshared: Vec<(u32, Unshared)>,
    /// Of the queries that will be removed.
    plans: BTreeMap<u32, Plan>,
}

enum Plan {
    Window(window::Plan),
    Join(join::Plan),
    Sequence(sequence::Root),
}

enum Unshared {
    Pattern(Box<Matcher>),
    RowPattern(Box<RowMatcher>),
    Ranking(Box<Ranking>),
    Branch(Box<OrderedBranch>),
}

impl Operators {
    pub fn add_window(&mut self, feeds: &mut Feeds, query: &Query, body: &queries::Window) {
        let plan = window::Plan::new(feeds, query, body);
        let window = self.windows.entry(plan.clone()).or_insert_with(|| Window::new(feeds, &plan));
        window.add(feeds, query, body);
        self.remember(query, Plan::Window(plan));
    }

    pub fn add_join(&mut self, feeds: &mut Feeds, query: &Query, body: &queries::Join) {
        let (plan, rest) = join::Plan::new(feeds, query, body);
        let join = self.joins.entry(plan.clone()).or_insert_with(|| Join::new(feeds, &plan));
        join.add(feeds, query, &rest, &body.items);
        self.remember(query, Plan::Join(plan));
    }

    pub fn add_pattern(&mut self, feeds: &mut Feeds, query: &Query, body: &queries::Pattern) {
        if !sequence::is_plain(query, body) {
            let matcher = Box::new(Matcher::new(feeds, query, body));
            return self.unshared.push((query.id, Unshared::Pattern(matcher)));
        }
        let (root, steps) = sequence::plan(feeds, query, body);
        self.counters.add(&root);
        let trie = self.tries.entry(root.clone()).or_insert_with(|| Trie::new(&root));
        trie.add(feeds, query, body, steps);
        self.remember(query, Plan::Sequence(root));
    }

    pub fn add_row_pattern(
        &mut self,
        feeds: &mut Feeds,
        query: &Query,
        body: &queries::RowPattern,
    ) {
        let matcher = Box::new(RowMatcher::new(feeds, query, body));
        self.unshared.push((query.id, Unshared::RowPattern(matcher)));
    }

    pub fn add_ranking(&mut self, feeds: &mut Feeds, query: &Query, body: &queries::Ranking) {
        let ranking = Box::new(Ranking::new(feeds, query, body));
        self.unshared.push((query.id, Unshared::Ranking(ranking)));
    }

    pub fn add_ordered_branch(&mut self, feeds: &mut Feeds, query: &Query, branch: &Branch) {
        let branch = Box::new(OrderedBranch::new(feeds, query, branch));
        self.unshared.push((query.id, Unshared::Branch(branch)));
    }

    fn remember(&mut self, query: &Query, plan: Plan) {
        if query.stop.is_some() {
            self.plans.insert(query.id, plan);
        }
    }

    pub fn remove(&mut self, query: u32) {
        fn leave<K: Ord, V>(
            shared: &mut BTreeMap<K, V>,
            plan: &K,
            is_last: impl Fn(&mut V) -> bool,
        ) {
            if shared.get_mut(plan).is_some_and(is_last) {
                shared.remove(plan);
            }
        }
        match self.plans.remove(&query) {
            Some(Plan::Window(plan)) => leave(&mut self.windows, &plan, |it| it.remove(query)),
            Some(Plan::Join(plan)) => leave(&mut self.joins, &plan, |it| it.remove(query)),
            Some(Plan::Sequence(root)) => leave(&mut self.tries, &root, |it| it.remove(query)),
            None => self.unshared.retain(|(id, _)| *id != query),
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        self.windows.values_mut().for_each(|window| window.archive(archive));
        self.joins.values_mut().for_each(|join| join.archive(archive));
        self.counters.archive(archive);
        self.tries.values_mut().for_each(|trie| trie.archive(archive));
        for (_, operator) in &mut self.unshared {
            match operator {
                Unshared::Pattern(matcher) => matcher.archive(archive),
                Unshared::RowPattern(matcher) => matcher.archive(archive),
                Unshared::Ranking(ranking) => ranking.archive(archive),
                Unshared::Branch(branch) => branch.archive(archive),
            }
        }
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        self.windows.values_mut().for_each(|window| window.run(inputs, sink));
        self.joins.values_mut().for_each(|join| join.run(inputs, sink));
        self.counters.run(inputs);
        self.tries.values_mut().for_each(|trie| trie.run(inputs, &self.counters, sink));
        for (_, operator) in &mut self.unshared {
            match operator {
                Unshared::Pattern(matcher) => matcher.run(inputs, sink),
                Unshared::RowPattern(matcher) => matcher.run(inputs, sink),
                Unshared::Ranking(ranking) => ranking.run(inputs, sink),
                Unshared::Branch(branch) => branch.run(inputs, sink),
            }
        }
    }
}
