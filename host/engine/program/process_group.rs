//! A program's processes and temporary files: starting it, and leaving nothing of it behind.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::TempDir;

use super::meter::{Meter, Usage};
use crate::files::scratch_folder;
use crate::format::Failure;

const BETWEEN_SAMPLES: Duration = Duration::from_millis(100);
/// Killed processes are waited for so many times, so that none writes to a folder being removed.
const MOST_KILLS: usize = 200;
const BETWEEN_KILLS: Duration = Duration::from_millis(5);

/// A thread runs one program at a time, and the worker must be able to end them all on its way out.
/// Those that run together are the instances of one engine, and are metered and ended as one.
static CURRENT: Mutex<Vec<(ThreadId, ProcessGroup)>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub(crate) struct ProcessGroup(Arc<Mutex<State>>);

struct State {
    leader: Pid,
    meter: Meter,
    /// Whether it began beside another group, whose meter covers both.
    is_companion: bool,
    /// The program's `TMPDIR`. None once the group has been ended.
    folder: Option<TempDir>,
}

pub(super) struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
    pub errors: ChildStderr,
}

impl ProcessGroup {
    /// Ends this thread's program before, if there is one, and starts this one.
    pub(super) fn spawn(mut command: Command) -> Result<(ProcessGroup, Pipes)> {
        let mut current = CURRENT.lock().expect("a panic ends the worker");
        let own_thread = thread::current().id();
        for (_, earlier) in current.extract_if(.., |(thread, _)| *thread == own_thread) {
            earlier.end();
        }
        let meter = Meter::new()?;
        let parent = scratch_folder();
        let folder = TempDir::with_prefix_in("cepbench-", &parent).with_context(|| {
            let parent = parent.display();
            format!("cannot make a folder in {parent}; make room there, or name another in TMPDIR")
        })?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("TMPDIR", folder.path()).process_group(0);
        keep_within_this_process(&mut command);
        // It is never waited for, so its id cannot pass to another process while the worker lives.
        let mut child = command.spawn().with_context(|| {
            let path = command.get_program().display();
            format!("cannot start {path}; it must be an executable file")
        })?;

        let pipes = Pipes {
            input: child.stdin.take().expect("it is piped"),
            output: child.stdout.take().expect("it is piped"),
            errors: child.stderr.take().expect("it is piped"),
        };
        pipes.widen();
        let (leader, is_companion) = (Pid::from_child(&child), !current.is_empty());
        let state = State { leader, meter, is_companion, folder: Some(folder) };
        let group = ProcessGroup(Arc::new(Mutex::new(state)));
        current.push((own_thread, group.clone()));
        Ok((group, pipes))
    }

    /// Should the group come to hold more than it may, `on_excess` is told, and the group is ended.
    pub(super) fn limit_memory(
        &self,
        most_bytes: u64,
        on_excess: impl FnOnce(Failure) + Send + 'static,
    ) {
        if self.state().is_companion {
            return;
        }
        let group = self.clone();
        thread::spawn(move || {
            while group.state().folder.is_some() {
                if group.usage().peak_bytes > most_bytes {
                    on_excess(Failure::beyond_memory(most_bytes));
                    return group.end();
                }
                thread::sleep(BETWEEN_SAMPLES);
            }
        });
    }

    pub fn end_current() {
        for (_, group) in CURRENT.lock().expect("a panic ends the worker").drain(..) {
            group.end();
        }
    }

    /// Kills every process, those that left the group too, and removes the temporary folder.
    pub(super) fn end(&self) {
        let mut state = self.state();
        let Some(folder) = state.folder.take() else { return };
        // A process that has gone already is no error.
        let _ = kill_process_group(state.leader, Signal::KILL);
        for _ in 0..MOST_KILLS {
            let living = state.meter.living_processes();
            if living.is_empty() {
                break;
            }
            for process in living {
                let _ = kill_process(process, Signal::KILL);
            }
            thread::sleep(BETWEEN_KILLS);
        }
        drop(folder);
    }

    /// A path in the program's temporary folder, and so one that goes when the program does.
    pub(super) fn temporary_path(&self, name: &str) -> Option<PathBuf> {
        Some(self.state().folder.as_ref()?.path().join(name))
    }

    pub(super) fn forget_peak(&self) {
        self.state().meter.forget_peak();
    }

    /// Brought up to date.
    pub(super) fn usage(&self) -> Usage {
        self.state().meter.sample()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("a panic ends the worker")
    }
}

impl Pipes {
    /// With the usual 64 KiB, the two sides would take turns many times within one batch.
    fn widen(&self) {
        #[cfg(target_os = "linux")]
        {
            const PIPE_BYTES: usize = 1 << 20;
            // A system that allows less keeps its own size.
            let _ = rustix::pipe::fcntl_setpipe_size(&self.input, PIPE_BYTES);
            let _ = rustix::pipe::fcntl_setpipe_size(&self.output, PIPE_BYTES);
        }
    }
}

/// A process whose parent has exited stays a descendant of this one, so that it is still metered
/// and ended. And the program dies with a worker that is killed before it can end the group.
#[cfg(target_os = "linux")]
fn keep_within_this_process(command: &mut Command) {
    use rustix::process::{getpid, set_child_subreaper, set_parent_process_death_signal};

    if let Err(error) = set_child_subreaper(Some(getpid())) {
        tracing::info!("a program's orphans will not be counted: {error}");
    }
    // SAFETY: the closure makes one system call, which is safe between `fork` and `exec`.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}

#[cfg(not(target_os = "linux"))]
fn keep_within_this_process(_: &mut Command) {}
