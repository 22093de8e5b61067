use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// Time as the measuring loop sees it, so that tests can simulate it.
pub(crate) trait Clock: Send + Sync {
    fn now_ns(&self) -> u64;
    /// Time that this thread has spent on a processor.
    fn cpu_ns(&self) -> u64;
    fn wait_until(&self, ns: u64);
}

pub(crate) struct SystemClock(Instant);

impl SystemClock {
    pub fn new() -> SystemClock {
        SystemClock(Instant::now())
    }
}

impl Clock for SystemClock {
    fn now_ns(&self) -> u64 {
        self.0.elapsed().as_nanos() as u64
    }

    fn cpu_ns(&self) -> u64 {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
    }

    fn wait_until(&self, ns: u64) {
        // A sleep can overshoot by a millisecond, so the last stretch is spun.
        const SPIN_NS: u64 = 2_000_000;
        if let Some(sleep_ns) = ns.checked_sub(self.now_ns() + SPIN_NS) {
            std::thread::sleep(Duration::from_nanos(sleep_ns));
        }
        while self.now_ns() < ns {
            std::hint::spin_loop();
        }
    }
}
