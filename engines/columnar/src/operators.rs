//! The operators that have state. Queries whose plans are equal share one.

use std::collections::BTreeMap;

use cepbench_sdk::queries::{self, Query, StreamSchema};

use crate::feeds::{Feeds, Inputs};
use crate::join::{self, Join};
use crate::pattern::{self, Counters, Trie};
use crate::sink::Sink;
use crate::window::{self, Window};

#[derive(Default)]
pub struct Operators {
    windows: BTreeMap<window::Plan, Window>,
    joins: BTreeMap<join::Plan, Join>,
    tries: BTreeMap<pattern::Root, Trie>,
    counters: Counters,
    /// Of the queries that will be removed.
    plans: BTreeMap<u32, Plan>,
}

enum Plan {
    Window(window::Plan),
    Join(join::Plan),
    Pattern(pattern::Root),
}

/// Each `add_` gives none, and changes nothing, if the query is not of a form that it takes.
impl Operators {
    pub fn add_window(
        &mut self,
        feeds: &mut Feeds,
        query: &Query,
        body: &queries::Window,
    ) -> Option<()> {
        let plan = window::Plan::new(feeds, query, body)?;
        let window = self.windows.entry(plan.clone()).or_insert_with(|| Window::new(feeds, &plan));
        window.add(feeds, query, body);
        self.remember(query, Plan::Window(plan));
        Some(())
    }

    pub fn add_join(
        &mut self,
        feeds: &mut Feeds,
        query: &Query,
        body: &queries::Join,
    ) -> Option<()> {
        let (plan, rest) = join::Plan::new(feeds, query, body)?;
        let join = self.joins.entry(plan.clone()).or_insert_with(|| Join::new(feeds, &plan));
        join.add(feeds, query, &rest, &body.items);
        self.remember(query, Plan::Join(plan));
        Some(())
    }

    pub fn add_pattern(
        &mut self,
        feeds: &mut Feeds,
        schemas: &[StreamSchema],
        query: &Query,
        body: &queries::Pattern,
    ) -> Option<()> {
        let (root, steps) = pattern::plan(feeds, schemas, query, body)?;
        self.counters.add(&root);
        let trie = self.tries.entry(root.clone()).or_insert_with(|| Trie::new(&root));
        trie.add(feeds, query, body, steps);
        self.remember(query, Plan::Pattern(root));
        Some(())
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
            Some(Plan::Pattern(root)) => leave(&mut self.tries, &root, |it| it.remove(query)),
            None => {}
        }
    }

    pub fn run(&mut self, inputs: &Inputs<'_>, sink: &mut Sink<'_>) {
        self.windows.values_mut().for_each(|window| window.run(inputs, sink));
        self.joins.values_mut().for_each(|join| join.run(inputs, sink));
        self.counters.run(inputs);
        self.tries.values_mut().for_each(|trie| trie.run(inputs, &self.counters, sink));
    }
}
