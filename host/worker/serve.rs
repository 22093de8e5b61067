//! The child process that does one task.

use std::io;
use std::os::unix::process::parent_id;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::message::{Message, exit, send};
use super::task::{Site, Task};
use super::watchdog::{TICK, Watchdog};
use crate::cache::Cache;
use crate::drive::Watch;
use crate::engine::ProcessGroup;
use crate::format::{Command, Limits};

/// The first argument that makes the program a worker.
pub(crate) const WORKER_ARGUMENT: &str = "--internal-worker";

/// The first line on a worker's standard input.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub task: Task,
    pub limits: Limits,
    pub cache: Cache,
    pub is_verbose: bool,
    /// Further lines are [`Command`]s, and a paced run sends snapshots.
    pub is_watched: bool,
}

/// Does the job on standard input, and ends the process.
pub(crate) fn serve(start_logging: impl FnOnce(bool)) -> ! {
    let last = match work(start_logging) {
        Ok(reply) => Message::Done(reply),
        Err(error) => match error.downcast() {
            Ok(failure) => Message::Failed(failure),
            Err(error) => Message::Refused(format!("{error:#}")),
        },
    };
    end_with(&last)
}

fn work(start_logging: impl FnOnce(bool)) -> Result<serde_json::Value> {
    let parent = parent_id();
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line).context("the worker cannot read its job")?;
    start_logging(job.is_verbose);

    let watch = Arc::new(Watch::default());
    let watched = watch.clone();
    let mut watchdog = Watchdog::new(job.limits, job.task.waits_ns(job.is_watched));
    std::thread::spawn(move || {
        while parent_id() == parent {
            std::thread::sleep(TICK);
            if let Err(failure) = watchdog.tick(&watched) {
                end_with(&Message::Failed(failure));
            }
            send(&Message::Progress(watched.events()));
        }
        exit()
    });
    let commands = job.is_watched.then(listen_for_commands);
    job.task.perform(&Site { cache: &job.cache, limits: job.limits, watch: &watch, commands })
}

fn listen_for_commands() -> Receiver<Command> {
    let (sender, commands) = channel();
    std::thread::spawn(move || {
        let mut commands =
            io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        commands.try_for_each(|command| sender.send(command))
    });
    commands
}

/// The parent kills the worker on reading this, so a native engine is ended first. Holding the
/// output keeps the other thread from reporting that as a crash.
fn end_with(last: &Message) -> ! {
    let _held = io::stdout().lock();
    ProcessGroup::kill_current();
    send(last);
    exit()
}
