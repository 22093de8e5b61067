//! The windows that overlap, so that old events leave as new ones come.

use std::rc::Rc;

use super::hops::Hops;
use super::panes::Panes;
use super::plan::{Closing, Plan, Table, key_bytes};
use crate::oracle::deadlines::{Deadlines, last_instant_ns};
use crate::oracle::occurrence::Occurrence;
use crate::oracle::operator::{Operator, Output, Step};
use crate::query::Extent;

/// A pane's stamp is the last window that holds it. The next window to close holds every pane, since
/// no later event has been seen.
pub struct Hopping {
    plan: Plan,
    hops: Hops,
    next_window: Option<i64>,
    keys: Table<Panes>,
}

impl Hopping {
    pub fn new(plan: Plan, hops: Hops) -> Hopping {
        Hopping { plan, hops, next_window: None, keys: Table::default() }
    }
}

impl Operator for Hopping {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some((first, last)) = self.hops.holding(event.time_ns) else { return Ok(()) };
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        self.next_window = Some(first);
        let (aggregates, owner_bytes) = (&self.plan.aggregates, key_bytes(&key));
        let panes = self.keys.entry(key).or_insert_with(|| Panes::new(aggregates, out.account));
        panes.add(aggregates, event, last, owner_bytes, out)
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.next_window.map(|window| self.hops.last_ns(window))
    }

    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        let hops = self.hops;
        let Some(window) = self.next_window.take_if(|window| hops.last_ns(*window) == last_ns)
        else {
            return Ok(());
        };
        let closing = Closing::Clock { start_ns: hops.start_ns(window), last_ns };
        self.plan.report_all(&mut self.keys, closing, out, |panes| {
            panes.drop_through(&self.plan.aggregates, window);
            !panes.is_empty()
        })?;
        if !self.keys.is_empty() {
            self.next_window = Some(window + 1);
        }
        Ok(())
    }
}

/// A pane's stamp is its events' time or, in a window of so many events, its one event's number.
pub struct Sliding {
    plan: Plan,
    extent: Extent,
    keys: Table<Panes>,
    /// When a key's window has emptied, and can be forgotten.
    deadlines: Deadlines,
}

impl Sliding {
    pub fn new(plan: Plan, extent: Extent) -> Sliding {
        Sliding { plan, extent, keys: Table::default(), deadlines: Deadlines::default() }
    }
}

impl Operator for Sliding {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        let aggregates = &self.plan.aggregates;
        let panes =
            self.keys.entry(key.clone()).or_insert_with(|| Panes::new(aggregates, out.account));
        let (stamp, length) = match self.extent {
            Extent::DurationNs(length_ns) => {
                let last_ns = |time_ns| last_instant_ns(time_ns, length_ns);
                let before_ns = panes.last_stamp().map(last_ns);
                self.deadlines.change(&key, before_ns, Some(last_ns(event.time_ns)));
                (event.time_ns, length_ns)
            }
            Extent::Events(size) => (panes.last_stamp().map_or(0, |last| last + 1), size as i64),
        };
        if let Some(too_old) = stamp.checked_sub(length) {
            panes.drop_through(aggregates, too_old);
        }
        // The deadlines may hold the key too.
        panes.add(aggregates, event, stamp, 2 * key_bytes(&key), out)?;
        self.plan.report(&key, panes, Closing::Event(event), out)
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.deadlines.next_ns()
    }

    fn close(&mut self, last_ns: i64, _: &mut Output) -> Step {
        while let Some(key) = self.deadlines.take_due(last_ns) {
            self.keys.swap_remove(&key[..]);
        }
        Ok(())
    }
}
