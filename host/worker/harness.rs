//! The parent's side of a worker process.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::message::Message;
use super::monitor::Monitor;
use super::serve::{Job, WORKER_ARGUMENT};
use super::task::{Subject, Task};
use crate::cache::Cache;
use crate::drive::Input;
use crate::engine::Engine;
use crate::format::{Failure, Limits, Loaded, Status};
use crate::model::QueryResult;
use crate::verify::Answer;

/// How many results [`Harness::results`] will hold.
const MOST_RESULTS_HELD: usize = 2_000_000;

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
    pub monitor: Option<Arc<dyn Monitor>>,
}

impl Harness {
    pub fn new(program: impl Into<PathBuf>, cache: Cache) -> Harness {
        Harness { program: program.into(), cache, limits: Limits::default(), monitor: None }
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
        self.ask(Task::Load(engine.clone()), 0, &|_| {})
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
        let answer = self.ask(Task::Answer(input.clone()), input.events(), progress)?;
        let may_recur = !input.is_unseen;
        if let (Ok(answer), true) = (&answer, may_recur) {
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
        let premature = self.converse(Task::Results(subject), &|_| {}, sink)?;
        Ok(premature.and_then(|premature: Option<Failure>| premature.map_or(Ok(()), Err)))
    }

    /// An engine's results on a small input, unverified.
    ///
    /// # Errors
    /// If the input or the engine's file is bad.
    pub fn results(&self, engine: &Engine, input: &Input) -> Result<Finding<Vec<QueryResult>>> {
        let mut results = Vec::new();
        let outcome = self.each_result(engine, input, &mut |result| {
            results.push(result);
            if results.len() > MOST_RESULTS_HELD {
                bail!(Failure::new(
                    Status::Wrong,
                    format!("emitted over {MOST_RESULTS_HELD} results")
                ));
            }
            Ok(())
        });
        let finding = outcome.or_else(|error| error.downcast().map(Err))?;
        Ok(finding.map(|()| results))
    }

    /// Where a sandboxed engine spends its time, as JSON for the Firefox profiler.
    ///
    /// # Errors
    /// If the input or the engine's file is bad.
    pub fn profile(&self, engine: &Engine, input: &Input) -> Result<Finding<String>> {
        self.ask(
            Task::Profile(Subject { engine: engine.clone(), input: input.clone(), seed: 0 }),
            0,
            &|_| {},
        )
    }

    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        task: Task,
        events: u64,
        progress: Progress,
    ) -> Result<Finding<T>> {
        self.converse(task, &|done| progress(done as f64 / events.max(1) as f64), &mut |_| Ok(()))
    }

    fn converse<T: DeserializeOwned>(
        &self,
        task: Task,
        on_events: &dyn Fn(u64),
        on_result: &mut dyn FnMut(QueryResult) -> Result<()>,
    ) -> Result<Finding<T>> {
        let mut limits = self.limits;
        if matches!(task, Task::Answer(_) | Task::Compare(..)) {
            // The oracle only estimates its state, and the watchdog must leave room for that.
            limits.memory_bytes = limits.oracle_bytes.saturating_mul(2);
        }
        let is_verbose = tracing::enabled!(tracing::Level::INFO);
        let job = Job {
            task,
            limits,
            cache: self.cache.clone(),
            is_verbose,
            is_watched: self.monitor.is_some(),
        };
        let mut worker = Worker::start(self, &job)?;
        let mut lines = BufReader::new(worker.process.stdout.take().expect("it is piped"));
        let mut line = Vec::new();
        let mut snapshot = None;
        while lines.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            match serde_json::from_slice(&line).context("cannot understand the worker process")? {
                Message::Progress(events) => {
                    on_events(events);
                    if let Some(monitor) = &self.monitor {
                        monitor
                            .exchange(snapshot.take())?
                            .iter()
                            .try_for_each(|command| worker.tell(command))?;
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
            line.clear();
        }
        let status = worker.process.wait()?;
        if let Some(libc::SIGINT | libc::SIGTERM | libc::SIGHUP | libc::SIGKILL) = status.signal() {
            bail!(
                "a worker process was ended from outside ({status}); is the machine out of memory?"
            );
        }
        Ok(Err(Failure::new(Status::Crashed, format!("its process died ({status})"))))
    }
}

/// Ends the process when dropped. A worker also ends itself when its parent has gone.
struct Worker {
    process: Child,
    /// A program is killed, not asked to leave, so its temporary files are removed for it.
    _temporary: Option<TempDir>,
}

impl Worker {
    fn start(harness: &Harness, job: &Job) -> Result<Worker> {
        let cannot_start = || format!("cannot start {} as a worker", harness.program.display());
        let mut command = Command::new(&harness.program);
        command.arg(WORKER_ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped());
        let temporary = (!job.task.is_sandboxed()).then(TempDir::new).transpose()?;
        command.envs(temporary.iter().map(|folder| ("TMPDIR", folder.path())));
        let mut worker =
            Worker { process: command.spawn().with_context(cannot_start)?, _temporary: temporary };
        worker.tell(job)?;
        Ok(worker)
    }

    fn tell(&mut self, message: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(message).context("a path is not UTF-8; rename it")?;
        line.push(b'\n');
        // A worker that has died already is explained by its exit status, not by this write.
        let _ = self.process.stdin.as_mut().expect("it is piped").write_all(&line);
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
