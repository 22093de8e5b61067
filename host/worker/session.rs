//! Asks one engine about many small inputs, with few starts of its process.

use std::sync::Mutex;

use anyhow::{Result, bail};

use super::harness::{Finding, Harness};
use super::process::WorkerProcess;
use super::task::SendEach;
use crate::engine::Engine;
use crate::format::{Failure, Status};
use crate::model::QueryResult;
use crate::workload::Input;

const MOST_RESULTS_HELD: usize = 2_000_000;

/// Keeps a worker for each thread that asks at once. One whose engine has failed is not used again.
pub struct Session<'a> {
    harness: &'a Harness,
    engine: &'a Engine,
    crashes: Option<u32>,
    idle: Mutex<Vec<WorkerProcess>>,
}

impl<'a> Session<'a> {
    pub fn new(harness: &'a Harness, engine: &'a Engine) -> Session<'a> {
        Session { harness, engine, crashes: None, idle: Mutex::default() }
    }

    /// Each pass then has checkpoints and so many crashes.
    pub fn with_crashes(self, crashes: Option<u32>) -> Session<'a> {
        Session { crashes, ..self }
    }

    /// The engine's results, unverified.
    ///
    /// # Errors
    /// If the input or the engine's file is bad.
    pub fn results(&self, input: &Input) -> Result<Finding<Vec<QueryResult>>> {
        let idle = self.idle.lock().expect("nothing panics while it is held").pop();
        let mut worker = match idle {
            Some(worker) => worker,
            None => self
                .harness
                .start(SendEach { engine: self.engine.clone(), crashes: self.crashes })?,
        };
        worker.tell(input)?;
        let mut results = Vec::new();
        let heard = self.harness.listen::<Option<Failure>>(&mut worker, &|_| {}, &mut |result| {
            results.push(result);
            if results.len() > MOST_RESULTS_HELD {
                let reason = format!("emitted over {MOST_RESULTS_HELD} results");
                bail!(Failure::new(Status::Wrong, reason));
            }
            Ok(())
        });
        match heard {
            Ok(Ok(objection)) => {
                self.idle.lock().expect("nothing panics while it is held").push(worker);
                Ok(objection.map_or(Ok(results), Err))
            }
            Ok(Err(failure)) => Ok(Err(failure)),
            Err(error) => error.downcast().map(Err),
        }
    }
}
