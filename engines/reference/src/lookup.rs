use std::rc::Rc;

use cepbench_sdk::holds;
use cepbench_sdk::queries::{Join, Query};

use crate::Event;
use crate::expression::{all_hold, conjuncts};
use crate::keyed::Keyed;
use crate::operator::{Operator, Output};
use crate::pairs::{Conditions, LEFT, Pair, RIGHT};

/// `LOOKUP`.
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
}

impl Operator for Lookup {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let nodes = &query.nodes;
        if event.origin == self.body.left.into()
            && let Some(key) = self.conditions.key(nodes, LEFT, event)
            && let Some(rows) = self.table.get(&key)
            && let Some(pair) = (rows.iter().rev().map(|row| Pair([event, row])))
                .find(|pair| all_hold(nodes, &self.conditions.shared, pair))
            && holds(nodes, self.body.filter, &pair)
        {
            output.push(query, event.stamp, &self.body.items, &pair);
        }
        if event.origin == self.body.right.into()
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
}
