use cepbench_sdk::queries::{Query, Window};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Retention};

use super::group::{Ending, Group, Summary, admit};
use crate::keyed::Keyed;
use crate::operator::{Operator, Output};

/// `RUNNING`. Its groups only grow, so they keep aggregates and no events.
pub struct Running {
    window: Window,
    groups: Keyed<Group>,
}

impl Running {
    pub fn new(window: Window) -> Running {
        Running { window, groups: Keyed::default() }
    }
}

impl Operator for Running {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let Some(key) = admit(query, &self.window, event) else { return };
        let new = || Group::new(query, Retention::Growing, event);
        let (key, group) = self.groups.get_or_insert(&key, new);
        group.add(query, event);
        Summary { key, group, ending: Ending::Event(event) }.report(query, &self.window, output);
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&self.groups);
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        self.groups = state.take()?;
        Ok(())
    }
}
