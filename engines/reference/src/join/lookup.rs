use cepbench_sdk::queries::{Join, Node, Query};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{BoundEvents, Event, holds};

use super::pairs::{Conditions, LEFT, RIGHT};
use crate::expression::{all_hold, conjuncts};
use crate::keyed::Keyed;
use crate::operator::{Operator, Output};

/// `LOOKUP` and `LEFT LOOKUP`.
pub struct Lookup {
    body: Join,
    /// Of `ON`. `WHERE` has no say in which right event is the latest that fits.
    conditions: Conditions,
    /// Each key's right events, oldest first.
    table: Keyed<Vec<Rc<Event>>>,
}

impl Lookup {
    pub fn new(query: &Query, body: Join) -> Lookup {
        let conditions = Conditions::new(&query.nodes, conjuncts(&query.nodes, body.on));
        Lookup { body, conditions, table: Keyed::default() }
    }

    /// The latest right event that satisfies `ON` with a left one.
    fn find(&self, nodes: &[Node], left: &Event) -> Option<&Event> {
        let rows = self.table.get(&self.conditions.key(nodes, LEFT, left)?)?;
        rows.iter().rev().map(Rc::as_ref).find(|&right| {
            all_hold(nodes, &self.conditions.shared, &BoundEvents::new(&[Some(left), Some(right)]))
        })
    }
}

impl Operator for Lookup {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let nodes = &query.nodes;
        if event.source == self.body.left {
            let slots = [Some(&**event), self.find(nodes, event)];
            let pair = BoundEvents::new(&slots);
            let gives_result = slots[RIGHT].is_some() || self.body.outer.is_some();
            if gives_result && holds(nodes, self.body.filter, &pair) {
                output.push(query, event.stamp, &self.body.items, &pair);
            }
        }
        if event.source == self.body.right
            && let Some(key) = self.conditions.key(nodes, RIGHT, event)
        {
            let (_, rows) = self.table.get_or_insert(&key, Vec::new);
            // Where the key alone decides, a newer row hides the older ones for good.
            if self.conditions.shared.is_empty() {
                rows.clear();
            }
            rows.push(Rc::clone(event));
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&self.table);
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        self.table = state.take()?;
        Ok(())
    }
}
