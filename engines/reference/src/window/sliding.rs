use std::collections::VecDeque;

use cepbench_sdk::queries::{Query, Window};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Retention};

use super::group::{Ending, Group, Summary, admit, evict};
use crate::keyed::{Key, Keyed, pop_expired};
use crate::operator::{Operator, Output};

/// `SLIDING d`.
pub struct Sliding {
    window: Window,
    length_ns: i64,
    groups: Keyed<Group>,
    /// When each event leaves its group, soonest first.
    departures: VecDeque<(i64, Key)>,
}

impl Sliding {
    pub fn new(window: Window, length_ns: i64) -> Sliding {
        Sliding { window, length_ns, groups: Keyed::default(), departures: VecDeque::new() }
    }
}

impl Operator for Sliding {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let Some(key) = admit(query, &self.window, event) else { return };
        let new = || Group::new(query, Retention::Sliding, event);
        let (key, group) = self.groups.get_or_insert(&key, new);
        group.add(query, event);
        self.departures.push_back((event.time_ns() + self.length_ns, Rc::clone(key)));
        Summary { key, group, ending: Ending::Event(event) }.report(query, &self.window, output);
    }

    fn advance(&mut self, query: &Query, now_ns: i64, _: &mut Output<'_>) {
        while let Some((_, key)) = pop_expired(&mut self.departures, |due| due.0 <= now_ns) {
            evict(&mut self.groups, query, &key);
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&(&self.groups, &self.departures));
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        (self.groups, self.departures) = state.take()?;
        Ok(())
    }
}
