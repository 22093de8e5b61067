//! What the measuring thread shows to the watchdog's.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy)]
pub(crate) enum Call {
    Start,
    Describe,
    Open,
    AddQuery,
    RemoveQuery,
    Push,
    Finish,
    Statistics,
}

const CALL_NAMES: [&str; 8] =
    ["start", "describe", "open", "add-query", "remove-query", "push", "finish", "statistics"];

/// What the measuring thread shows to the watchdog.
#[derive(Default)]
pub(crate) struct Watch {
    /// Counts entries and returns, so it is odd inside a call.
    crossings: AtomicU64,
    call: AtomicU8,
    events: AtomicU64,
}

impl Watch {
    pub fn over<T>(&self, call: Call, make: impl FnOnce() -> T) -> T {
        self.call.store(call as u8, Relaxed);
        let crossings = self.crossings.load(Relaxed);
        self.crossings.store(crossings + 1, Relaxed);
        let outcome = make();
        self.crossings.store(crossings + 2, Relaxed);
        outcome
    }

    pub fn crossings(&self) -> u64 {
        self.crossings.load(Relaxed)
    }

    /// The name of the latest call.
    pub fn call_name(&self) -> &'static str {
        CALL_NAMES[usize::from(self.call.load(Relaxed))]
    }

    pub fn reached(&self, events: u64) {
        self.events.store(events, Relaxed);
    }

    pub fn events(&self) -> u64 {
        self.events.load(Relaxed)
    }
}
