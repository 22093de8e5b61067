//! Windows.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use foldhash::HashMap;

use super::Occurrence;
use super::aggregate::{Accumulator, argument};
use super::deadlines::{Deadlines, last_instant_ns};
use super::evaluate::Scope;
use super::memory::{Charge, Exhausted, heap_bytes};
use super::operator::{Completion, Operator, Output, Step};
use crate::model::Value;
use crate::query::{Aggregate, Extent, Operation, Span, Window};

type Key = Vec<Value>;

pub fn build(window: &Window, aggregates: &[Aggregate]) -> Box<dyn Operator> {
    let plan = Plan { window: window.clone(), aggregates: aggregates.to_vec() };
    match window.span {
        Span::Tumbling(Extent::DurationNs(length_ns)) => {
            Box::new(Hopping { plan, length_ns, every_ns: length_ns, open: BTreeMap::new() })
        }
        Span::Hopping { length_ns, every_ns } => {
            Box::new(Hopping { plan, length_ns, every_ns, open: BTreeMap::new() })
        }
        Span::Tumbling(Extent::Events(size)) => {
            Box::new(Counted { plan, size, open: HashMap::default() })
        }
        Span::Session { gap_ns } => Box::new(Session {
            plan,
            gap_ns,
            open: HashMap::default(),
            deadlines: Deadlines::default(),
        }),
        Span::Sliding(extent) => Box::new(Sliding {
            plan,
            extent,
            open: HashMap::default(),
            deadlines: Deadlines::default(),
        }),
    }
}

struct Plan {
    window: Window,
    aggregates: Vec<Aggregate>,
}

/// One window of one key.
struct Contents {
    accumulators: Vec<Accumulator>,
    size: u64,
    /// Those of its first event, and the time of its last.
    target: u64,
    first_ns: i64,
    latest_ns: i64,
    /// Kept only for a sliding window, or for tracing.
    events: VecDeque<(Rc<Occurrence>, Charge)>,
    charge: Charge,
}

/// A complete window, as `SELECT`, `HAVING` and `ORDER BY` read it.
struct Summary<'a> {
    key: &'a [Value],
    contents: &'a Contents,
    start_ns: i64,
    completion: Completion<'a>,
}

impl Scope for Summary<'_> {
    fn read(&self, leaf: &Operation) -> Cow<'_, Value> {
        Cow::Owned(match (leaf, self.completion) {
            (Operation::GroupKey(key), _) => return Cow::Borrowed(&self.key[*key as usize]),
            (Operation::Aggregate(number), _) => {
                self.contents.accumulators[*number as usize].value()
            }
            (Operation::WindowStart, _) => Value::Int(self.start_ns),
            (Operation::WindowEnd, Completion::Clock { last_ns }) => {
                Value::Int(last_ns.saturating_add(1))
            }
            _ => unreachable!("the checker allows no {leaf:?} over this window"),
        })
    }
}

impl Plan {
    /// The event's key, if it passes `WHERE`.
    fn admit(&self, event: &Occurrence) -> Option<Key> {
        event.passes(&self.window.filter).then(|| event.values_of(&self.window.group_by))
    }

    /// Adds an event to its key's window, which it opens if there is none.
    fn add<'a>(
        &self,
        open: &'a mut HashMap<Key, Contents>,
        key: &Key,
        event: &Rc<Occurrence>,
        out: &Output,
    ) -> Result<&'a mut Contents, Exhausted> {
        let slides = matches!(self.window.span, Span::Sliding(_));
        let contents = match open.entry(key.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                // A table of one group has room for four.
                let mut charge = out.account.charge_for::<[(Key, Contents); 2]>(key)?;
                charge.grow(2 * size_of::<Accumulator>() * self.aggregates.len())?;
                entry.insert(Contents {
                    accumulators: self
                        .aggregates
                        .iter()
                        .map(|each| Accumulator::new(each, slides))
                        .collect(),
                    size: 0,
                    target: event.target,
                    first_ns: event.time_ns,
                    latest_ns: event.time_ns,
                    events: VecDeque::new(),
                    charge,
                })
            }
        };
        contents.size += 1;
        contents.latest_ns = event.time_ns;
        let mut held_bytes = 0;
        for (aggregate, accumulator) in self.aggregates.iter().zip(&mut contents.accumulators) {
            let value = argument(aggregate, event);
            if accumulator.add(&value) {
                held_bytes += 2 * heap_bytes(&[value]);
            }
        }
        if slides || out.tracing {
            let charge =
                out.account.charge(held_bytes + 2 * size_of::<(Rc<Occurrence>, Charge)>())?;
            contents.events.push_back((event.clone(), charge));
        } else {
            contents.charge.grow(held_bytes)?;
        }
        Ok(contents)
    }

    /// Gives a window's result, if it passes `HAVING`.
    fn report(&self, summary: &Summary, out: &mut Output) -> Step {
        if !summary.passes(&self.window.having) {
            return Ok(());
        }
        let causes = || summary.contents.events.iter().map(|(event, _)| event.clone()).collect();
        out.result(
            summary.completion,
            summary.contents.target,
            summary.values_of(&self.window.items),
            causes,
        )
    }
}

