use std::rc::Rc;

use cepbench_sdk::holds;
use cepbench_sdk::queries::{Branch, Query};

use crate::Event;
use crate::operator::{Operator, Output};

/// `SELECT`, with the branches of its `UNION ALL`.
pub struct Select(pub Vec<Branch>);

impl Operator for Select {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        for branch in &self.0 {
            if event.origin == branch.source.into() && holds(&query.nodes, branch.filter, &**event)
            {
                output.push(query, event.stamp, &branch.items, &**event);
            }
        }
    }
}
