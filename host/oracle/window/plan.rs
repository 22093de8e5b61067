//! What all windows share: which events they take, and how a complete one gives its result.

use indexmap::IndexMap;

use super::group::Contents;
use super::top::{Candidate, winners};
use crate::model::{Type, Value};
use crate::oracle::evaluate::{Leaf, Scope};
use crate::oracle::memory::heap_bytes;
use crate::oracle::occurrence::Occurrence;
use crate::oracle::operator::{Completion, Output, Step};
use crate::oracle::rounding::Estimate;
use crate::query::{Aggregate, AggregateFunction, Operation, Window};

pub type Key = Box<[Value]>;

/// Each key's window.
pub type Table<T> = IndexMap<Key, T, foldhash::fast::RandomState>;

/// What a key takes in a table: itself, its hash, and its slot in an index that may be half empty.
pub fn key_bytes(key: &[Value]) -> usize {
    size_of::<Key>() + 3 * size_of::<usize>() + heap_bytes(key)
}

/// How a window was completed.
#[derive(Clone, Copy)]
pub enum Closing<'a> {
    Event(&'a Occurrence),
    Clock { start_ns: i64, last_ns: i64 },
}

impl<'a> Closing<'a> {
    pub fn completion(self) -> Completion<'a> {
        match self {
            Closing::Event(event) => Completion::Event(event),
            Closing::Clock { last_ns, .. } => Completion::Clock { last_ns },
        }
    }

    /// The completing event's attributes, or the bounds.
    pub fn read(self, leaf: &Operation) -> Leaf<'a> {
        match (leaf, self) {
            (Operation::Current(attribute), Closing::Event(event)) => {
                Leaf::Event(Some(event), *attribute)
            }
            (Operation::WindowStart, Closing::Clock { start_ns, .. }) => Leaf::int(start_ns),
            (Operation::WindowEnd, Closing::Clock { last_ns, .. }) => {
                Leaf::int(last_ns.saturating_add(1))
            }
            _ => unreachable!("the checker allows no {leaf:?} over this window"),
        }
    }
}

pub struct Plan {
    window: Window,
    /// The query's own, and then one for each key that is a float.
    pub aggregates: Vec<Aggregate>,
    /// For each such key, the aggregate that gathers how far a right engine may be off in it.
    key_errors: Vec<Option<usize>>,
}

/// A complete window, as `SELECT`, `HAVING` and `ORDER BY` read it.
struct Summary<'a> {
    plan: &'a Plan,
    key: &'a [Value],
    results: Vec<Estimate>,
    closing: Closing<'a>,
    row_number: i64,
}

impl Scope for Summary<'_> {
    fn read(&self, leaf: &Operation) -> Leaf<'_> {
        match *leaf {
            Operation::GroupKey(place) => {
                let gatherer = self.plan.key_errors[place as usize];
                let error = gatherer.map_or(0.0, |number| self.results[number].error);
                Leaf::Computed(Estimate { value: self.key[place as usize].clone(), error })
            }
            Operation::Aggregate(number) => Leaf::Computed(self.results[number as usize].clone()),
            Operation::RowNumber => Leaf::int(self.row_number),
            _ => self.closing.read(leaf),
        }
    }
}

impl Plan {
    pub fn new(window: &Window, aggregates: &[Aggregate]) -> Plan {
        let (mut aggregates, mut key_errors) = (aggregates.to_vec(), Vec::new());
        for key in &window.group_by {
            let is_float = key.ty == Type::Float;
            key_errors.push(is_float.then_some(aggregates.len()));
            if is_float {
                let (function, arguments) = (AggregateFunction::Max, vec![key.clone()]);
                aggregates.push(Aggregate { function, arguments, filter: None, atom: None });
            }
        }
        Plan { window: window.clone(), aggregates, key_errors }
    }

    /// The event's key, if it passes `WHERE`.
    pub fn admit(&self, event: &Occurrence) -> Option<Key> {
        event.passes(&self.window.filter).then(|| event.values_of(&self.window.group_by).into())
    }

    /// None if the window fails `HAVING`.
    fn summarise<'a>(
        &'a self,
        key: &'a [Value],
        contents: &mut impl Contents,
        closing: Closing<'a>,
        row_number: i64,
    ) -> Option<Summary<'a>> {
        let results = contents.results(&self.aggregates);
        let summary = Summary { plan: self, key, results, closing, row_number };
        summary.passes(&self.window.having).then_some(summary)
    }

    /// Gives a window's result, if it passes `HAVING`.
    pub fn report(
        &self,
        key: &[Value],
        contents: &mut impl Contents,
        closing: Closing,
        out: &mut Output,
    ) -> Step {
        self.report_numbered(key, contents, closing, 0, out)
    }

    fn report_numbered(
        &self,
        key: &[Value],
        contents: &mut impl Contents,
        closing: Closing,
        row_number: i64,
        out: &mut Output,
    ) -> Step {
        let Some(summary) = self.summarise(key, contents, closing, row_number) else {
            return Ok(());
        };
        let row = summary.row(&self.window.items);
        out.result(closing.completion(), contents.target(), row, |account| contents.causes(account))
    }

    /// Gives the results of all the keys in one span of time, and keeps those for which `carry_over`
    /// says so. The others are freed one by one, which makes room for the results.
    pub fn report_all<T: Contents>(
        &self,
        table: &mut Table<T>,
        closing: Closing,
        out: &mut Output,
        mut carry_over: impl FnMut(&mut T) -> bool,
    ) -> Step {
        table.sort_unstable_keys();
        if let Some(top) = &self.window.top {
            let mut candidates = Vec::new();
            for (number, (key, contents)) in table.iter_mut().enumerate() {
                if let Some(summary) = self.summarise(key, contents, closing, 0) {
                    candidates.push(Candidate::new(number, top, &summary));
                }
            }
            for (number, row_number) in winners(top, candidates) {
                let (key, contents) = table.get_index_mut(number).expect("it was a candidate");
                self.report_numbered(key, contents, closing, row_number, out)?;
            }
        }
        let mut outcome = Ok(());
        table.retain(|key, contents| {
            if self.window.top.is_none() && outcome.is_ok() {
                outcome = self.report(key, contents, closing, out);
            }
            carry_over(contents)
        });
        table.shrink_to(2 * table.len());
        outcome
    }
}
