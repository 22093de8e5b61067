//! The parent's handle on a worker process.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};

use super::message::Message;
use super::serve::{Job, WORKER_ARGUMENT};
use crate::format::{Failure, Status};

/// Ends the process when dropped. A worker also ends itself when its parent has gone.
pub(super) struct WorkerProcess {
    process: Child,
    /// None only while it is being dropped.
    output: Option<BufReader<ChildStdout>>,
    runs_program: bool,
}

impl WorkerProcess {
    pub fn start(program: &Path, job: &Job) -> Result<WorkerProcess> {
        let mut command = Command::new(program);
        command.arg(WORKER_ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command
            .spawn()
            .with_context(|| format!("cannot start {} as a worker", program.display()))?;
        let output = process.stdout.take().map(BufReader::new);
        let mut worker = WorkerProcess { process, output, runs_program: job.runs_program };
        worker.tell(job)?;
        Ok(worker)
    }

    pub fn tell(&mut self, message: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(message).context("a path is not UTF-8; rename it")?;
        line.push(b'\n');
        // A worker that has died already is explained by its exit status, not by this write.
        let _ = self.process.stdin.as_mut().expect("it is piped").write_all(&line);
        Ok(())
    }

    /// Waits for the next message. A worker that has died counts as saying that its engine crashed.
    pub fn hear(&mut self) -> Result<Message> {
        let mut line = Vec::new();
        self.output.as_mut().expect("it is piped").read_until(b'\n', &mut line)?;
        if line.ends_with(b"\n") {
            return serde_json::from_slice(&line).context("cannot understand the worker process");
        }
        let status = self.process.wait()?;
        if let Some(SIGINT | SIGTERM | SIGHUP | SIGKILL) = status.signal() {
            bail!(
                "a worker process was ended from outside ({status}); is the machine out of memory?"
            );
        }
        Ok(Message::Failed(Failure::new(Status::Crashed, format!("its process died ({status})"))))
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        // With its pipes closed, a worker leaves at its next report of progress. One that runs a
        // program is given that time, to end the program's processes and remove its files.
        self.output = None;
        self.process.stdin = None;
        if !self.runs_program {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
