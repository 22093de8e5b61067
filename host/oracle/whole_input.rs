//! The oracle over a whole input, for a sink that can fail.

use anyhow::Result;

use super::Oracle;
use crate::model::{Batch, QueryResult};

impl Oracle {
    /// Hands every result to `sink`, and stops after the batch in which that fails.
    ///
    /// # Errors
    /// If a batch or `sink` fails, or with an [`OracleLimit`](super::OracleLimit).
    pub fn each_result(
        mut self,
        batches: impl Iterator<Item = Result<Batch>>,
        mut sink: impl FnMut(QueryResult) -> Result<()>,
    ) -> Result<()> {
        let mut pass_on = |outcome: &mut Result<()>, result| {
            if outcome.is_ok() {
                *outcome = sink(result);
            }
        };
        for batch in batches {
            let mut outcome = Ok(());
            self.push(&batch?, &mut |result| pass_on(&mut outcome, result))?;
            outcome?;
        }
        let mut outcome = Ok(());
        self.finish(&mut |result| pass_on(&mut outcome, result))?;
        outcome
    }
}
