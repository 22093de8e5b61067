//! The oracle over a whole input, for a sink that can fail.

use anyhow::Result;

use super::runner::Oracle;
use crate::model::{Batch, Expected, QueryResult};

impl Oracle {
    /// Hands every result to `sink`, and stops after the batch in which that fails.
    ///
    /// # Errors
    /// If a batch or `sink` fails, or with an [`OracleLimit`](super::OracleLimit).
    pub fn each_result(
        self,
        batches: impl Iterator<Item = Result<Batch>>,
        mut sink: impl FnMut(QueryResult) -> Result<()>,
    ) -> Result<()> {
        self.each_expected(batches, |expected| sink(expected.result))
    }

    /// As [`Oracle::each_result`], with how far each float of a right engine may be off.
    ///
    /// # Errors
    /// If a batch or `sink` fails, or with an [`OracleLimit`](super::OracleLimit).
    pub fn each_expected(
        mut self,
        batches: impl Iterator<Item = Result<Batch>>,
        mut sink: impl FnMut(Expected) -> Result<()>,
    ) -> Result<()> {
        for batch in batches.map(Some).chain([None]) {
            let mut outcome = Ok(());
            self.advance(batch.transpose()?.as_ref(), &mut |expected, _| {
                if outcome.is_ok() {
                    outcome = sink(expected);
                }
            })?;
            outcome?;
        }
        Ok(())
    }
}
