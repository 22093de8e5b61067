//! An event as queries see it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::memory::{Account, Charge, Exhausted};
use crate::model::{Event, QueryResult, Value};
use crate::query::{Attribute, Source};

/// A raw or a derived event. A raw one is its own trigger and target.
pub struct Occurrence {
    pub source: Source,
    pub time_ns: i64,
    pub trigger: Option<u64>,
    pub target: u64,
    pub values: Vec<Value>,
    /// When tracing, the events that a derived one was made from.
    pub causes: Vec<Rc<Occurrence>>,
    /// When tracing an event, whether it is behind this one.
    pub(super) is_involved: OnceCell<bool>,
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
            causes: Vec::new(),
            is_involved: OnceCell::new(),
            _charge: account.charge_for::<Occurrence>(&event.values)?,
        })
    }

    pub(super) fn derived(
        result: QueryResult,
        causes: Vec<Rc<Occurrence>>,
        account: &Account,
    ) -> Result<Occurrence, Exhausted> {
        let QueryResult { time_ns, query, trigger, target, values } = result;
        let mut charge = account.charge_for::<Occurrence>(&values)?;
        charge.grow(size_of_val(&causes[..]))?;
        let source = Source::Derived(query);
        Ok(Occurrence {
            source,
            time_ns,
            trigger,
            target,
            values,
            causes,
            is_involved: OnceCell::new(),
            _charge: charge,
        })
    }

    pub(super) fn attribute(&self, attribute: Attribute) -> Cow<'_, Value> {
        match attribute {
            Attribute::Field(place) => Cow::Borrowed(&self.values[place as usize]),
            Attribute::Time => Cow::Owned(Value::Int(self.time_ns)),
        }
    }
}
