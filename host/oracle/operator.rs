//! What every kind of query does, and where its results go.

use std::rc::Rc;

use super::agenda::Agenda;
use super::evaluate::Row;
use super::memory::{Account, Exhausted};
use super::occurrence::{Causes, Occurrence};
use crate::model::{Expected, QueryResult};

/// Takes a result and, when tracing, the events that it was made from.
pub type Sink<'a> = dyn FnMut(Expected, Causes) + 'a;

pub type Step = Result<(), Exhausted>;

/// A running query.
pub trait Operator {
    /// Takes its next event. Every span that ends at or before the event's time has been closed.
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step;

    /// The last instant of its first open span.
    fn next_deadline_ns(&self) -> Option<i64> {
        None
    }

    /// Closes the spans whose last instant is this one.
    fn close(&mut self, _last_ns: i64, _out: &mut Output) -> Step {
        Ok(())
    }
}

/// What completed a result.
#[derive(Clone, Copy)]
pub enum Completion<'a> {
    Event(&'a Occurrence),
    Clock { last_ns: i64 },
}

impl Completion<'_> {
    /// The time and the trigger of the result.
    pub fn moment(self) -> (i64, Option<u64>) {
        match self {
            Completion::Event(event) => (event.time_ns, event.trigger),
            Completion::Clock { last_ns } => (last_ns, None),
        }
    }
}

/// Where one query's results go.
pub struct Output<'a, 'sink> {
    pub query: u32,
    pub account: &'a Account,
    pub tracing: bool,
    /// None for a query that does not emit.
    pub sink: Option<&'a mut Sink<'sink>>,
    /// None for a query that no other reads.
    pub agenda: Option<&'a mut Agenda>,
}

impl Output<'_, '_> {
    /// Gives a result. `causes` is called only when tracing.
    pub fn result(
        &mut self,
        completion: Completion,
        target: u64,
        row: Row,
        causes: impl FnOnce(&Account) -> Result<Causes, Exhausted>,
    ) -> Step {
        let (time_ns, trigger) = completion.moment();
        let result =
            QueryResult { time_ns, query: self.query, trigger, target, values: row.values };
        let expected = Expected { result, errors: row.errors };
        let causes = if self.tracing { causes(self.account)? } else { Causes::default() };
        if let Some(agenda) = &mut self.agenda {
            agenda.add_event(Occurrence::derived(expected.clone(), causes.clone(), self.account)?);
        }
        if let Some(sink) = &mut self.sink {
            sink(expected, causes);
        }
        Ok(())
    }
}
