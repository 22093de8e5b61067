//! A barrier that opens for good when one thread gives up, so that the others do not wait for it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard};

use anyhow::{Error, Result, ensure};

pub(super) struct Gate {
    threads: usize,
    state: Mutex<State>,
    changed: Condvar,
    has_failed: AtomicBool,
}

#[derive(Default)]
struct State {
    /// At all meetings so far.
    arrivals: usize,
    /// Later ones are only its consequences.
    first_error: Option<Error>,
}

impl Gate {
    pub fn new(threads: usize) -> Gate {
        Gate { threads, state: Mutex::default(), changed: Condvar::new(), has_failed: false.into() }
    }

    /// Waits for all the other threads.
    ///
    /// # Errors
    /// If one of them has failed.
    pub fn meet(&self) -> Result<()> {
        let mut state = self.state();
        state.arrivals += 1;
        let all_arrivals = state.arrivals.next_multiple_of(self.threads);
        if state.arrivals == all_arrivals {
            self.changed.notify_all();
        }
        let must_wait =
            |state: &mut State| state.arrivals < all_arrivals && state.first_error.is_none();
        drop(self.changed.wait_while(state, must_wait));
        self.check()
    }

    /// It takes no lock, so it can be called on the clock.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.has_failed.load(Relaxed), "another thread has failed");
        Ok(())
    }

    pub fn fail(&self, error: Error) {
        let mut state = self.state();
        state.first_error.get_or_insert(error);
        self.has_failed.store(true, Relaxed);
        self.changed.notify_all();
    }

    /// The first error of any thread.
    pub fn outcome(&self) -> Result<()> {
        self.state().first_error.take().map_or(Ok(()), Err)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it is held")
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;

    #[test]
    fn threads_keep_in_step_until_one_fails() {
        let (gate, steps) = (&Gate::new(3), &AtomicUsize::new(0));
        std::thread::scope(|scope| {
            for thread in 0..3 {
                scope.spawn(move || {
                    for round in 1..=50 {
                        steps.fetch_add(1, Relaxed);
                        if gate.meet().is_ok() {
                            assert!(steps.load(Relaxed) >= 3 * round);
                        }
                    }
                    if thread == 0 {
                        gate.fail(Error::msg("the cause"));
                    } else {
                        gate.fail(gate.meet().unwrap_err());
                    }
                });
            }
        });
        assert_eq!(gate.outcome().unwrap_err().to_string(), "the cause");
    }
}
