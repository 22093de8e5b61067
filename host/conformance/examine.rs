//! Runs cases on an engine, query by query where it declines or fails some.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::Result;

use super::case::{Case, Prepared};
use super::feature::{Feature, Tally, tally};
use crate::drive::Input;
use crate::format::{Difference, Failure, Status};
use crate::model::QueryResult;
use crate::query::{Network, Source};
use crate::worker::Finding;

/// One batch, an awkward size, and single events.
const BATCH_SIZES: [usize; 3] = [20_000, 7, 1];

/// Gives an engine's results on an input, as [`Harness::results`](crate::worker::Harness::results) does.
pub type Results<'a> = dyn Fn(&Input) -> Result<Finding<Vec<QueryResult>>> + Sync + 'a;

pub struct Examiner<'a> {
    pub results: &'a Results<'a>,
}

/// What an engine did with one query.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Right,
    /// With the engine's reason.
    Declined(String),
    /// It was wrong, crashed or met a limit.
    Failed,
}

/// A workload that an engine fails.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub case: Case,
    pub failure: Failure,
    /// Present where the engine ran to the end, and its results differ.
    pub difference: Option<Difference>,
}

#[derive(Default)]
pub struct Report {
    /// Fewer than were given, if the engine hung.
    pub cases: usize,
    /// Each query that was tried, with the features that it uses.
    pub queries: Vec<(Vec<&'static Feature>, Outcome)>,
    /// The right results that were seen at each batch size.
    pub results: usize,
    pub counterexamples: Vec<Counterexample>,
}

impl Report {
    pub fn count(&self, is_counted: impl Fn(&Outcome) -> bool) -> usize {
        self.queries.iter().filter(|(_, outcome)| is_counted(outcome)).count()
    }

    /// One for each of [`FEATURES`](super::FEATURES), in order.
    pub fn features(&self) -> Vec<Tally> {
        tally(&self.queries)
    }

    /// The engine's reasons for declining, from the most frequent.
    pub fn reasons(&self) -> Vec<(&str, usize)> {
        let mut counts = BTreeMap::new();
        for (_, outcome) in &self.queries {
            if let Outcome::Declined(reason) = outcome {
                *counts.entry(reason.as_str()).or_insert(0) += 1;
            }
        }
        let mut reasons = Vec::from_iter(counts);
        reasons.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        reasons
    }

    fn note(&mut self, verdict: Verdict) -> Outcome {
        match verdict {
            Verdict::Right => Outcome::Right,
            Verdict::Declined(reason) => Outcome::Declined(reason),
            Verdict::Failed(counterexample) => {
                self.counterexamples.push(*counterexample);
                Outcome::Failed
            }
        }
    }

