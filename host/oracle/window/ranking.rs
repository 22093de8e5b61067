//! The top events of each span of time.

use std::collections::VecDeque;
use std::rc::Rc;

use super::hops::Hops;
use super::plan::Closing;
use super::top::{Candidate, winners};
use crate::oracle::evaluate::{Leaf, Scope};
use crate::oracle::memory::{Account, Charge};
use crate::oracle::occurrence::{Causes, Occurrence};
use crate::oracle::operator::{Operator, Output, Step};
use crate::query::{Expr, Operation, Ranking};

/// Fewer events than this are not worth thinning out.
const FEW_EVENTS: usize = 64;

pub struct Ranker {
    plan: Ranking,
    hops: Hops,
    next_window: Option<i64>,
    /// The events that the next window holds, from the earliest, each with the last window that does.
    events: VecDeque<(i64, Rc<Occurrence>)>,
    /// How many events there are when they are next thinned out. None if the order differs from one
    /// window to the next, so that no event is ever beaten for good.
    thin_at: Option<usize>,
    charge: Charge,
}

/// An event in one window, as `SELECT` and `ORDER BY` read it.
struct Entrant<'a> {
    event: &'a Occurrence,
    closing: Closing<'a>,
    row_number: i64,
}

impl Scope for Entrant<'_> {
    fn read(&self, leaf: &Operation) -> Leaf<'_> {
        match leaf {
            Operation::Current(attribute) => Leaf::Event(Some(self.event), *attribute),
            Operation::RowNumber => Leaf::int(self.row_number),
            _ => self.closing.read(leaf),
        }
    }
}

impl Ranker {
    pub fn new(plan: &Ranking, account: &Account) -> Ranker {
        let is_bound =
            |part: &Expr| matches!(part.operation, Operation::WindowStart | Operation::WindowEnd);
        let order_varies = plan.length_ns > plan.every_ns
            && plan.top.expressions().flat_map(Expr::parts).any(is_bound);
        Ranker {
            plan: plan.clone(),
            hops: Hops { length_ns: plan.length_ns, every_ns: plan.every_ns },
            next_window: None,
            events: VecDeque::new(),
            thin_at: (!order_varies).then_some(FEW_EVENTS),
            charge: account.open_charge(),
        }
    }

    fn closing(&self, window: i64) -> Closing<'static> {
        Closing::Clock { start_ns: self.hops.start_ns(window), last_ns: self.hops.last_ns(window) }
    }

    /// The winners among the events at these places, with their row numbers.
    fn winners(&self, places: std::ops::Range<usize>, window: i64) -> Vec<(usize, i64)> {
        let (top, closing) = (&self.plan.top, self.closing(window));
        let candidate = |place: usize| {
            let entrant = Entrant { event: &self.events[place].1, closing, row_number: 0 };
            Candidate::new(place, top, &entrant)
        };
        winners(top, places.map(candidate).collect())
    }

    /// Drops each event that loses among those which leave with it, since it loses in every window.
    fn thin_out(&mut self) {
        let (mut kept, mut start) = (Vec::new(), 0);
        while let Some(&(last_window, _)) = self.events.get(start) {
            let end = self.events.partition_point(|(window, _)| *window <= last_window);
            kept.extend(self.winners(start..end, last_window).into_iter().map(|(place, _)| place));
            start = end;
        }
        kept.sort_unstable();
        self.events = kept.into_iter().map(|place| self.events[place].clone()).collect();
        self.thin_at = Some(FEW_EVENTS.max(2 * self.events.len()));
    }
}

impl Operator for Ranker {
    fn see(&mut self, event: &Rc<Occurrence>, _: &mut Output) -> Step {
        let Some((first, last)) = self.hops.holding(event.time_ns) else { return Ok(()) };
        if !event.passes(&self.plan.filter) {
            return Ok(());
        }
        self.next_window = Some(first);
        self.events.push_back((last, event.clone()));
        if self.thin_at.is_some_and(|count| self.events.len() >= count) {
            self.thin_out();
        }
        self.charge.set(self.events.len() * size_of::<(i64, Rc<Occurrence>, Candidate)>())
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
        let closing = self.closing(window);
        for (place, row_number) in self.winners(0..self.events.len(), window) {
            let (_, event) = &self.events[place];
            let row = Entrant { event, closing, row_number }.row(&self.plan.items);
            let causes = |account: &Account| Causes::of([event.clone()], account);
            out.result(closing.completion(), event.target, row, causes)?;
        }
        while self.events.pop_front_if(|(last_window, _)| *last_window <= window).is_some() {}
        if !self.events.is_empty() {
            self.next_window = Some(window + 1);
        }
        Ok(())
    }
}
