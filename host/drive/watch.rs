//! What the measuring thread shows to the watchdog's.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex};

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
    Snapshot,
    Restore,
    Checkpoint,
    Fail,
}

const CALL_NAMES: [&str; 12] = [
    "start",
    "describe",
    "open",
    "add-query",
    "remove-query",
    "push",
    "finish",
    "statistics",
    "snapshot",
    "restore",
    "checkpoint",
    "fail",
];

#[derive(Default)]
pub(crate) struct Watch {
    /// Counts entries and returns, so it is odd inside a call.
    crossings: AtomicU64,
    call: AtomicU8,
    /// How many times the usual limit the call may take. It is 0 for most calls, which means once.
    limit_factor: AtomicU64,
    events: AtomicU64,
    of_other_threads: Mutex<Vec<Arc<Watch>>>,
}

/// A call into an engine that has not returned yet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OpenCall {
    /// Tells it from all other calls.
    number: u64,
    pub name: &'static str,
    pub limit_factor: u64,
}

impl Watch {
    /// Makes a call into an engine, which the watchdog holds to the time limit.
    pub fn over<T>(&self, call: Call, make: impl FnOnce() -> T) -> T {
        self.call.store(call as u8, Relaxed);
        let crossings = self.crossings.load(Relaxed);
        self.crossings.store(crossings + 1, Relaxed);
        let outcome = make();
        self.crossings.store(crossings + 2, Relaxed);
        self.limit_factor.store(0, Relaxed);
        outcome
    }

    /// Lets the next call take so many times the usual limit.
    pub fn extend_next_call(&self, limit_factor: u64) {
        self.limit_factor.store(limit_factor, Relaxed);
    }

    /// Its calls are held to the limit as this one's are.
    pub fn for_another_thread(&self) -> Arc<Watch> {
        let other = Arc::new(Watch::default());
        self.of_other_threads.lock().expect("nothing panics while it is held").push(other.clone());
        other
    }

    /// Of each thread, always in the same order.
    pub fn open_calls(&self) -> Vec<Option<OpenCall>> {
        let others = self.of_other_threads.lock().expect("nothing panics while it is held");
        [self.open_call()].into_iter().chain(others.iter().map(|it| it.open_call())).collect()
    }

    fn open_call(&self) -> Option<OpenCall> {
        let number = self.crossings.load(Relaxed);
        if number.is_multiple_of(2) {
            return None;
        }
        let name = CALL_NAMES[usize::from(self.call.load(Relaxed))];
        Some(OpenCall { number, name, limit_factor: self.limit_factor.load(Relaxed).max(1) })
    }

    pub fn reached(&self, events: u64) {
        self.events.store(events, Relaxed);
    }

    pub fn events(&self) -> u64 {
        self.events.load(Relaxed)
    }
}
