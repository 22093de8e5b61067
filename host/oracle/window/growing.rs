//! The windows that only grow until they are complete.

use std::rc::Rc;

use super::group::Group;
use super::hops::Hops;
use super::plan::{Closing, Plan, Table, key_bytes};
use crate::oracle::deadlines::{Deadlines, last_instant_ns};
use crate::oracle::occurrence::Occurrence;
use crate::oracle::operator::{Operator, Output, Step};

/// `TUMBLING duration`, and a `HOPPING` whose windows do not overlap.
pub struct Tumbling {
    plan: Plan,
    hops: Hops,
    /// The number of the window that has events.
    open_window: Option<i64>,
    groups: Table<Group>,
}

impl Tumbling {
    pub fn new(plan: Plan, hops: Hops) -> Tumbling {
        Tumbling { plan, hops, open_window: None, groups: Table::default() }
    }
}

impl Operator for Tumbling {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some((window, _)) = self.hops.holding(event.time_ns) else { return Ok(()) };
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        self.open_window = Some(window);
        let (aggregates, owner_bytes) = (&self.plan.aggregates, key_bytes(&key));
        let group = self.groups.entry(key).or_insert_with(|| Group::new(aggregates, event, out));
        group.add(aggregates, event, owner_bytes, out)
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.open_window.map(|window| self.hops.last_ns(window))
    }

    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        let hops = self.hops;
        let Some(window) = self.open_window.take_if(|window| hops.last_ns(*window) == last_ns)
        else {
            return Ok(());
        };
        let closing = Closing::Clock { start_ns: hops.start_ns(window), last_ns };
        self.plan.report_all(&mut self.groups, closing, out, |_| false)
    }
}

/// `TUMBLING n EVENTS`, and `RUNNING`.
pub struct Counted {
    plan: Plan,
    /// None for a running window, which reports after each event and never ends.
    size: Option<u64>,
    /// Each with its number of events.
    groups: Table<(u64, Group)>,
}

impl Counted {
    pub fn new(plan: Plan, size: Option<u64>) -> Counted {
        Counted { plan, size, groups: Table::default() }
    }
}

impl Operator for Counted {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        let aggregates = &self.plan.aggregates;
        let (count, group) = self
            .groups
            .entry(key.clone())
            .or_insert_with(|| (0, Group::new(aggregates, event, out)));
        *count += 1;
        group.add(aggregates, event, key_bytes(&key), out)?;
        let is_full = self.size == Some(*count);
        if is_full || self.size.is_none() {
            self.plan.report(&key, group, Closing::Event(event), out)?;
        }
        if is_full {
            self.groups.swap_remove(&key);
        }
        Ok(())
    }
}

pub struct Session {
    plan: Plan,
    gap_ns: i64,
    sessions: Table<OpenSession>,
    deadlines: Deadlines,
}

struct OpenSession {
    start_ns: i64,
    /// Unless another event prolongs it.
    last_ns: Option<i64>,
    group: Group,
}

impl Session {
    pub fn new(plan: Plan, gap_ns: i64) -> Session {
        Session { plan, gap_ns, sessions: Table::default(), deadlines: Deadlines::default() }
    }
}

impl Operator for Session {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        let aggregates = &self.plan.aggregates;
        let session = self.sessions.entry(key.clone()).or_insert_with(|| OpenSession {
            start_ns: event.time_ns,
            last_ns: None,
            group: Group::new(aggregates, event, out),
        });
        let before_ns = session.last_ns.replace(last_instant_ns(event.time_ns, self.gap_ns));
        self.deadlines.change(&key, before_ns, session.last_ns);
        // The deadlines hold the key too.
        session.group.add(aggregates, event, 2 * key_bytes(&key), out)
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.deadlines.next_ns()
    }

    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        while let Some(key) = self.deadlines.take_due(last_ns) {
            let mut session =
                self.sessions.swap_remove(&key[..]).expect("a deadline has its session");
            let closing = Closing::Clock { start_ns: session.start_ns, last_ns };
            self.plan.report(&key, &mut session.group, closing, out)?;
        }
        Ok(())
    }
}
