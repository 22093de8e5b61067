//! One composite profile: a sequence of primitive ones, and its attempts.

use std::rc::Rc;

use cepbench_sdk::queries::{
    AfterMatch, Attribute, BoundAttribute, Extent, Keep, Link, Operation, Pattern, Repeat, Shape,
};
use cepbench_sdk::{Results, Scope, Stamp, Value, holds};
use smallvec::SmallVec;

use crate::backlog::Event;
use crate::client::Client;
use crate::filter::{Filter, Subscription};

/// A set of a sequence's steps, with bit 0 for the first.
pub type Steps = u64;

/// The events bound so far, one for each step.
#[derive(Clone, Default)]
pub struct Attempt(SmallVec<[Rc<Event>; 5]>);

pub struct Sequence {
    pub client: Client,
    /// For each step.
    pub subscriptions: Vec<Subscription>,
    pattern: Pattern,
    within_ns: Option<i64>,
    /// For each step, the attempts that wait there. Some may have run out of time.
    attempts: Vec<Vec<Attempt>>,
}

impl Sequence {
    /// # Errors
    /// With the reason, if the pattern is outside the model.
    pub fn new(
        client: Client,
        pattern: Pattern,
        filters: &mut [Filter],
    ) -> Result<Sequence, String> {
        let within_ns = check(&pattern)?;
        let conditions = pattern.atoms.iter().map(|atom| (atom.source, atom.condition));
        let subscriptions = client.subscribe(conditions, filters)?;
        let attempts = vec![Vec::new(); pattern.steps.len()];
        Ok(Sequence { client, subscriptions, pattern, within_ns, attempts })
    }

    /// The steps that an event could fill now.
    pub fn waiting(&self) -> Steps {
        let flags = self.attempts.iter().map(|attempts| !attempts.is_empty());
        steps_where(flags) | 1
    }

    /// The steps that still wait after an event has filled them.
    pub fn lasting(&self) -> Steps {
        steps_where(self.pattern.steps.iter().map(|step| step.link == Link::Any)) | 1
    }

    /// Binds an event to the steps that it fits. Gives false if there will be no further match.
    ///
    /// `matches` is scratch space, and is left empty.
    pub fn advance(
        &mut self,
        event: &Rc<Event>,
        fitted: Steps,
        matches: &mut Vec<Attempt>,
        results: &mut Results,
    ) -> bool {
        if !self.client.sees(event.time_ns) {
            return true;
        }
        let within_ns = self.within_ns;
        let is_in_time = |attempt: &Attempt| {
            within_ns.is_none_or(|within_ns| event.time_ns < attempt.0[0].time_ns + within_ns)
        };
        // Under KEEP FIRST all attempts in time share their first event, and are the newest.
        let is_busy = || self.attempts.iter().filter_map(|waiting| waiting.last()).any(is_in_time);
        let begins = fitted & 1 == 1 && !(self.pattern.keep == Keep::First && is_busy());

        // From the last step back, so that no attempt takes the event twice.
        let mut rest = fitted & !1 | Steps::from(begins);
        while let Some(step) = rest.checked_ilog2() {
            rest ^= 1 << step;
            let step = step as usize;
            let (waiting, later) = self.attempts[step..].split_first_mut().expect("it is a step");
            let is_last = later.is_empty();
            let next = later.first_mut().unwrap_or(matches);
            if step == 0 && !is_last && self.pattern.keep == Keep::Last {
                next.clear();
            }
            let mut bind = |mut attempt: Attempt| {
                if !is_last && within_ns.is_some() && next.len() == next.capacity() {
                    next.retain(is_in_time);
                    next.reserve(next.len());
                }
                attempt.0.push(event.clone());
                next.push(attempt);
            };
            if step == 0 {
                bind(Attempt::default());
            } else if self.pattern.steps[step].link == Link::Any {
                waiting.retain(is_in_time);
                waiting.iter().cloned().for_each(bind);
            } else {
                waiting.drain(..).filter(is_in_time).for_each(bind);
            }
        }
        matches.retain(|complete| holds(&self.client.nodes, self.pattern.filter, complete));
        matches.is_empty() || self.conclude(event, matches, results)
    }

