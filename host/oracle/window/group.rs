//! The aggregates of a run of one key's events.

use std::rc::Rc;

use crate::oracle::accumulator::Accumulator;
use crate::oracle::memory::{ALLOCATION_BYTES, Account, Charge, Exhausted};
use crate::oracle::occurrence::{Causes, Occurrence};
use crate::oracle::operator::{Output, Step};
use crate::oracle::rounding::Estimate;
use crate::query::Aggregate;

/// One window of one key.
pub trait Contents {
    fn results(&mut self, aggregates: &[Aggregate]) -> Vec<Estimate>;

    /// That of its first event.
    fn target(&self) -> u64;

    /// Its events, when tracing.
    fn causes(&self, account: &Account) -> Result<Causes, Exhausted>;
}

pub struct Group {
    pub accumulators: Box<[Accumulator]>,
    /// That of its first event.
    pub target: u64,
    /// Its events, when tracing.
    pub causes: Causes,
    charge: Charge,
}

impl Group {
    /// An empty group, whose first event will be this one.
    pub fn new(aggregates: &[Aggregate], first: &Occurrence, out: &Output) -> Group {
        Group {
            accumulators: aggregates.iter().map(Accumulator::new).collect(),
            target: first.target,
            causes: Causes::default(),
            charge: out.account.open_charge(),
        }
    }

    /// Takes the next event. `owner_bytes` is what its key and its place in a table take.
    pub fn add(
        &mut self,
        aggregates: &[Aggregate],
        event: &Rc<Occurrence>,
        owner_bytes: usize,
        out: &Output,
    ) -> Step {
        for (aggregate, accumulator) in aggregates.iter().zip(&mut self.accumulators) {
            accumulator.add(aggregate, event);
        }
        if out.tracing {
            self.causes.push(event.clone(), out.account)?;
        }
        self.charge.set(owner_bytes + size_of::<Group>() + accumulator_bytes(&self.accumulators))
    }
}

impl Contents for Group {
    fn results(&mut self, aggregates: &[Aggregate]) -> Vec<Estimate> {
        let pairs = aggregates.iter().zip(&mut self.accumulators);
        pairs.map(|(aggregate, accumulator)| accumulator.result(aggregate)).collect()
    }

    fn target(&self) -> u64 {
        self.target
    }

    fn causes(&self, _: &Account) -> Result<Causes, Exhausted> {
        Ok(self.causes.clone())
    }
}

pub fn accumulator_bytes(accumulators: &[Accumulator]) -> usize {
    let pointed_to: usize = accumulators.iter().map(Accumulator::heap_bytes).sum();
    ALLOCATION_BYTES + size_of_val(accumulators) + pointed_to
}
