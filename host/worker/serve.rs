//! The child process that does one task.

use std::io;
use std::os::unix::process::parent_id;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::message::{Message, exit, send};
use super::site::Site;
use super::task::AnyTask;
use super::watchdog::{TICK, Watchdog};
use crate::cache::Cache;
use crate::drive::{Snapshot, Viewer, Watch};
use crate::engine::ProcessGroup;
use crate::format::{Command, Limits};

/// The first argument that makes the program a worker.
pub(crate) const WORKER_ARGUMENT: &str = "--internal-worker";

/// The first line on a worker's standard input.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub task: AnyTask,
    pub limits: Limits,
    pub threads: Option<u32>,
    /// How long it may spend waiting, besides the limit for a pass.
    pub waits_ns: u64,
    pub cache: Cache,
    /// Then the worker has processes and files to clear away, however it ends.
    pub runs_program: bool,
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
    if job.runs_program {
        clear_away_on_signals()?;
    }

    let watch = Arc::new(Watch::default());
    start_watchdog(Watchdog::new(job.limits, job.waits_ns), watch.clone(), parent);
    let viewer = job.is_watched.then(ParentViewer::listen);
    let viewer = viewer.as_ref().map(|viewer| viewer as &dyn Viewer);
    let Job { limits, threads, .. } = job;
    job.task.perform(&Site { cache: &job.cache, limits, threads, watch: &watch, viewer })
}

/// Its thread also reports progress, and ends the worker when the parent has gone.
fn start_watchdog(mut watchdog: Watchdog, watch: Arc<Watch>, parent: u32) {
    thread::spawn(move || {
        while parent_id() == parent {
            thread::sleep(TICK);
            if let Err(failure) = watchdog.tick(&watch) {
                end_with(&Message::Failed(failure));
            }
            send(&Message::Progress(watch.events()));
        }
        exit()
    });
}

/// Ctrl-C and a hang-up reach the parent too. The worker outlives them, and leaves in good order
/// if they end the parent, which they do not under `nohup`.
fn clear_away_on_signals() -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGHUP, SIGTERM])?;
    thread::spawn(move || {
        if signals.forever().any(|signal| signal == SIGTERM) {
            let _held = io::stdout().lock();
            ProcessGroup::end_current();
            emulate_default_handler(SIGTERM).expect("it is a known signal");
        }
    });
    Ok(())
}

/// Holding the output keeps another thread from reporting the end of a program as its crash.
fn end_with(last: &Message) -> ! {
    let _held = io::stdout().lock();
    ProcessGroup::end_current();
    send(last);
    exit()
}

/// The live display, which is in the parent process.
struct ParentViewer(Receiver<Command>);

impl ParentViewer {
    fn listen() -> ParentViewer {
        let (sender, commands) = channel();
        thread::spawn(move || {
            for line in io::stdin().lines().map_while(Result::ok) {
                let Ok(command) = serde_json::from_str(&line) else { return };
                if sender.send(command).is_err() {
                    return;
                }
            }
        });
        ParentViewer(commands)
    }
}

impl Viewer for ParentViewer {
    fn take_command(&self) -> Option<Command> {
        self.0.try_recv().ok()
    }

    fn show(&self, snapshot: Snapshot) {
        send(&Message::Snapshot(snapshot));
    }
}
