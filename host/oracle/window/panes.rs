//! The aggregates of one key's window that moves: it grows at the back and shrinks at the front.
//!
//! The window is a queue of panes, each a run of events that leave it together. Most aggregates
//! cannot forget a value, so the queue has two parts. Each *folded* pane, at the front, holds the
//! aggregate of itself and the later folded ones. The other panes are summed up in `recent`. When no
//! folded pane is left to drop, all are folded, which happens to each pane once.
//!
//! A tally is costly to merge, but can forget. So it is never folded, and `recent` tallies all panes.

use std::collections::VecDeque;
use std::rc::Rc;

use super::group::{Contents, Group, accumulator_bytes};
use crate::oracle::accumulator::Accumulator;
use crate::oracle::memory::{Account, Charge, Exhausted};
use crate::oracle::occurrence::{Causes, Occurrence};
use crate::oracle::operator::{Output, Step};
use crate::oracle::rounding::Estimate;
use crate::query::Aggregate;

pub struct Panes {
    /// Each with a stamp, which never falls.
    panes: VecDeque<(i64, Group)>,
    folded_count: usize,
    recent: Box<[Accumulator]>,
    charge: Charge,
}

impl Panes {
    pub fn new(aggregates: &[Aggregate], account: &Account) -> Panes {
        Panes {
            panes: VecDeque::with_capacity(1),
            folded_count: 0,
            recent: aggregates.iter().map(Accumulator::new).collect(),
            charge: account.open_charge(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.panes.is_empty()
    }

    pub fn last_stamp(&self) -> Option<i64> {
        self.panes.back().map(|(stamp, _)| *stamp)
    }

    /// Takes the next event. `owner_bytes` is what its key and its place in a table take.
    pub fn add(
        &mut self,
        aggregates: &[Aggregate],
        event: &Rc<Occurrence>,
        stamp: i64,
        owner_bytes: usize,
        out: &Output,
    ) -> Step {
        if self.last_stamp() != Some(stamp) || self.folded_count == self.panes.len() {
            self.panes.push_back((stamp, Group::new(aggregates, event, out)));
        }
        let (_, pane) = self.panes.back_mut().expect("it has just been given a pane");
        // The queue may be half empty.
        pane.add(aggregates, event, size_of::<(i64, Group)>(), out)?;
        for (aggregate, accumulator) in aggregates.iter().zip(&mut self.recent) {
            accumulator.add(aggregate, event);
        }
        self.charge.set(owner_bytes + size_of::<Panes>() + accumulator_bytes(&self.recent))
    }

    /// Drops the panes whose stamps are this one or lower.
    pub fn drop_through(&mut self, aggregates: &[Aggregate], last_stamp: i64) {
        while self.panes.front().is_some_and(|(stamp, _)| *stamp <= last_stamp) {
            if self.folded_count == 0 {
                self.fold(aggregates);
            }
            self.folded_count -= 1;
            let Some((_, pane)) = self.panes.pop_front() else { break };
            for pair in self.recent.iter_mut().zip(&pane.accumulators) {
                if let (Accumulator::Tally(all), Accumulator::Tally(dropped)) = pair {
                    all.remove(dropped);
                }
            }
        }
    }

    fn fold(&mut self, aggregates: &[Aggregate]) {
        let panes = self.panes.make_contiguous();
        for (number, aggregate) in aggregates.iter().enumerate() {
            if matches!(self.recent[number], Accumulator::Tally(_)) {
                continue;
            }
            for place in (1..panes.len()).rev() {
                let (earlier, later) = panes.split_at_mut(place);
                earlier[place - 1].1.accumulators[number]
                    .merge(aggregate, &later[0].1.accumulators[number]);
            }
            self.recent[number] = Accumulator::new(aggregate);
        }
        self.folded_count = panes.len();
    }
}

impl Contents for Panes {
    fn results(&mut self, aggregates: &[Aggregate]) -> Vec<Estimate> {
        let mut results = Vec::with_capacity(aggregates.len());
        for (number, (aggregate, recent)) in aggregates.iter().zip(&mut self.recent).enumerate() {
            if self.folded_count == 0 || matches!(recent, Accumulator::Tally(_)) {
                results.push(recent.result(aggregate));
            } else {
                let mut whole = self.panes[0].1.accumulators[number].clone();
                whole.merge(aggregate, recent);
                results.push(whole.result(aggregate));
            }
        }
        results
    }

    fn target(&self) -> u64 {
        self.panes[0].1.target
    }

    fn causes(&self, account: &Account) -> Result<Causes, Exhausted> {
        Causes::of(self.panes.iter().flat_map(|(_, pane)| pane.causes.to_vec()), account)
    }
}
