//! The passes of the oracle: alone for its answer, and in step with an engine to see how they differ.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::differ::{Differ, Side, Slice};
use super::digest::Answer;
use crate::drive::{Bench, Driver, Feed, Frontier, Parcel, Reader, Stamp, Watch};
use crate::engine::ResultTable;
use crate::format::{Difference, Failure, Status};
use crate::model::QueryResult;
use crate::oracle::{Oracle, OracleLimit};

#[derive(Serialize, Deserialize)]
pub(crate) struct Inspected {
    /// What the engine answered this time.
    pub answer: Answer,
    pub slice: Slice,
    pub difference: Option<Difference>,
}

pub(crate) fn answer(watch: &Watch, feed: &Feed) -> Result<Answer> {
    let mut answer = Answer::empty(feed.network.queries.len());
    let mut sink = |result: QueryResult| answer.add_result(&result);
    let mut oracle = Oracle::new(&feed.network, feed.input.survey.earliest_ns);
    for batch in feed.batches() {
        let batch = batch?;
        oracle.push(&batch, &mut sink).map_err(unverified)?;
        watch.reached(Frontier::after(&batch).events);
    }
    oracle.finish(&mut sink).map_err(unverified)?;
    Ok(answer)
}

fn unverified(limit: OracleLimit) -> Failure {
    Failure::new(Status::Unverified, limit.to_string())
}

struct Comparing {
    answer: Answer,
    queries: Vec<bool>,
    differ: Differ,
    expected: u64,
    /// The oracle's sink cannot return one.
    failure: Result<(), Failure>,
}

impl Comparing {
    fn add_due(&mut self, result: QueryResult) {
        self.expected += 1;
        if self.queries[result.query as usize] && self.failure.is_ok() {
            self.failure = self.differ.add(Side::Oracle, result);
        }
    }
}

impl Reader for Comparing {
    fn read(&mut self, table: &ResultTable, _: Stamp) -> Result<(), Failure> {
        self.answer.add_table(table);
        let rows = if self.queries[table.query as usize] { table.rows() } else { 0 };
        (0..rows).try_for_each(|row| self.differ.add(Side::Engine, table.result(row)))
    }
}

pub(crate) fn inspect(bench: &Bench, queries: Vec<bool>, slice: Slice) -> Result<Inspected> {
    let feed = bench.feed;
    let (answer, differ) = (Answer::empty(queries.len()), Differ::new(slice));
    let mut driver =
        Driver::open(bench, Comparing { answer, queries, differ, expected: 0, failure: Ok(()) })?;
    let mut oracle = Oracle::new(&feed.network, feed.input.survey.earliest_ns);
    let mut parcel = Parcel::default();
    for batch in feed.batches() {
        let batch = batch?;
        oracle
            .push(&batch, &mut |result| driver.inbox().reader.add_due(result))
            .map_err(unverified)?;
        feed.pack(&batch, &mut parcel)?;
        driver.deliver(&parcel)?;
    }
    oracle.finish(&mut |result| driver.inbox().reader.add_due(result)).map_err(unverified)?;
    driver.finish()?;

    let Comparing { answer, differ, expected, failure, .. } = &driver.inbox().reader;
    failure.clone()?;
    let difference = differ.report(&feed.network, *expected, answer.results());
    Ok(Inspected { answer: answer.clone(), slice: differ.slice, difference })
}
