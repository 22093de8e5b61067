//! What every kind of query does, and the simplest kind: the select.

use std::rc::Rc;

use super::agenda::Agenda;
use super::evaluate::Scope;
use super::memory::{Account, Exhausted};
use super::{Occurrence, Sink, join, pattern, window};
use crate::model::{QueryResult, Value};
use crate::query::{Body, Branch, Query};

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

pub fn build(query: &Query) -> Box<dyn Operator> {
    match &query.body {
        Body::Select(branches) => Box::new(Select(branches.clone())),
        Body::Window(plan) => window::build(plan, &query.aggregates),
        Body::Join(plan) => join::build(plan),
        Body::Pattern(plan) => Box::new(pattern::Matcher::new(plan, &query.aggregates)),
    }
}

/// What completed a result.
#[derive(Clone, Copy)]
pub enum Completion<'a> {
    Event(&'a Occurrence),
    Clock { last_ns: i64 },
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
    pub fn result(
        &mut self,
        completion: Completion,
        target: u64,
        values: Vec<Value>,
        causes: impl FnOnce() -> Vec<Rc<Occurrence>>,
    ) -> Step {
        let (time_ns, trigger) = match completion {
            Completion::Event(event) => (event.time_ns, event.trigger),
            Completion::Clock { last_ns } => (last_ns, None),
        };
        let result = QueryResult { time_ns, query: self.query, trigger, target, values };
        let causes = if self.tracing { causes() } else { Vec::new() };
        if let Some(agenda) = &mut self.agenda {
            agenda.add_event(Occurrence::derived(result.clone(), causes.clone(), self.account)?);
        }
        if let Some(sink) = &mut self.sink {
            sink(result, causes);
        }
        Ok(())
    }
}

struct Select(Vec<Branch>);

impl Operator for Select {
    fn see(&mut self, event: &Rc<Occurrence>, out: &mut Output) -> Step {
        for branch in &self.0 {
            if branch.source == event.source && event.passes(&branch.filter) {
                let values = event.values_of(&branch.items);
                out.result(Completion::Event(event), event.target, values, || vec![event.clone()])?;
            }
        }
        Ok(())
    }
}
