use std::collections::VecDeque;

use cepbench_sdk::queries::{self, Operation, Query};
use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Scope, Stamp, Value, holds};

use super::hopping::first_start_ns;
use super::top::{Numbered, Ranked, best};
use crate::keyed::pop_expired;
use crate::operator::{Operator, Output};

/// With fewer events than this, it is not worth looking for those that can no longer be kept.
const FEW_EVENTS: usize = 256;

/// `ORDER BY .. LIMIT` over the events of a tumbling or hopping window.
pub struct Ranking {
    body: queries::Ranking,
    /// Of the oldest window that has an event.
    start_ns: i64,
    /// The events of that window, oldest first.
    events: VecDeque<Rc<Event>>,
    /// How many events there may be before the losers are dropped.
    prune_at: usize,
}

/// An event as `ORDER BY` reads it.
struct Candidate<'a> {
    event: &'a Event,
    start_ns: i64,
    end_ns: i64,
}

impl Scope for Candidate<'_> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::WindowStart => Value::Int(self.start_ns),
            Operation::WindowEnd => Value::Int(self.end_ns),
            _ => self.event.read(leaf),
        }
    }
}

impl Ranking {
    pub fn new(body: queries::Ranking) -> Ranking {
        Ranking { body, start_ns: 0, events: VecDeque::new(), prune_at: FEW_EVENTS }
    }

    fn rank(&self, query: &Query) -> (Vec<Candidate<'_>>, Vec<Ranked>) {
        let (start_ns, end_ns) = (self.start_ns, self.start_ns + self.body.span.length);
        let candidates: Vec<Candidate<'_>> =
            self.events.iter().map(|event| Candidate { event, start_ns, end_ns }).collect();
        let ranked = best(&query.nodes, &self.body.top, &candidates, |a, b| a.cmp(&b));
        (candidates, ranked)
    }

    /// Keeps only the best so far. Where windows do not overlap, a loser has no other chance.
    fn prune(&mut self, query: &Query) {
        let (_, mut ranked) = self.rank(query);
        ranked.sort_unstable_by_key(|kept| kept.place);
        self.events = ranked.iter().map(|kept| Rc::clone(&self.events[kept.place])).collect();
        self.prune_at = FEW_EVENTS.max(4 * self.events.len());
    }

    fn close(&self, query: &Query, output: &mut Output<'_>) {
        let (candidates, ranked) = self.rank(query);
        for Ranked { place, row_number } in ranked {
            let candidate = &candidates[place];
            let stamp = Stamp::closing(candidate.end_ns, candidate.event.stamp.target);
            output.push(query, stamp, &self.body.items, &Numbered { candidate, row_number });
        }
    }
}

impl Operator for Ranking {
    fn accept(&mut self, query: &Query, event: &Rc<Event>, _: &mut Output<'_>) {
        if !holds(&query.nodes, self.body.filter, &**event) {
            return;
        }
        let span = self.body.span;
        if self.events.is_empty() {
            self.start_ns = first_start_ns(span, event.time_ns());
        }
        if event.time_ns() < self.start_ns {
            // It falls in the gap between two windows.
            return;
        }
        self.events.push_back(Rc::clone(event));
        if span.every >= span.length && self.events.len() >= self.prune_at {
            self.prune(query);
        }
    }

    fn advance(&mut self, query: &Query, now_ns: i64, output: &mut Output<'_>) {
        while !self.events.is_empty() && self.start_ns + self.body.span.length <= now_ns {
            self.close(query, output);
            self.start_ns += self.body.span.every;
            while pop_expired(&mut self.events, |old| old.time_ns() < self.start_ns).is_some() {}
            self.prune_at = FEW_EVENTS;
        }
    }

    fn snapshot(&self, state: &mut Writer) {
        state.put(&(&self.start_ns, &self.events, &self.prune_at));
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        (self.start_ns, self.events, self.prune_at) = state.take()?;
        Ok(())
    }
}
