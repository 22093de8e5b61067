//! Checks a log of results against the oracle.

use std::path::Path;

use anyhow::Result;

use super::differ::Differ;
use super::log_reader::{LogReader, Part};
use super::sampling::Sampling;
use crate::format::Difference;
use crate::model::Expected;
use crate::oracle::Oracle;
use crate::workload::{Survey, Workload};

/// What a log is expected to hold.
pub struct LogCheck {
    pub sampling: Sampling,
    /// The log is any part of the answer, so only results that are not due count against it.
    pub is_partial: bool,
    pub ignored: Vec<Part>,
    /// The most state that the oracle may hold.
    pub oracle_bytes: u64,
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
        let network = &workload.network;
        let mut lines = LogReader::open(log, network, &self.ignored)?;
        let mut differ = Differ::new(network);
        let mut logged = 0;
        let mut add_logged = |differ: &mut Differ| -> Result<bool> {
            let Some(result) = lines.next()? else { return Ok(false) };
            logged += 1;
            differ.add_given(result)?;
            Ok(true)
        };
        // The log is read in step with the oracle, so that little is held if it is roughly in order.
        let oracle = Oracle::with_limit(network, survey.earliest_ns, self.oracle_bytes as usize);
        oracle.each_expected(
            workload.batches(survey, workload.batch_size.min(1000)),
            |expected| {
                if self.sampling.takes(&expected.result) {
                    differ.add_due(self.without_ignored_parts(expected))?;
                    add_logged(&mut differ)?;
                }
                Ok(())
            },
        )?;
        while add_logged(&mut differ)? {}

        let difference = match differ.finish()? {
            Some(difference) if self.is_partial && difference.extra == 0 => None,
            Some(difference) if self.is_partial => {
                Some(Difference { missing: 0, first_missing: Vec::new(), ..difference })
            }
            difference => difference,
        };
        Ok((logged, difference))
    }

    fn without_ignored_parts(&self, mut expected: Expected) -> Expected {
        for part in &self.ignored {
            match part {
                Part::Time => expected.result.time_ns = 0,
                Part::Trigger => expected.result.trigger = None,
                Part::Target => expected.result.target = 0,
            }
        }
        expected
    }
}
