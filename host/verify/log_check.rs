//! Checks a log of results against the oracle.

use std::path::Path;

use anyhow::Result;

use super::differ::{Differ, Side, Slice};
use super::log_reader::{LogReader, Part};
use super::sampling::Sampling;
use crate::format::Difference;
use crate::model::QueryResult;
use crate::oracle::Oracle;
use crate::workload::{Survey, Workload};

/// What a log is expected to hold.
pub struct LogCheck {
    pub sampling: Sampling,
    /// The log is any part of the answer, so only results that are not due count against it.
    pub is_partial: bool,
    pub ignored: Vec<Part>,
}

impl LogCheck {
    /// How many results the log holds, and how it differs from the oracle's answer, if it does.
    ///
    /// # Errors
    /// If the log or the input cannot be read, or the oracle meets a limit.
    pub fn run(
        &self,
        log: &Path,
        workload: &Workload,
        survey: &Survey,
    ) -> Result<(u64, Option<Difference>)> {
        let mut slices = vec![Slice::default()];
        let mut logged = 0;
        while let Some(slice) = slices.pop() {
            let mut differ = Differ::new(slice);
            let expected;
            (expected, logged) = self.compare(log, workload, survey, &mut differ)?;
            match differ.report(&workload.network, expected, logged) {
                Some(difference) if !self.is_partial => return Ok((logged, Some(difference))),
                Some(difference) if !difference.first_extra.is_empty() => {
                    return Ok((
                        logged,
                        Some(Difference { missing: 0, first_missing: Vec::new(), ..difference }),
                    ));
                }
                _ => slices.extend(slice.rest(differ.slice)),
            }
        }
        Ok((logged, None))
    }

    /// Reads the log in step with the oracle, so that little is held if it is roughly in order.
    fn compare(
        &self,
        log: &Path,
        workload: &Workload,
        survey: &Survey,
        differ: &mut Differ,
    ) -> Result<(u64, u64)> {
        let mut lines = LogReader::open(log, &workload.network, &self.ignored)?;
        let (mut expected, mut logged) = (0, 0);
        let mut add_logged = |differ: &mut Differ| -> Result<bool> {
            let Some(result) = lines.next()? else { return Ok(false) };
            logged += 1;
            differ.add(Side::Engine, result)?;
            Ok(true)
        };
        let batches = workload.batches(survey, workload.batch_size.min(1000));
        Oracle::new(&workload.network, survey.earliest_ns).each_result(batches, |result| {
            if self.sampling.takes(&result) {
                expected += 1;
                differ.add(Side::Oracle, blanked(result, &self.ignored))?;
                add_logged(differ)?;
            }
            Ok(())
        })?;
        while add_logged(differ)? {}
        Ok((expected, logged))
    }
}

fn blanked(mut result: QueryResult, ignored: &[Part]) -> QueryResult {
    for part in ignored {
        match part {
            Part::Time => result.time_ns = 0,
            Part::Trigger => result.trigger = None,
            Part::Target => result.target = 0,
        }
    }
    result
}
