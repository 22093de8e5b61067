//! An event as queries see it, and the events that it was made from.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::memory::{Account, Charge, Exhausted};
use crate::model::{Event, Expected, QueryResult, Value};
use crate::query::{Attribute, Source};

/// A raw or a derived event. A raw one is its own trigger and target.
pub struct Occurrence {
    pub source: Source,
    pub time_ns: i64,
    pub trigger: Option<u64>,
    pub target: u64,
    pub values: Vec<Value>,
    /// For each value, how far a right engine may be off. Values past the list's end are exact.
    errors: Box<[f64]>,
    /// When tracing, the events that a derived one was made from.
    pub causes: Causes,
    _charge: Charge,
}

impl Occurrence {
    pub(super) fn raw(event: &Event, account: &Account) -> Result<Occurrence, Exhausted> {
        Ok(Occurrence {
            source: Source::Raw(event.stream),
            time_ns: event.time_ns,
            trigger: Some(event.id),
            target: event.id,
            values: event.values.clone(),
            errors: Box::default(),
            causes: Causes::default(),
            _charge: account.charge_for::<Occurrence>(&event.values)?,
        })
    }

    pub(super) fn derived(
        expected: Expected,
        causes: Causes,
        account: &Account,
    ) -> Result<Occurrence, Exhausted> {
        let QueryResult { time_ns, query, trigger, target, values } = expected.result;
        let mut charge = account.charge_for::<Occurrence>(&values)?;
        charge.grow(size_of_val(&expected.errors[..]))?;
        Ok(Occurrence {
            source: Source::Derived(query),
            time_ns,
            trigger,
            target,
            values,
            errors: expected.errors.into(),
            causes,
            _charge: charge,
        })
    }

    pub(super) fn attribute(&self, attribute: Attribute) -> Cow<'_, Value> {
        match attribute {
            Attribute::Field(place) => Cow::Borrowed(&self.values[place as usize]),
            Attribute::Time => Cow::Owned(Value::Int(self.time_ns)),
        }
    }

    pub(super) fn error(&self, attribute: Attribute) -> f64 {
        match attribute {
            Attribute::Field(place) => self.errors.get(place as usize).copied().unwrap_or(0.0),
            Attribute::Time => 0.0,
        }
    }
}

/// A list of events. A copy shares them, and stays as it is when the original grows, so the results
/// of a running window need not each hold all their events.
#[derive(Clone, Default)]
pub struct Causes {
    log: Option<Rc<Log>>,
    len: usize,
}

struct Log {
    events: RefCell<Vec<Rc<Occurrence>>>,
    /// One trace asks about one raw event. That is not behind any of the first so many.
    uninvolved: Cell<usize>,
    /// Whether it is behind the one after those.
    is_next_involved: Cell<bool>,
    charge: RefCell<Charge>,
}

impl Causes {
    pub(super) fn of(
        events: impl IntoIterator<Item = Rc<Occurrence>>,
        account: &Account,
    ) -> Result<Causes, Exhausted> {
        let mut causes = Causes::default();
        for event in events {
            causes.push(event, account)?;
        }
        Ok(causes)
    }

    /// Only the original may grow, and not a copy.
    pub(super) fn push(
        &mut self,
        event: Rc<Occurrence>,
        account: &Account,
    ) -> Result<(), Exhausted> {
        let log = self.log.get_or_insert_with(|| {
            Rc::new(Log {
                events: RefCell::default(),
                uninvolved: Cell::new(0),
                is_next_involved: Cell::new(false),
                charge: RefCell::new(account.open_charge()),
            })
        });
        log.events.borrow_mut().push(event);
        self.len += 1;
        log.charge.borrow_mut().set(2 * (size_of::<Log>() + self.len * size_of::<Rc<Occurrence>>()))
    }

    pub fn to_vec(&self) -> Vec<Rc<Occurrence>> {
        self.log.as_ref().map_or(Vec::new(), |log| log.events.borrow()[..self.len].to_vec())
    }

    /// Whether the raw event with this id is behind any of them. It must be the same id each time.
    pub(super) fn involve(&self, id: u64) -> bool {
        let Some(log) = &self.log else { return false };
        while log.uninvolved.get() < self.len && !log.is_next_involved.get() {
            let event = &log.events.borrow()[log.uninvolved.get()];
            let is_involved = match event.source {
                Source::Raw(_) => event.target == id,
                Source::Derived(_) => event.causes.involve(id),
            };
            if is_involved {
                log.is_next_involved.set(true);
            } else {
                log.uninvolved.update(|count| count + 1);
            }
        }
        log.uninvolved.get() < self.len
    }
}
