//! A native engine's processes: starting them, seeing what they use, and ending them all.

use std::os::unix::process::CommandExt;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Stdio};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::command::ProgramCommand;
use crate::format::Failure;

const BETWEEN_SAMPLES: Duration = Duration::from_millis(100);

/// A worker runs one program, and must be able to end it from any thread on its way out.
static CURRENT_GROUP: AtomicI32 = AtomicI32::new(0);

pub(crate) struct ProcessGroup(Arc<Mutex<Meter>>);

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub peak_bytes: u64,
    pub cpu_ns: u64,
}

struct Meter {
    system: System,
    leader: Pid,
    usage: Usage,
}

impl ProcessGroup {
    /// Should the group come to hold more than it may, `on_excess` is told, and the group is killed.
    pub(super) fn spawn(
        program: &ProgramCommand,
        most_memory_bytes: u64,
        on_excess: impl FnOnce(Failure) + Send + 'static,
    ) -> Result<(ProcessGroup, ChildStdin, ChildStdout, ChildStderr)> {
        let system = System::new().context("cannot read what processes use")?;
        let mut command = program.to_command();
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        // For a worker that is killed before it can kill the group.
        // SAFETY: the closure makes one system call, which is safe between `fork` and `exec`.
        #[cfg(target_os = "linux")]
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        let name = command.get_program().display().to_string();
        let cannot_start = || format!("cannot start {name}; it must be an executable file");
        // It is never waited for, so its id cannot pass to another process while the worker lives.
        let mut child = command.spawn().with_context(cannot_start)?;
        CURRENT_GROUP.store(child.id() as i32, Relaxed);

        let meter = Meter { system, leader: Pid::from_u32(child.id()), usage: Usage::default() };
        let group = ProcessGroup(Arc::new(Mutex::new(meter)));
        let sampled = ProcessGroup(group.0.clone());
        std::thread::spawn(move || {
            while sampled.usage().peak_bytes <= most_memory_bytes {
                std::thread::sleep(BETWEEN_SAMPLES);
            }
            on_excess(Failure::beyond_memory(most_memory_bytes));
            ProcessGroup::kill_current();
        });
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), errors) = pipes.expect("they are piped");
        Ok((group, input, output, errors))
    }

    pub fn kill_current() {
        let group = CURRENT_GROUP.load(Relaxed);
        if group > 0 {
            // SAFETY: `killpg` takes plain numbers, and this group is the one that `spawn` made.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
    }

    pub(super) fn forget_peak(&self) {
        self.0.lock().expect("a panic ends the worker").usage.peak_bytes = 0;
    }

    /// Of the program and all its descendants, brought up to date.
    pub(super) fn usage(&self) -> Usage {
        let mut meter = self.0.lock().expect("a panic ends the worker");
        let Meter { system, leader, usage } = &mut *meter;
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let ancestry =
            |pid: Pid| std::iter::successors(Some(pid), |pid| system.process(*pid)?.parent());
        let members = system
            .processes()
            .values()
            .filter(|each| ancestry(each.pid()).any(|pid| pid == *leader));
        let (bytes, cpu_ms) = members.fold((0, 0), |(bytes, ms), each| {
            (bytes + each.memory(), ms + each.accumulated_cpu_time())
        });
        *usage = Usage {
            peak_bytes: usage.peak_bytes.max(bytes),
            cpu_ns: usage.cpu_ns.max(cpu_ms * 1_000_000),
        };
        *usage
    }
}
