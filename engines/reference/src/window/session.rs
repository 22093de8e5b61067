use std::collections::VecDeque;

use cepbench_sdk::queries::{Query, Window};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Retention};
use serde::{Deserialize, Serialize};

use super::group::{Ending, Group, Summary, admit};
use crate::keyed::{Key, Keyed, pop_expired};
use crate::operator::{Operator, Output};

/// `SESSION d`.
pub struct Sessions {
    window: Window,
    gap_ns: i64,
    open: Keyed<Session>,
    /// When each event's session ends if no other event extends it, soonest first.
    deadlines: VecDeque<(i64, Key)>,
}

#[derive(Serialize, Deserialize)]
struct Session {
    group: Group,
    start_ns: i64,
    end_ns: i64,
}

impl Sessions {
    pub fn new(window: Window, gap_ns: i64) -> Sessions {
        Sessions { window, gap_ns, open: Keyed::default(), deadlines: VecDeque::new() }
    }
}

impl Operator for Sessions {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, _: &mut Output<'_>) {
        let Some(key) = admit(query, &self.window, event) else { return };
        let end_ns = event.time_ns() + self.gap_ns;
        let new = || Session {
            group: Group::new(query, Retention::Growing, event),
            start_ns: event.time_ns(),
            end_ns,
        };
        let (key, session) = self.open.get_or_insert(&key, new);
        session.group.add(query, event);
        session.end_ns = end_ns;
        self.deadlines.push_back((end_ns, Rc::clone(key)));
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        while let Some((end_ns, key)) = pop_expired(&mut self.deadlines, |due| due.0 <= now_ns) {
            if let Some(Session { group, start_ns, .. }) =
                self.open.get(&key).filter(|session| session.end_ns == end_ns)
            {
                let ending = Ending::Clock(*start_ns..end_ns);
                Summary { key: &key, group, ending }.report(query, &self.window, output);
                self.open.remove(&key);
            }
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&(&self.open, &self.deadlines));
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        (self.open, self.deadlines) = state.take()?;
        Ok(())
    }
}
