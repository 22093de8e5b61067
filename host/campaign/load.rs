//! How busy the rest of the machine is while a worker runs.

use std::time::{Duration, Instant};

use sysinfo::{MINIMUM_CPU_UPDATE_INTERVAL, System};

use crate::worker::ended_workers_cpu;

pub(super) struct LoadMeter {
    system: Option<System>,
    started: Instant,
    own_cpu: Duration,
}

impl LoadMeter {
    pub fn start() -> LoadMeter {
        let mut system = System::new().ok();
        system.iter_mut().for_each(System::refresh_cpu_usage);
        LoadMeter { system, started: Instant::now(), own_cpu: ended_workers_cpu() }
    }

    /// The cores that all but our own workers have used since the start, if that is long enough ago.
    pub fn other_cores(self) -> Option<f64> {
        let elapsed = self.started.elapsed();
        if elapsed < MINIMUM_CPU_UPDATE_INTERVAL {
            return None;
        }
        let mut system = self.system?;
        system.refresh_cpu_usage();
        let all = f64::from(system.global_cpu_usage()) / 100.0 * system.cpus().len() as f64;
        let own = (ended_workers_cpu() - self.own_cpu).div_duration_f64(elapsed);
        Some((all - own).max(0.0))
    }
}
