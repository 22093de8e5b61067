//! How busy the rest of the machine is while a worker runs.

use std::time::Instant;

use sysinfo::{MINIMUM_CPU_UPDATE_INTERVAL, System};

pub(super) struct LoadMeter {
    system: Option<System>,
    started: Instant,
    own_seconds: f64,
}

impl LoadMeter {
    pub fn start() -> LoadMeter {
        let mut system = System::new().ok();
        system.iter_mut().for_each(System::refresh_cpu_usage);
        LoadMeter { system, started: Instant::now(), own_seconds: workers_cpu_seconds() }
    }

    /// The cores that all but our own workers have used since the start, if that is long enough ago.
    pub fn other_cores(self) -> Option<f64> {
        let elapsed =
            Some(self.started.elapsed()).filter(|time| *time >= MINIMUM_CPU_UPDATE_INTERVAL)?;
        let mut system = self.system?;
        system.refresh_cpu_usage();
        let all = f64::from(system.global_cpu_usage()) / 100.0 * system.cpus().len() as f64;
        let own = (workers_cpu_seconds() - self.own_seconds) / elapsed.as_secs_f64();
        Some((all - own).max(0.0))
    }
}

/// Of all workers that have ended, which sysinfo can no longer see.
fn workers_cpu_seconds() -> f64 {
    // SAFETY: `rusage` is plain numbers, for which zeroes are valid, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}
