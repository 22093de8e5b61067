//! The parent's handle on a worker process.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use wait4::Wait4;

use super::message::Message;
use super::serve::{Job, WORKER_ARGUMENT};
use crate::format::{Failure, Status};

static ENDED_WORKERS_CPU: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// The processor time of all workers that have ended, which a list of processes no longer shows.
pub fn ended_workers_cpu() -> Duration {
    *ENDED_WORKERS_CPU.lock().expect("nothing panics while it is held")
}

/// Ends the process when dropped. A worker also ends itself when its parent has gone.
pub(super) struct WorkerProcess {
    /// None once it has ended.
    process: Option<Child>,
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
        let mut worker =
            WorkerProcess { process: Some(process), output, runs_program: job.runs_program };
        worker.tell(job)?;
        Ok(worker)
    }

    pub fn tell(&mut self, message: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(message).context("a path is not UTF-8; rename it")?;
        line.push(b'\n');
        // A worker that has died already is explained by its exit status, not by this write.
        if let Some(process) = &mut self.process {
            let _ = process.stdin.as_mut().expect("it is piped").write_all(&line);
        }
        Ok(())
    }

    /// Waits for the next message. A worker that has died counts as saying that its engine crashed.
    pub fn hear(&mut self) -> Result<Message> {
        let mut line = Vec::new();
        self.output.as_mut().expect("it is piped").read_until(b'\n', &mut line)?;
        if line.ends_with(b"\n") {
            return serde_json::from_slice(&line).context("cannot understand the worker process");
        }
        let status = self.wait()?;
        if let Some(SIGINT | SIGTERM | SIGHUP | SIGKILL) = status.signal() {
            bail!(
                "a worker process was ended from outside ({status}); is the machine out of memory?"
            );
        }
        Ok(Message::Failed(Failure::new(Status::Crashed, format!("its process died ({status})"))))
    }

    /// Closes its standard input, and waits for its end.
    fn wait(&mut self) -> Result<ExitStatus> {
        let ended = self.process.take().context("the worker has ended already")?.wait4()?;
        let mut total = ENDED_WORKERS_CPU.lock().expect("nothing panics while it is held");
        *total += ended.rusage.utime + ended.rusage.stime;
        Ok(ended.status)
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        // With its pipes closed, a worker leaves at its next report of progress. One that runs a
        // program is given that time, to end the program's processes and remove its files.
        self.output = None;
        if let Some(process) = &mut self.process
            && !self.runs_program
        {
            let _ = process.kill();
        }
        let _ = self.wait();
    }
}
