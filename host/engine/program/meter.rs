//! What a program uses. Its processes are all the descendants of the worker.

use std::fs;

use anyhow::{Context, Result};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// Ids are reused, so a list of processes can show a circle of parents.
const MOST_GENERATIONS: usize = 1000;

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub peak_bytes: u64,
    pub cpu_ns: u64,
}

pub(super) struct Meter {
    system: System,
    usage: Usage,
}

impl Meter {
    pub fn new() -> Result<Meter> {
        let system = System::new().context("cannot read what processes use")?;
        Ok(Meter { system, usage: Usage::default() })
    }

    pub fn forget_peak(&mut self) {
        self.usage.peak_bytes = 0;
    }

    pub fn sample(&mut self) -> Usage {
        let processes = self.descendants();
        let cpu_ns = processes.iter().map(|process| cpu_ns(process)).sum();
        let holders: Vec<&Process> = processes.into_iter().filter(|p| p.memory() > 0).collect();
        let bytes = match holders[..] {
            // Finding the shares walks every page, which would slow a large program.
            [only] => only.memory(),
            _ => holders.iter().map(|process| share_of_memory_bytes(process)).sum(),
        };
        self.usage.peak_bytes = self.usage.peak_bytes.max(bytes);
        self.usage.cpu_ns = self.usage.cpu_ns.max(cpu_ns);
        self.usage
    }

    pub fn living_processes(&mut self) -> Vec<rustix::process::Pid> {
        let living = self.descendants().into_iter().filter(|p| p.status() != ProcessStatus::Zombie);
        living.filter_map(|p| rustix::process::Pid::from_raw(p.pid().as_u32() as i32)).collect()
    }

    /// Parents come first, so that a child which exits meanwhile is not counted in both.
    fn descendants(&mut self) -> Vec<&Process> {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let system = &self.system;
        let worker = Pid::from_u32(std::process::id());
        let generation = |process: &Process| {
            let ancestors =
                std::iter::successors(process.parent(), |pid| system.process(*pid)?.parent());
            ancestors.take(MOST_GENERATIONS).position(|pid| pid == worker)
        };
        let mut descendants: Vec<&Process> =
            system.processes().values().filter(|process| generation(process).is_some()).collect();
        descendants.sort_by_key(|process| generation(process));
        descendants
    }
}

/// With that of its children that have exited, which only Linux tells.
fn cpu_ns(process: &Process) -> u64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", process.pid())).unwrap_or_default();
    // The name, in brackets, may hold anything. The 12th to 15th fields after it are the times.
    let Some((_, fields)) = stat.rsplit_once(')') else {
        let is_gone = cfg!(target_os = "linux");
        return if is_gone { 0 } else { process.accumulated_cpu_time() * 1_000_000 };
    };
    let times = fields.split_whitespace().skip(11).take(4);
    let ticks: u64 = times.filter_map(|ticks| ticks.parse::<u64>().ok()).sum();
    ticks * (1_000_000_000 / rustix::param::clock_ticks_per_second())
}

/// A page that several processes share is divided among them. Where the system does not tell that,
/// each counts it in full.
fn share_of_memory_bytes(process: &Process) -> u64 {
    if !cfg!(target_os = "linux") {
        return process.memory();
    }
    let path = format!("/proc/{}/smaps_rollup", process.pid());
    let totals = match fs::read_to_string(path) {
        Ok(totals) => totals,
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
            return process.memory();
        }
        // It has exited, and its pages are now counted in those that shared them.
        Err(_) => return 0,
    };
    let share = totals.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"));
    share.and_then(|kib| kib.trim().parse::<u64>().ok()).map_or(0, |kib| kib * 1024)
}
