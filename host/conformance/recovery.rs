//! Runs cases across crashes, on an engine that takes checkpoints.

use anyhow::Result;

use super::case::Case;
use super::examine::{Examiner, Verdict};
use super::report::Counterexample;
use crate::workload::Input;

/// Small enough that most cases have several checkpoints, and state at each.
const BATCH_SIZE: usize = 2;

impl Examiner<'_> {
    /// How many cases the engine got right, up to `enough`, and the first that it failed. Its
    /// results must come from passes with crashes.
    ///
    /// # Errors
    /// As [`Examiner::examine`].
    pub fn examine_recovery(
        &self,
        cases: impl Iterator<Item = Case>,
        enough: usize,
    ) -> Result<(usize, Option<Counterexample>)> {
        let mut right = 0;
        for case in cases {
            let prepared = case.prepare()?;
            let input = Input { batch_size: BATCH_SIZE, ..prepared.input.clone() };
            match self.judge(&case.with_batch_size(BATCH_SIZE), &input, &prepared)? {
                Verdict::Right => right += 1,
                Verdict::Declined(_) => {}
                Verdict::Failed(counterexample) => return Ok((right, Some(*counterexample))),
            }
            (self.on_case)();
            if right == enough {
                break;
            }
        }
        Ok((right, None))
    }
}
