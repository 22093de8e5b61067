//! Runs cases on an engine, query by query where it declines or fails some.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::Result;

use super::case::{Case, Prepared};
use super::catalog::features_of;
use super::feature::Kind;
use super::report::{Counterexample, Outcome, Report, Trial};
use crate::format::{Failure, Status};
use crate::model::QueryResult;
use crate::query::{Network, Query, Source};
use crate::verify::difference_between;
use crate::workload::Input;

/// One batch, an awkward size, and single events.
const BATCH_SIZES: [usize; 3] = [20_000, 7, 1];

/// Gives an engine's results on an input, or says why it gave none.
pub type Results<'a> = dyn Fn(&Input) -> Result<Result<Vec<QueryResult>, Failure>> + Sync + 'a;

pub struct Examiner<'a> {
    pub results: &'a Results<'a>,
    /// Is called after each case.
    pub on_case: &'a (dyn Fn() + Sync),
}

pub(super) enum Verdict {
    Right,
    Declined(String),
    Failed(Box<Counterexample>),
}

impl Verdict {
    /// Keeps a counterexample in the report.
    fn outcome(self, report: &mut Report) -> Outcome {
        match self {
            Verdict::Right => Outcome::Right,
            Verdict::Declined(reason) => Outcome::Declined(reason),
            Verdict::Failed(counterexample) => {
                report.counterexamples.push(*counterexample);
                Outcome::Failed
            }
        }
    }
}

impl Examiner<'_> {
    /// Examines the cases on all cores, and adds them to the report. It stops early if the engine
    /// hangs, since each hang costs a whole timeout.
    ///
    /// # Errors
    /// If a case is no valid workload, or the engine's file does not fit the contract.
    pub fn examine(
        &self,
        cases: impl Iterator<Item = Case> + Send,
        report: &mut Report,
    ) -> Result<()> {
        if !report.has_hung() {
            self.examine_each(cases)?.into_iter().for_each(|found| report.absorb(found));
        }
        Ok(())
    }

    /// A report for each case in order, up to a hang.
    pub(super) fn examine_each(
        &self,
        cases: impl Iterator<Item = Case> + Send,
    ) -> Result<Vec<Report>> {
        let (cases, has_hung) = (Mutex::new(cases.enumerate()), AtomicBool::new(false));
        let next_case = || cases.lock().ok()?.next().filter(|_| !has_hung.load(Ordering::Relaxed));
        let work = || -> Result<Vec<(usize, Report)>> {
            let mut reports = Vec::new();
            while let Some((number, case)) = next_case() {
                let report = self.examine_case(&case)?;
                has_hung.fetch_or(report.has_hung(), Ordering::Relaxed);
                reports.push((number, report));
                (self.on_case)();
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
        Ok(BTreeMap::from_iter(shares?.into_iter().flatten()).into_values().collect())
    }

    fn examine_case(&self, case: &Case) -> Result<Report> {
        let prepared = case.prepare()?;
        let Prepared { network, due, .. } = &prepared;
        let mut report = Report { cases: 1, ..Report::default() };
        let all = |outcome: Outcome| {
            network.queries.iter().map(|query| trial(query, outcome.clone(), false)).collect()
        };
        let trials: Vec<Trial> = match self.judge_at_each_size(case, &prepared)? {
            Verdict::Right => all(Outcome::Right),
            Verdict::Failed(hang) if hang.failure.status == Status::Timeout => {
                report.counterexamples.push(*hang);
                all(Outcome::FailedTogether)
            }
            whole => self.query_by_query(case, network, whole, &mut report)?,
        };
        let is_right =
            |id: u32| trials.get(id as usize).is_some_and(|t| t.outcome == Outcome::Right);
        report.results = due.iter().filter(|expected| is_right(expected.result.query)).count();
        Ok(Report { trials, ..report })
    }

    /// Each query's trial, where the `whole` case was declined or failed.
    fn query_by_query(
        &self,
        case: &Case,
        network: &Network,
        whole: Verdict,
        report: &mut Report,
    ) -> Result<Vec<Trial>> {
        let judge_only = |ids: &[usize]| {
            let part = case.with_queries(network, ids);
            self.judge_at_each_size(&part, &part.prepare()?)
        };
        let mut trials: Vec<Trial> = Vec::new();
        for (id, query) in network.queries.iter().enumerate() {
            let feeders = query.sources().into_iter().filter_map(Source::query);
            let fed: Vec<&Outcome> = feeders.map(|feeder| &trials[feeder].outcome).collect();
            let is_inherited = fed.iter().any(|outcome| **outcome != Outcome::Right);
            let outcome = match fed.into_iter().find(|outcome| outcome.is_declined()) {
                Some(declined) => declined.clone(),
                None => judge_only(&[id])?.outcome(report),
            };
            trials.push(trial(query, outcome, is_inherited));
            if report.has_hung() {
                return Ok(trials);
            }
        }
        // Queries that are right alone may still be wrong together.
        let right: Vec<usize> =
            (0..trials.len()).filter(|&id| trials[id].outcome == Outcome::Right).collect();
        let together = match right.len() {
            all if all == network.queries.len() => whole,
            0 | 1 => Verdict::Right,
            _ => judge_only(&right)?,
        };
        if together.outcome(report) == Outcome::Failed {
            right.into_iter().for_each(|id| trials[id].outcome = Outcome::FailedTogether);
        }
        Ok(trials)
    }

    /// Whether the engine fails the case at the case's own batch size.
    ///
    /// # Errors
    /// As [`Examiner::examine`].
    pub fn fails(&self, case: &Case) -> Result<bool> {
        let prepared = case.prepare()?;
        Ok(matches!(self.judge(case, &prepared.input, &prepared)?, Verdict::Failed(_)))
    }

    fn judge_at_each_size(&self, case: &Case, prepared: &Prepared) -> Result<Verdict> {
        for batch_size in BATCH_SIZES {
            let input = Input { batch_size, ..prepared.input.clone() };
            match self.judge(&case.with_batch_size(batch_size), &input, prepared)? {
                Verdict::Right => {}
                verdict => return Ok(verdict),
            }
        }
        Ok(Verdict::Right)
    }

    pub(super) fn judge(&self, case: &Case, input: &Input, prepared: &Prepared) -> Result<Verdict> {
        let (failure, difference) = match (self.results)(input)? {
            Ok(given) => match difference_between(&prepared.network, &prepared.due, &given)? {
                None => return Ok(Verdict::Right),
                some => (Failure::new(Status::Wrong, "its results differ from the oracle's"), some),
            },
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

fn trial(query: &Query, outcome: Outcome, is_inherited: bool) -> Trial {
    Trial { kind: Kind::of(query), features: features_of(query), outcome, is_inherited }
}