    fn conclude(
        &mut self,
        event: &Event,
        matches: &mut Vec<Attempt>,
        results: &mut Results,
    ) -> bool {
        let after_match = self.pattern.after_match;
        if matches!(after_match, Some(AfterMatch::Once | AfterMatch::Skip | AfterMatch::Stop)) {
            matches.sort_unstable_by(|a, b| a.places().cmp(b.places()));
        }
        match after_match {
            None => {}
            Some(AfterMatch::Consume) => self.attempts.iter_mut().for_each(Vec::clear),
            Some(AfterMatch::Skip | AfterMatch::Stop) => {
                matches.truncate(1);
                self.attempts.iter_mut().for_each(Vec::clear);
            }
            Some(AfterMatch::Once) => {
                let first = |attempt: &Attempt| attempt.0[0].place();
                matches.dedup_by_key(|complete| first(complete));
                for waiting in &mut self.attempts {
                    waiting
                        .retain(|each| matches.binary_search_by_key(&first(each), first).is_err());
                }
            }
        }
        for complete in matches.drain(..) {
            let target = complete.0[self.pattern.target.unwrap_or(0) as usize].id;
            let stamp = Stamp { time_ns: event.time_ns, trigger: Some(event.id), target };
            self.client.notify(stamp, &self.pattern.items, &complete, results);
        }
        after_match != Some(AfterMatch::Stop)
    }
}

impl Attempt {
    fn places(&self) -> impl Iterator<Item = (i64, u64)> {
        self.0.iter().map(|event| event.place())
    }
}

impl Scope for Attempt {
    #[inline]
    fn read(&self, leaf: &Operation) -> Value<'_> {
        let Operation::Bound(BoundAttribute { slot, attribute }) = leaf else {
            unreachable!("without aggregates, a match is read only by its aliases")
        };
        let event = &self.0[*slot as usize];
        match attribute {
            Attribute::Field(field) => event.values[*field as usize].borrowed(),
            Attribute::Time => Value::Int(event.time_ns),
        }
    }
}

fn steps_where(flags: impl DoubleEndedIterator<Item = bool>) -> Steps {
    flags.rfold(0, |steps, flag| steps << 1 | Steps::from(flag))
}

/// Gives the time limit of a pattern that is a plain sequence, whose atoms are then its steps.
fn check(pattern: &Pattern) -> Result<Option<i64>, String> {
    let refuse =
        |what: &str| Err(format!("a composite profile is a plain sequence, without {what}"));
    let steps = &pattern.steps;
    if !pattern.absent.is_empty() || steps.iter().any(|step| !step.guards.is_empty()) {
        return refuse("NOT");
    }
    for step in steps {
        match step.shape {
            Shape::Repeat(Repeat { min: 1, max: Some(1), .. }) => {}
            Shape::Repeat(_) => return refuse("repeated or optional steps"),
            Shape::AllOf(_) | Shape::OneOf(_) => return refuse("AND or OR groups"),
        }
    }
    if steps.iter().skip(1).any(|step| step.link == Link::Strict) {
        return refuse("STRICT");
    }
    if pattern.atoms.iter().any(|atom| !atom.partition_by.is_empty()) {
        return refuse("PARTITION BY");
    }
    if steps.len() > Steps::BITS as usize {
        return Err(format!("a composite profile has at most {} steps", Steps::BITS));
    }
    match pattern.within {
        None => Ok(None),
        Some(Extent::Duration(within_ns)) => Ok(Some(within_ns)),
        Some(Extent::Events(_)) => refuse("WITHIN n EVENTS"),
    }
}
