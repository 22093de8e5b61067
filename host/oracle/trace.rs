//! Which events each result was made from.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use super::occurrence::{Causes, Occurrence};
use super::runner::Oracle;
use crate::model::{Expected, QueryResult, Value};
use crate::query::{Body, Source};
use crate::workload::{Survey, Workload};

/// Which results to trace: those that meet every part that is given.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    pub query: Option<u32>,
    pub time_ns: Option<i64>,
    /// `Some(None)` asks for results that the clock completed.
    pub trigger: Option<Option<u64>>,
    pub target: Option<u64>,
    pub values: Option<Vec<Value>>,
    /// The id of a raw event that is behind the result, at any remove.
    pub event: Option<u64>,
}

/// A result and the events that it was made from, in the order of the query.
pub struct Derivation {
    pub result: QueryResult,
    pub causes: Vec<Rc<Occurrence>>,
}

impl Derivation {
    /// The raw events behind it at any remove, each once, by id.
    pub fn raw_events(&self) -> Vec<Rc<Occurrence>> {
        let mut pending = self.causes.clone();
        let (mut visited, mut raw) = (HashSet::default(), BTreeMap::new());
        while let Some(event) = pending.pop() {
            if matches!(event.source, Source::Raw(_)) {
                raw.insert(event.target, event);
            } else if visited.insert(Rc::as_ptr(&event)) {
                pending.extend(event.causes.to_vec());
            }
        }
        raw.into_values().collect()
    }
}

impl Wanted {
    fn describes(&self, expected: &Expected, causes: &Causes) -> bool {
        let result = &expected.result;
        self.query.is_none_or(|query| query == result.query)
            && self.time_ns.is_none_or(|time_ns| time_ns == result.time_ns)
            && self.trigger.is_none_or(|trigger| trigger == result.trigger)
            && self.target.is_none_or(|target| target == result.target)
            && self.values.as_ref().is_none_or(|values| has_values(expected, values))
            && self.event.is_none_or(|id| causes.involve(id))
    }
}

fn has_values(expected: &Expected, values: &[Value]) -> bool {
    let mut given = QueryResult { values: values.to_vec(), ..expected.result.clone() };
    for (value, due) in given.values.iter_mut().zip(&expected.result.values) {
        // JSON tools may write a whole float as an int.
        if let (&mut Value::Int(int), Value::Float(_)) = (&mut *value, due) {
            *value = Value::Float(int as f64);
        }
    }
    expected.accepts(&given)
}

/// Runs the oracle, and gives `sink` the wanted results as they are decided, those of queries that do
/// not emit included. It stops when `sink` returns false.
///
/// # Errors
/// If the input cannot be read, the oracle meets its limit, or `sink` fails.
pub fn trace(
    workload: &Workload,
    survey: &Survey,
    wanted: &Wanted,
    sink: &mut dyn FnMut(Derivation) -> Result<bool>,
) -> Result<()> {
    let mut oracle = Oracle::new(&workload.network, survey.earliest_ns);
    oracle.tracing = true;
    let queries = &workload.network.queries;
    let mut is_needed: Vec<bool> =
        (0..queries.len() as u32).map(|id| wanted.query.is_none_or(|query| query == id)).collect();
    for (id, query) in queries.iter().enumerate().rev() {
        oracle.queries[id].emit = true;
        if is_needed[id] {
            query
                .sources()
                .into_iter()
                .filter_map(Source::query)
                .for_each(|feeder| is_needed[feeder] = true);
        } else {
            oracle.queries[id].active_ns = 0..0;
        }
    }

    // A row pattern may decide a match long after its time.
    let may_come_late = queries
        .iter()
        .zip(is_needed)
        .any(|(query, is_needed)| is_needed && matches!(query.body, Body::RowPattern(_)));

    let mut wants_more = Ok(true);
    for batch in workload.batches(survey, workload.batch_size.min(100)).map(Some).chain([None]) {
        let batch = batch.transpose()?;
        oracle.advance(batch.as_ref(), &mut |expected, causes| {
            if matches!(wants_more, Ok(true)) && wanted.describes(&expected, &causes) {
                wants_more = sink(Derivation { result: expected.result, causes: causes.to_vec() });
            }
        })?;
        let is_past =
            batch.zip(wanted.time_ns).is_some_and(|(batch, time_ns)| batch.watermark_ns > time_ns);
        if is_past && !may_come_late || !matches!(wants_more, Ok(true)) {
            break;
        }
    }
    wants_more.map(drop)
}