/// `HOPPING`, and `TUMBLING duration`, which hops by its length.
struct Hopping {
    plan: Plan,
    length_ns: i64,
    every_ns: i64,
    /// By their starts.
    open: BTreeMap<i64, HashMap<Key, Contents>>,
}

impl Operator for Hopping {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        // How long before the event each window that holds it starts.
        let mut age_ns = event.time_ns.rem_euclid(self.every_ns);
        while age_ns < self.length_ns {
            let groups = self.open.entry(event.time_ns.saturating_sub(age_ns)).or_default();
            self.plan.add(groups, &key, event, out)?;
            age_ns = age_ns.saturating_add(self.every_ns);
        }
        Ok(())
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.open.keys().next().map(|&start_ns| last_instant_ns(start_ns, self.length_ns))
    }

    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        let is_due = self.next_deadline_ns() == Some(last_ns);
        let Some((start_ns, groups)) = is_due.then(|| self.open.pop_first()).flatten() else {
            return Ok(());
        };
        let completion = Completion::Clock { last_ns };
        let mut summaries: Vec<Summary> = groups
            .iter()
            .map(|(key, contents)| Summary { key, contents, start_ns, completion })
            .collect();
        summaries.sort_by_key(|summary| summary.key);
        if let Some(top) = &self.plan.window.top {
            summaries.retain(|summary| summary.passes(&self.plan.window.having));
            // The sort is stable, so ties stay in the order of their keys.
            summaries.sort_by(|a, b| {
                let (a, b) = (a.value(&top.order_by), b.value(&top.order_by));
                a.is_null().cmp(&b.is_null()).then(if top.descending {
                    b.cmp(&a)
                } else {
                    a.cmp(&b)
                })
            });
            summaries.truncate(top.limit as usize);
        }
        summaries.iter().try_for_each(|summary| self.plan.report(summary, out))
    }
}

/// `TUMBLING n EVENTS`.
struct Counted {
    plan: Plan,
    size: u64,
    open: HashMap<Key, Contents>,
}

impl Operator for Counted {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        let contents = self.plan.add(&mut self.open, &key, event, out)?;
        if contents.size == self.size {
            let (start_ns, completion) = (contents.first_ns, Completion::Event(event));
            self.plan.report(&Summary { key: &key, contents, start_ns, completion }, out)?;
            self.open.remove(&key);
        }
        Ok(())
    }
}

struct Session {
    plan: Plan,
    gap_ns: i64,
    open: HashMap<Key, Contents>,
    deadlines: Deadlines,
}

impl Operator for Session {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        let before_ns =
            self.open.get(&key).map(|contents| last_instant_ns(contents.latest_ns, self.gap_ns));
        self.deadlines.change(&key, before_ns, Some(last_instant_ns(event.time_ns, self.gap_ns)));
        self.plan.add(&mut self.open, &key, event, out).map(drop)
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.deadlines.next_ns()
    }

    fn close(&mut self, last_ns: i64, out: &mut Output) -> Step {
        while let Some(key) = self.deadlines.take_due(last_ns) {
            let contents = &self.open[&key];
            let (start_ns, completion) = (contents.first_ns, Completion::Clock { last_ns });
            self.plan.report(&Summary { key: &key, contents, start_ns, completion }, out)?;
            self.open.remove(&key);
        }
        Ok(())
    }
}

struct Sliding {
    plan: Plan,
    extent: Extent,
    open: HashMap<Key, Contents>,
    /// When a key's window has emptied, and can be forgotten.
    deadlines: Deadlines,
}

impl Operator for Sliding {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        let Some(key) = self.plan.admit(event) else { return Ok(()) };
        if let Extent::DurationNs(length_ns) = self.extent {
            let before_ns =
                self.open.get(&key).map(|contents| last_instant_ns(contents.latest_ns, length_ns));
            self.deadlines.change(&key, before_ns, Some(last_instant_ns(event.time_ns, length_ns)));
        }
        let contents = self.plan.add(&mut self.open, &key, event, out)?;
        while let Some((oldest, _)) = contents.events.front() {
            let is_within = match self.extent {
                Extent::DurationNs(length_ns) => {
                    event.time_ns <= last_instant_ns(oldest.time_ns, length_ns)
                }
                Extent::Events(size) => contents.size <= size,
            };
            if is_within {
                (contents.target, contents.first_ns) = (oldest.target, oldest.time_ns);
                break;
            }
            for (aggregate, accumulator) in
                self.plan.aggregates.iter().zip(&mut contents.accumulators)
            {
                accumulator.remove(&argument(aggregate, oldest));
            }
            contents.events.pop_front();
            contents.size -= 1;
        }
        let (start_ns, completion) = (contents.first_ns, Completion::Event(event));
        self.plan.report(&Summary { key: &key, contents, start_ns, completion }, out)
    }

    fn next_deadline_ns(&self) -> Option<i64> {
        self.deadlines.next_ns()
    }

    fn close(&mut self, last_ns: i64, _: &mut Output) -> Step {
        while let Some(key) = self.deadlines.take_due(last_ns) {
            self.open.remove(&key);
        }
        Ok(())
    }
}
