//! The two ways of timing an engine.

use super::pinning;
use crate::engine::Launcher;
use crate::format::Timing;

/// Wall time and processor time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Times {
    pub wall_ns: u64,
    pub cpu_ns: u64,
}

/// What the host saw of one pass. Each method takes the figures that mean something for it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Readings {
    /// Of this thread inside the engine's calls, less the host's time inside `emit`.
    pub in_calls: Times,
    /// From the first batch to the return of `finish`, with the processor time of the engine's own
    /// processes.
    pub overall: Times,
}

/// What the host saw of how an engine kept up with a schedule.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub offered_ns: u64,
    pub in_calls_ns: u64,
    /// How long the last batch had to wait for the calls before it.
    pub last_batch_wait_ns: u64,
    /// How much later than usual the last results came.
    pub last_results_delay_ns: u64,
}

/// How hard a schedule was for an engine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Strain {
    pub busy_ns: u64,
    pub backlog_ns: u64,
}

/// How long a warm-up is.
#[derive(Clone, Copy)]
pub(crate) struct WarmUpLength {
    /// The most events in one of its passes.
    pub events: u64,
    /// Passes are repeated until events have flowed for this long, and their rate is level.
    /// With 0, there is one pass.
    pub least_ns: u64,
    /// A pass is cut short after this long.
    pub most_pass_ns: u64,
}

pub(crate) trait Method {
    /// The name that a run stores.
    fn timing(&self) -> Timing;

    /// Whether the engine stands still between calls. Only then can the host work there without
    /// disturbing it, and know how far it has got.
    fn is_idle_between_calls(&self) -> bool;

    /// Whether an instance can remember what an earlier one saw.
    fn instances_share_memory(&self) -> bool;

    fn warm_up_length(&self) -> WarmUpLength;

    /// Readies the calling thread for timed passes.
    fn prepare_thread(&self) {}

    fn engine_times(&self, readings: Readings) -> Times;

    fn strain(&self, progress: Progress) -> Strain;
}

pub(crate) fn method_for(launcher: &Launcher) -> Box<dyn Method> {
    match launcher.program_warm_up_ns() {
        Some(warm_up_ns) => Box::new(WallClock { warm_up_ns }),
        None => Box::new(InCalls),
    }
}

/// For a component, which works only inside the host's calls and on the host's thread.
pub(crate) struct InCalls;

impl Method for InCalls {
    fn timing(&self) -> Timing {
        Timing::InCalls
    }

    fn is_idle_between_calls(&self) -> bool {
        true
    }

    fn instances_share_memory(&self) -> bool {
        false
    }

    /// The code is compiled already, and only has to be brought into memory.
    fn warm_up_length(&self) -> WarmUpLength {
        WarmUpLength { events: 10_000, least_ns: 0, most_pass_ns: 100_000_000 }
    }

    /// A thread that moves to another core starts there with cold caches. The core is the one that
    /// the system chose, so that workers which run side by side do not all take the same.
    fn prepare_thread(&self) {
        if let Some(&core) = pinning::cores().first() {
            pinning::pin_to(core);
        }
    }

    fn engine_times(&self, readings: Readings) -> Times {
        readings.in_calls
    }

    fn strain(&self, progress: Progress) -> Strain {
        Strain { busy_ns: progress.in_calls_ns, backlog_ns: progress.last_batch_wait_ns }
    }
}

/// For a program, whose `push` returns before the work is done.
pub(crate) struct WallClock {
    /// As the program asks.
    pub warm_up_ns: u64,
}

impl Method for WallClock {
    fn timing(&self) -> Timing {
        Timing::WallClock
    }

    fn is_idle_between_calls(&self) -> bool {
        false
    }

    fn instances_share_memory(&self) -> bool {
        true
    }

    /// A runtime that compiles as it goes needs time, and enough events to meet every branch.
    fn warm_up_length(&self) -> WarmUpLength {
        let events = if self.warm_up_ns > 0 { 200_000 } else { 10_000 };
        let most_pass_ns = (self.warm_up_ns / 4).max(100_000_000);
        WarmUpLength { events, least_ns: self.warm_up_ns, most_pass_ns }
    }

    fn engine_times(&self, readings: Readings) -> Times {
        readings.overall
    }

    /// A program may read all its input at once and queue it, so that the host never waits for it.
    /// Its results still show that it is behind, and it has then been busy all along.
    fn strain(&self, progress: Progress) -> Strain {
        /// A smaller delay is within what two processes do to each other.
        const LEAST_BACKLOG_NS: u64 = 10_000_000;

        let backlog_ns = progress.last_batch_wait_ns.max(progress.last_results_delay_ns);
        let is_behind = backlog_ns > LEAST_BACKLOG_NS.max(progress.offered_ns / 20);
        let busy_ns = if is_behind {
            progress.in_calls_ns.max(progress.offered_ns + backlog_ns)
        } else {
            progress.in_calls_ns
        };
        Strain { busy_ns, backlog_ns }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_a_components_thread_is_pinned() {
        let cores = || rustix::thread::sched_getaffinity(None).unwrap().count();
        let on_own_thread = move || {
            let allowed = cores();
            WallClock { warm_up_ns: 0 }.prepare_thread();
            assert_eq!(cores(), allowed);
            InCalls.prepare_thread();
            assert_eq!(cores(), 1);
        };
        std::thread::spawn(on_own_thread).join().unwrap();
    }
}
