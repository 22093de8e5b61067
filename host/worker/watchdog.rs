//! Ends a worker whose engine takes too long, or makes the host hold too much.
//!
//! It watches from a thread of its own, so that no check has to be compiled into the engine.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::drive::{OpenCall, Watch};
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
    /// For each thread, the call that was open at the last tick, and for how long it had been.
    calls: Vec<(Option<OpenCall>, u64)>,
    system: Option<System>,
}

impl Watchdog {
    /// `waits_ns` is the length of a paced run's schedule.
    pub fn new(limits: Limits, waits_ns: u64) -> Watchdog {
        Watchdog { limits, waits_ns, pass_ns: 0, calls: Vec::new(), system: System::new().ok() }
    }

    pub fn tick(&mut self, watch: &Watch) -> Result<(), Failure> {
        let tick_ns = TICK.as_nanos() as u64;
        self.pass_ns += tick_ns;

        let calls = watch.open_calls();
        self.calls.resize(calls.len(), (None, 0));
        for (call, (last_call, call_ns)) in calls.into_iter().zip(&mut self.calls) {
            *call_ns = if call == *last_call { *call_ns + tick_ns } else { 0 };
            *last_call = call;
            let Some(call) = call else { continue };
            let most_ns = self.limits.call_ns.saturating_mul(call.limit_factor);
            if *call_ns >= most_ns {
                let what = format!("did not return from `{}`", call.name);
                return Err(timeout(&what, most_ns, "--timeout"));
            }
        }
        if self.pass_ns > self.limits.pass_ns.saturating_add(self.waits_ns) {
            let what = "did not get through the input";
            return Err(timeout(what, self.limits.pass_ns, "--pass-timeout"));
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

fn timeout(what: &str, limit_ns: u64, flag: &str) -> Failure {
    let limit = format_duration(limit_ns as i64);
    Failure::new(Status::Timeout, format!("{what} within {limit}; {flag} allows more"))
}
