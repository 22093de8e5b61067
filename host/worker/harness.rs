//! Asks workers to do tasks.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;

use super::message::Message;
use super::monitor::Monitor;
use super::process::WorkerProcess;
use super::serve::Job;
use super::site::Subject;
use super::task::{Load, Profile, SendResults, Solve, Task};
use crate::cache::Cache;
use crate::engine::Engine;
use crate::format::{Failure, Limits, Loaded, Status};
use crate::model::QueryResult;
use crate::verify::Answer;
use crate::workload::Input;

/// What was learnt of an engine. An error around this is the caller's or the input's fault.
pub type Finding<T> = Result<T, Failure>;

/// Is told now and then which share of a task is done, from 0 to 1.
pub type Progress<'a> = &'a dyn Fn(f64);

/// Runs engines and the oracle, each task in a process of its own.
#[derive(Clone)]
pub struct Harness {
    /// The `cepbench` binary, of this very version.
    pub program: PathBuf,
    pub cache: Cache,
    pub limits: Limits,
    /// Measured passes are spread over so many threads.
    pub threads: Option<u32>,
    pub monitor: Option<Arc<dyn Monitor>>,
}

impl Harness {
    pub fn new(program: impl Into<PathBuf>, cache: Cache) -> Harness {
        Harness {
            program: program.into(),
            cache,
            limits: Limits::default(),
            threads: None,
            monitor: None,
        }
    }

    /// For a program that serves as its own worker, as `cepbench` does.
    ///
    /// # Errors
    /// If the system cannot say where the program is.
    pub fn of_this_program() -> Result<Harness> {
        let program = std::env::current_exe().context("cannot find the running program")?;
        Ok(Harness::new(program, Cache::of_user()))
    }

    /// Compiles an engine, and asks it to describe itself and accept its options.
    ///
    /// # Errors
    /// If its file does not fit the contract, or it refuses an option.
    pub fn load(&self, engine: &Engine) -> Result<Finding<Loaded>> {
        self.ask(Load(engine.clone()), 0, &|_| {})
    }

    /// The oracle's answer, from the cache if it is there.
    ///
    /// # Errors
    /// If the input cannot be read. An oracle that meets a limit is a finding of `unverified`.
    pub fn answer(&self, input: &Input, progress: Progress) -> Result<Finding<Answer>> {
        // Another build may have a corrected oracle.
        let build =
            std::fs::metadata(&self.program).map(|file| (file.len(), file.modified().ok())).ok();
        let events = (&input.survey.sha256, input.events());
        let key = format!("answer {build:?} {events:?} {:?}", input.network()?);
        if let Some(answer) =
            self.cache.get(&key).and_then(|json| serde_json::from_slice(&json).ok())
        {
            return Ok(Ok(answer));
        }
        let answer = self.ask(Solve(input.clone()), input.events(), progress)?;
        if let Ok(answer) = &answer
            && !input.is_unseen
        {
            self.cache.put(&key, &serde_json::to_vec(answer)?);
        }
        Ok(answer.map_err(|failure| {
            Failure::new(
                Status::Unverified,
                format!("the oracle gave no answer: {}", failure.reason),
            )
        }))
    }

    /// Hands an engine's results to `sink` as they come, unverified.
    ///
    /// # Errors
    /// If the input or the engine's file is bad, or `sink` fails.
    pub fn each_result(
        &self,
        engine: &Engine,
        input: &Input,
        sink: &mut dyn FnMut(QueryResult) -> Result<()>,
    ) -> Result<Finding<()>> {
        let subject = Subject { engine: engine.clone(), input: input.clone(), seed: 0 };
        let premature = self.converse(SendResults(subject), &|_| {}, sink)?;
        Ok(match premature {
            Ok(None) => Ok(()),
            Ok(Some(failure)) | Err(failure) => Err(failure),
        })
    }

    /// Where a sandboxed engine spends its time, as JSON for the Firefox profiler.
    ///
    /// # Errors
    /// If the input or the engine's file is bad.
    pub fn profile(&self, engine: &Engine, input: &Input) -> Result<Finding<String>> {
        let subject = Subject { engine: engine.clone(), input: input.clone(), seed: 0 };
        self.ask(Profile(subject), 0, &|_| {})
    }

    /// `events` is how many the task goes through, for its progress.
    pub(super) fn ask<T: Task>(
        &self,
        task: T,
        events: u64,
        progress: Progress,
    ) -> Result<Finding<T::Reply>> {
        self.converse(task, &|done| progress(done as f64 / events.max(1) as f64), &mut |_| Ok(()))
    }

    fn converse<T: Task>(
        &self,
        task: T,
        on_events: &dyn Fn(u64),
        on_result: &mut dyn FnMut(QueryResult) -> Result<()>,
    ) -> Result<Finding<T::Reply>> {
        self.listen(&mut self.start(task)?, on_events, on_result)
    }

    pub(super) fn start(&self, task: impl Task) -> Result<WorkerProcess> {
        WorkerProcess::start(&self.program, &self.job(task))
    }

    /// Takes a worker's messages up to its next reply.
    pub(super) fn listen<Reply: DeserializeOwned>(
        &self,
        worker: &mut WorkerProcess,
        on_events: &dyn Fn(u64),
        on_result: &mut dyn FnMut(QueryResult) -> Result<()>,
    ) -> Result<Finding<Reply>> {
        let mut snapshot = None;
        loop {
            match worker.hear()? {
                Message::Progress(events) => {
                    on_events(events);
                    if let Some(monitor) = &self.monitor {
                        for command in monitor.exchange(snapshot.take())? {
                            worker.tell(&command)?;
                        }
                    }
                }
                Message::Snapshot(latest) => snapshot = Some(latest),
                Message::Results(results) => {
                    results.into_iter().try_for_each(|sent| on_result(sent.0))?
                }
                Message::Done(reply) => return Ok(Ok(serde_json::from_value(reply)?)),
                Message::Failed(failure) => return Ok(Err(failure)),
                Message::Refused(reason) => bail!(reason),
            }
        }
    }

    fn job(&self, task: impl Task) -> Job {
        let is_watched = self.monitor.is_some();
        let mut limits = self.limits;
        if task.engine().is_none() {
            // The oracle only estimates its state, and the watchdog must leave room for that.
            limits.memory_bytes = limits.oracle_bytes.saturating_mul(2);
        }
        let waits_ns = match task.schedule_ns() {
            // A person may pause a run for any time.
            Some(_) if is_watched => u64::MAX,
            schedule_ns => schedule_ns.unwrap_or(0),
        };
        Job {
            limits,
            threads: self.threads,
            waits_ns,
            cache: self.cache.clone(),
            runs_program: task.engine().is_some_and(|engine| !engine.is_sandboxed()),
            is_verbose: tracing::enabled!(tracing::Level::INFO),
            is_watched,
            task: task.into(),
        }
    }
}
