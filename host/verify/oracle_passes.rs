//! The passes of the oracle: one for its digests, and one beside an answer whose digests differ.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::differ::Differ;
use super::digest::Answer;
use super::matching::TooManyAlike;
use super::rounding::may_round;
use super::transcript::{GivenPass, Spool, SpoolReader};
use crate::drive::{Feed, Watch};
use crate::format::{Failure, Fault, Status};
use crate::model::{Batch, Expected, QueryResult};
use crate::oracle::{Oracle, OracleLimit};

/// The oracle on one input, in a worker.
pub struct OraclePass<'a> {
    pub feed: &'a Feed,
    pub watch: &'a Watch,
    pub most_bytes: u64,
}

/// An answer that is not the oracle's to the last bit, and may still be right.
#[derive(Serialize, Deserialize)]
pub struct Comparison {
    pub due: Answer,
    pub given: GivenPass,
    pub spool: Spool,
    /// The queries whose results have no time, trigger or target to compare.
    pub values_only: BTreeSet<u32>,
}

impl OraclePass<'_> {
    /// # Errors
    /// If the input cannot be read, or with a [`Failure`] if the oracle meets its limit.
    pub fn answer(&self) -> Result<Answer> {
        let mut answer = Answer::empty(self.feed.network.queries.len());
        let outcome = self.oracle().each_result(self.batches(), |result| {
            answer.add_result(&result);
            Ok(())
        });
        outcome.map_err(limit_as_failure)?;
        Ok(answer)
    }

    /// Why the given answer is wrong, if it is. No engine runs.
    ///
    /// # Errors
    /// As [`OraclePass::answer`], or if the results are needed and the disk had no room for them.
    pub fn compare(&self, comparison: &Comparison) -> Result<Option<Fault>> {
        let Comparison { due, given, spool, values_only } = comparison;
        let network = &*self.feed.network;
        let differs = due.differs_by_query(&given.answer);
        if given.cut_short.iter().any(|&query| differs[query as usize]) {
            let mut queries = differs.iter().zip(may_round(network));
            let has_unequal_copies = queries.any(|(&differs, may_round)| differs && !may_round);
            // Digests cover the time, trigger and target too.
            let is_wrong = values_only.is_empty()
                && (has_unequal_copies || given.answer.certainly_differs(due));
            let why = given.spool_error.as_deref().unwrap_or("they are too many to show how");
            if !is_wrong {
                bail!("{why}");
            }
            return Ok(Some(wrong_by_digest(due, &given.answer, why)));
        }

        let mut emitted = SpoolReader::open(network, spool, given, &differs)?;
        let mut differ = Differ::new(network);
        let comparable = |result: QueryResult| {
            if values_only.contains(&result.query) {
                QueryResult { time_ns: 0, trigger: None, target: 0, ..result }
            } else {
                result
            }
        };
        let outcome = self.oracle().each_expected(self.batches(), |expected| {
            if !differs[expected.result.query as usize] {
                differ.add_agreed(1);
                return Ok(());
            }
            differ.add_due(Expected { result: comparable(expected.result), ..expected })?;
            emitted.next()?.map_or(Ok(()), |result| differ.add_given(comparable(result)))
        });
        let difference = outcome.and_then(|()| {
            while let Some(result) = emitted.next()? {
                differ.add_given(comparable(result))?;
            }
            differ.finish()
        });
        Ok(difference.map_err(limit_as_failure)?.map(|difference| Fault {
            failure: Failure::new(Status::Wrong, difference.summary()),
            difference: Some(difference),
        }))
    }

    fn oracle(&self) -> Oracle {
        let earliest_ns = self.feed.input.survey.earliest_ns;
        Oracle::with_limit(&self.feed.network, earliest_ns, self.most_bytes as usize)
    }

    /// Shows the watchdog how many events the oracle has got through, when it asks for more.
    fn batches(&self) -> impl Iterator<Item = Result<Batch>> {
        let mut events_done = 0;
        self.feed.batches().inspect(move |batch| {
            self.watch.reached(events_done);
            events_done += batch.as_ref().map_or(0, |batch| batch.events.len() as u64);
        })
    }
}

/// All that can be said without the results themselves.
pub fn wrong_by_digest(due: &Answer, given: &Answer, why_no_more: &str) -> Fault {
    let (emitted, expected) = (given.results(), due.results());
    let reason =
        format!("its {emitted} results differ from the oracle's {expected}; {why_no_more}");
    Failure::new(Status::Wrong, reason).into()
}

fn limit_as_failure(error: anyhow::Error) -> anyhow::Error {
    if error.is::<OracleLimit>() {
        Failure::new(Status::Unverified, format!("{error}, or raise --oracle-memory")).into()
    } else if error.is::<TooManyAlike>() {
        Failure::new(Status::Unverified, error.to_string()).into()
    } else {
        error
    }
}
