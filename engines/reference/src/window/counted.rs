use cepbench_sdk::queries::{Query, Span, Window};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Retention};

use super::group::{Ending, Group, Summary, admit};
use crate::keyed::Keyed;
use crate::operator::{Operator, Output};

/// `SLIDING n EVENTS` and `TUMBLING n EVENTS`.
pub struct Counted {
    window: Window,
    size: u64,
    retention: Retention,
    groups: Keyed<Group>,
}

impl Counted {
    pub fn new(window: Window, size: u64) -> Counted {
        let retention = if matches!(window.span, Span::Sliding(_)) {
            Retention::Sliding
        } else {
            Retention::Growing
        };
        Counted { window, size, retention, groups: Keyed::default() }
    }
}

impl Operator for Counted {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, output: &mut Output<'_>) {
        let Some(key) = admit(query, &self.window, event) else { return };
        let (_, group) =
            self.groups.get_or_insert(&key, || Group::new(query, self.retention, event));
        group.add(query, event);
        let is_full = group.size == self.size;
        if is_full || self.retention == Retention::Sliding {
            let summary = Summary { key: &key, group, ending: Ending::Event(event) };
            summary.report(query, &self.window, output);
        }
        if is_full && self.retention == Retention::Sliding && self.size > 1 {
            group.remove_oldest(query);
        } else if is_full {
            self.groups.remove(&key);
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&self.groups);
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        self.groups = state.take()?;
        Ok(())
    }
}
