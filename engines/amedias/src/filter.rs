//! The primitive filter of one stream: its profiles, their tree, and the choice of its order.

use cepbench_sdk::Row;

use crate::condition::Predicates;
use crate::options::{Options, Search};
use crate::planner::Planner;
use crate::pool::{Pool, ProfileId};
use crate::tree::Tree;

/// Bounds the depth of the tree, which is walked by recursion.
const MOST_ATTRIBUTES: usize = 500;

/// A client's hold on a primitive profile.
#[derive(Clone, Copy)]
pub struct Subscription {
    pub stream: usize,
    pub profile: ProfileId,
}

pub struct Filter {
    pool: Pool,
    tree: Tree,
    planner: Planner,
    search: Search,
    pub steps: u64,
    pub reorderings: u64,
}

impl Filter {
    pub fn new(options: Options) -> Filter {
        Filter {
            pool: Pool::default(),
            tree: Tree::default(),
            planner: Planner::new(options.order),
            search: options.search,
            steps: 0,
            reorderings: 0,
        }
    }

    /// # Errors
    /// If the tree would get too many levels.
    pub fn subscribe(&mut self, predicates: Predicates) -> Result<ProfileId, String> {
        let profile = self.pool.intern(predicates);
        if self.pool.attributes.len() > MOST_ATTRIBUTES {
            return Err(format!("profiles may test at most {MOST_ATTRIBUTES} fields of a stream"));
        }
        if self.pool.attributes.len() > self.tree.order().len() {
            self.tree = Tree::new(&self.pool, self.pool.natural_order());
            self.planner.restart(&self.pool);
        }
        self.add_clients(profile, 1);
        Ok(profile)
    }

    pub fn unsubscribe(&mut self, profile: ProfileId) {
        self.add_clients(profile, -1);
    }

    fn add_clients(&mut self, profile: ProfileId, count: i32) {
        self.pool.add_clients(profile, count);
        self.tree.add_clients(profile, count);
        self.planner.note_change(&self.pool);
    }

    /// Replaces `matched` with the profiles that the event matches.
    pub fn run(&mut self, event: Row<'_>, matched: &mut Vec<ProfileId>) {
        if let Some(order) = self.planner.observe(&self.pool, event, self.tree.order()) {
            self.tree = Tree::new(&self.pool, order);
            self.reorderings += 1;
        }
        matched.clear();
        self.steps += self.tree.filter(&self.pool, self.search, event, matched);
    }
}
