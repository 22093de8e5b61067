//! The sandbox's clocks. They advance by a step when they are read, and by the length of each
//! sleep, so that an engine's work cannot depend on the machine's speed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::time::Instant;
use wasmtime_wasi::HostWallClock;
use wasmtime_wasi::p2::Pollable;

pub(super) const STEP_NS: u64 = 1000;

#[derive(Clone, Default)]
pub(super) struct Clock {
    stepped_ns: Arc<AtomicU64>,
    slept_ns: Arc<AtomicU64>,
}

impl Clock {
    /// A clock that counts its own reads, and the same sleeps as this one.
    pub fn sibling(&self) -> Clock {
        Clock { stepped_ns: Arc::default(), slept_ns: self.slept_ns.clone() }
    }

    pub fn read_ns(&self) -> u64 {
        self.stepped_ns.fetch_add(STEP_NS, Relaxed);
        self.peek_ns()
    }

    pub fn timer_at(&self, deadline_ns: u64) -> Timer {
        let wait = Duration::from_nanos(deadline_ns.saturating_sub(self.peek_ns()));
        Timer { clock: self.clone(), deadline_ns, real_deadline: Instant::now().checked_add(wait) }
    }

    pub fn timer_after(&self, wait_ns: u64) -> Timer {
        self.timer_at(self.peek_ns().saturating_add(wait_ns))
    }

    fn peek_ns(&self) -> u64 {
        self.stepped_ns.load(Relaxed).saturating_add(self.slept_ns.load(Relaxed))
    }
}

impl HostWallClock for Clock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(STEP_NS)
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.read_ns())
    }
}

/// A real sleep, after which the clock has reached the deadline. Without that, a runtime that
/// sleeps until its clock shows a deadline would never wake.
pub(super) struct Timer {
    clock: Clock,
    deadline_ns: u64,
    /// None if it is too far off to represent.
    real_deadline: Option<Instant>,
}

#[wasmtime_wasi::async_trait]
impl Pollable for Timer {
    async fn ready(&mut self) {
        if self.clock.peek_ns() >= self.deadline_ns {
            return;
        }
        match self.real_deadline {
            Some(instant) => tokio::time::sleep_until(instant).await,
            None => std::future::pending().await,
        }
        let missing_ns = self.deadline_ns.saturating_sub(self.clock.peek_ns());
        self.clock.slept_ns.fetch_add(missing_ns, Relaxed);
    }
}