    fn has_hung(&self) -> bool {
        self.counterexamples.iter().any(|each| each.failure.status == Status::Timeout)
    }
}

pub(super) enum Verdict {
    Right,
    Declined(String),
    Failed(Box<Counterexample>),
}

impl Examiner<'_> {
    /// Examines the cases on all cores, and calls `on_case` after each. It stops early if the engine
    /// hangs, since each hang costs a whole timeout.
    ///
    /// # Errors
    /// If a case is no valid workload, or the engine's file does not fit the contract.
    pub fn examine(
        &self,
        cases: impl Iterator<Item = Case> + Send,
        on_case: &(dyn Fn() + Sync),
    ) -> Result<Report> {
        let (cases, has_hung) = (Mutex::new(cases.enumerate()), AtomicBool::new(false));
        let next_case = || cases.lock().ok()?.next().filter(|_| !has_hung.load(Ordering::Relaxed));
        let work = || -> Result<Vec<(usize, Report)>> {
            let mut reports = Vec::new();
            while let Some((number, case)) = next_case() {
                let report = self.examine_case(&case)?;
                has_hung.fetch_or(report.has_hung(), Ordering::Relaxed);
                reports.push((number, report));
                on_case();
            }
            Ok(reports)
        };
        let shares: Result<Vec<_>> = thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, |cores| cores.get());
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().expect("examining does not panic"))
                .collect()
        });
        let mut whole = Report::default();
        for report in BTreeMap::from_iter(shares?.into_iter().flatten()).into_values() {
            whole.cases += 1;
            whole.queries.extend(report.queries);
            whole.results += report.results;
            whole.counterexamples.extend(report.counterexamples);
        }
        Ok(whole)
    }

    fn examine_case(&self, case: &Case) -> Result<Report> {
        let Prepared { network, due, .. } = case.prepare()?;
        let mut report = Report::default();
        let outcomes = match self.judge_at_each_size(case)? {
            Verdict::Right => vec![Outcome::Right; network.queries.len()],
            Verdict::Failed(hang) if hang.failure.status == Status::Timeout => {
                report.counterexamples.push(*hang);
                vec![Outcome::Failed; network.queries.len()]
            }
            whole => self.query_by_query(case, &network, whole, &mut report)?,
        };
        report.results = due
            .iter()
            .filter(|result| outcomes.get(result.result.query as usize) == Some(&Outcome::Right))
            .count();
        report.queries = network.queries.iter().map(Feature::of).zip(outcomes).collect();
        Ok(report)
    }

    /// Each query's outcome, where the `whole` case was declined or failed.
    fn query_by_query(
        &self,
        case: &Case,
        network: &Network,
        whole: Verdict,
        report: &mut Report,
    ) -> Result<Vec<Outcome>> {
        let mut outcomes: Vec<Outcome> = Vec::new();
        for (id, query) in network.queries.iter().enumerate() {
            let mut feeders = query.sources().into_iter().filter_map(Source::query);
            let outcome = match feeders
                .find(|&feeder| matches!(outcomes[feeder], Outcome::Declined(_)))
            {
                Some(declined) => outcomes[declined].clone(),
                None => report.note(self.judge_at_each_size(&case.with_queries(network, &[id]))?),
            };
            outcomes.push(outcome);
            if report.has_hung() {
                break;
            }
        }
        // Queries that are right alone may still be wrong together.
        let right: Vec<usize> =
            (0..outcomes.len()).filter(|&id| outcomes[id] == Outcome::Right).collect();
        let together = match right.len() {
            all if all == network.queries.len() => whole,
            0 | 1 => Verdict::Right,
            _ => self.judge_at_each_size(&case.with_queries(network, &right))?,
        };
        if report.note(together) == Outcome::Failed {
            right.into_iter().for_each(|id| outcomes[id] = Outcome::Failed);
        }
        Ok(outcomes)
    }

    fn judge_at_each_size(&self, case: &Case) -> Result<Verdict> {
        let mut prepared = case.prepare()?;
        for batch_size in BATCH_SIZES {
            prepared.input = Input { batch_size, ..prepared.input };
            match self.judge(&case.with_batch_size(batch_size), &prepared)? {
                Verdict::Right => {}
                verdict => return Ok(verdict),
            }
        }
        Ok(Verdict::Right)
    }

    pub(super) fn judge(&self, case: &Case, prepared: &Prepared) -> Result<Verdict> {
        let emitted = (self.results)(&prepared.input)?;
        let (failure, difference) = match match emitted {
            Ok(given) => {
                Ok(crate::verify::difference_between(&prepared.network, &prepared.due, &given)?)
            }
            Err(failure) => Err(failure),
        } {
            Ok(None) => return Ok(Verdict::Right),
            Ok(difference) => {
                (Failure::new(Status::Wrong, "its results differ from the oracle's"), difference)
            }
            Err(Failure { status: Status::Unsupported, reason, .. }) => {
                // The host puts the query's name before the engine's own words.
                let own_words = reason.split_once("`: ").map_or(&*reason, |(_, rest)| rest);
                return Ok(Verdict::Declined(own_words.to_string()));
            }
            Err(failure) => (failure, None),
        };
        Ok(Verdict::Failed(Box::new(Counterexample { case: case.clone(), failure, difference })))
    }
}
