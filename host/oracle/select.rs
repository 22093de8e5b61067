//! Selects, and their throttles.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashSet;

use super::deadlines::last_instant_ns;
use super::evaluate::Scope;
use super::memory::{Account, Charge, Exhausted};
use super::occurrence::{Causes, Occurrence};
use super::operator::{Completion, Operator, Output, Step};
use crate::model::Value;
use crate::query::{Branch, Throttle};

pub struct Select(Vec<(Branch, QuietKeys)>);

impl Select {
    pub fn new(branches: &[Branch]) -> Select {
        Select(branches.iter().map(|branch| (branch.clone(), QuietKeys::default())).collect())
    }
}

impl Operator for Select {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        for (branch, quiet_keys) in &mut self.0 {
            if branch.source != event.source || !event.passes(&branch.filter) {
                continue;
            }
            if let Some(throttle) = &branch.throttle
                && !quiet_keys.admit(throttle, event, out.account)?
            {
                continue;
            }
            let causes = |account: &Account| Causes::of([event.clone()], account);
            out.result(Completion::Event(event), event.target, event.row(&branch.items), causes)?;
        }
        Ok(())
    }
}

/// The keys of a throttle that have given a result within its duration.
#[derive(Default)]
struct QuietKeys {
    keys: HashSet<Rc<[Value]>>,
    /// The same keys, each with its last quiet instant, from the earliest.
    expiries: VecDeque<(i64, Rc<[Value]>, Charge)>,
}

impl QuietKeys {
    /// Says whether the event gives a result, and if so makes its key quiet.
    fn admit(
        &mut self,
        throttle: &Throttle,
        event: &Occurrence,
        account: &Account,
    ) -> Result<bool, Exhausted> {
        while let Some((_, key, _)) =
            self.expiries.pop_front_if(|(last_ns, ..)| *last_ns < event.time_ns)
        {
            self.keys.remove(&key);
        }
        let key: Rc<[Value]> = event.values_of(&throttle.by).into();
        if !self.keys.insert(key.clone()) {
            return Ok(false);
        }
        let charge = account.charge_for::<(i64, [Rc<[Value]>; 2], Charge)>(&key)?;
        self.expiries.push_back((
            last_instant_ns(event.time_ns, throttle.duration_ns),
            key,
            charge,
        ));
        Ok(true)
    }
}
