use std::collections::VecDeque;

use cepbench_sdk::queries::{Branch, Query, Throttle};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, holds};
use serde::{Deserialize, Serialize};

use crate::keyed::{Key, Keyed, key_of, pop_expired};
use crate::operator::{Operator, Output};

/// `SELECT`, with the branches of its `UNION ALL`.
pub struct Select(Vec<(Branch, Suppressed)>);

/// The keys for which a branch's `THROTTLE` gives no result at present.
#[derive(Default, Serialize, Deserialize)]
struct Suppressed {
    keys: Keyed<()>,
    /// When each key is free again, soonest first.
    releases: VecDeque<(i64, Key)>,
}

impl Select {
    pub fn new(branches: &[Branch]) -> Select {
        Select(branches.iter().map(|branch| (branch.clone(), Suppressed::default())).collect())
    }
}

impl Suppressed {
    /// Whether an event gives its result. If so, its key is suppressed from then on.
    #[inline(never)]
    fn admit(&mut self, query: &Query, throttle: &Throttle, event: &Event) -> bool {
        while let Some((_, key)) = pop_expired(&mut self.releases, |due| due.0 <= event.time_ns()) {
            self.keys.remove(&key);
        }
        let key = key_of(&query.nodes, &throttle.by, event);
        if self.keys.get(&key).is_some() {
            return false;
        }
        let (kept_key, ()) = self.keys.get_or_insert(&key, || ());
        self.releases.push_back((event.time_ns() + throttle.duration, Rc::clone(kept_key)));
        true
    }
}

impl Operator for Select {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let event: &Event = event;
        for (branch, suppressed) in &mut self.0 {
            if event.source == branch.source
                && holds(&query.nodes, branch.filter, event)
                && branch.throttle.as_ref().is_none_or(|it| suppressed.admit(query, it, event))
            {
                output.push(query, event.stamp, &branch.items, event);
            }
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        for (_, suppressed) in &self.0 {
            state.put(suppressed);
        }
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        for (_, suppressed) in &mut self.0 {
            *suppressed = state.take()?;
        }
        Ok(())
    }
}
