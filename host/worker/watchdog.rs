//! Ends a worker whose engine takes too long, or makes the host hold too much.
//!
//! It watches from a thread of its own, so that no check has to be compiled into the engine.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::drive::Watch;
use crate::format::{Failure, Limits, Status};
use crate::text::format_duration;

pub(super) const TICK: Duration = Duration::from_millis(100);
/// What a worker may hold besides the engine's memory: compiled code, batches and results.
const HOST_ALLOWANCE_BYTES: u64 = 2 << 30;

/// Counts time in ticks, not by a clock, so that a suspended process does not time out on waking.
pub(super) struct Watchdog {
    limits: Limits,
    waits_ns: u64,
    pass_ns: u64,
    call_ns: u64,
    crossings: u64,
    system: Option<System>,
}

impl Watchdog {
    /// `waits_ns` is the length of a paced run's schedule.
    pub fn new(limits: Limits, waits_ns: u64) -> Watchdog {
        Watchdog {
            limits,
            waits_ns,
            pass_ns: 0,
            call_ns: 0,
            crossings: 0,
            system: System::new().ok(),
        }
    }

    pub fn tick(&mut self, watch: &Watch) -> Result<(), Failure> {
        let tick_ns = TICK.as_nanos() as u64;
        let crossings = watch.crossings();
        let is_in_same_call = crossings % 2 == 1 && crossings == self.crossings;
        self.crossings = crossings;
        self.call_ns = if is_in_same_call { self.call_ns + tick_ns } else { 0 };
        self.pass_ns += tick_ns;

        let timeout = |what: String, ns: u64, flag: &str| {
            let limit = format_duration(ns as i64);
            Err(Failure::new(Status::Timeout, format!("{what} within {limit}; {flag} allows more")))
        };
        if is_in_same_call && self.call_ns >= self.limits.call_ns {
            let call = watch.call_name();
            return timeout(
                format!("did not return from `{call}`"),
                self.limits.call_ns,
                "--timeout",
            );
        }
        if self.pass_ns > self.limits.pass_ns.saturating_add(self.waits_ns) {
            return timeout(
                "did not get through the input".into(),
                self.limits.pass_ns,
                "--pass-timeout",
            );
        }
        let most_bytes = self.limits.memory_bytes.saturating_add(HOST_ALLOWANCE_BYTES);
        if self.resident_bytes() > most_bytes {
            let most_mib = most_bytes >> 20;
            let reason =
                format!("made its process hold over {most_mib} MiB; --memory-limit allows more");
            return Err(Failure::new(Status::OutOfMemory, reason));
        }
        Ok(())
    }

    fn resident_bytes(&mut self) -> u64 {
        let Some(system) = &mut self.system else { return 0 };
        let own = Pid::from_u32(std::process::id());
        let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, only_memory);
        system.process(own).map_or(0, |process| process.memory())
    }
}
