//! The oracle over a whole input, for a sink that can fail.

use anyhow::Result;

use super::Oracle;
use crate::model::{Batch, Expected, QueryResult, Value};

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

    /// As [`Oracle::each_result`], with one rounding as the error of every float.
    ///
    /// # Errors
    /// The same.
    pub fn each_expected(
        self,
        batches: impl Iterator<Item = Result<Batch>>,
        mut sink: impl FnMut(Expected) -> Result<()>,
    ) -> Result<()> {
        let error = |value: &Value| match value {
            Value::Float(number) => f64::EPSILON * number.abs(),
            _ => 0.0,
        };
        self.each_result(batches, |result| {
            sink(Expected { errors: result.values.iter().map(error).collect(), result })
        })
    }
}
