//! The calls from an engine to the host.

#[cfg(all(target_family = "wasm", not(feature = "sink")))]
pub use crate::bindings::cepbench::engine::host::emit;
#[cfg(target_family = "wasm")]
pub use crate::bindings::cepbench::engine::host::log;
#[cfg(any(not(target_family = "wasm"), feature = "sink"))]
pub use sink::{emit, set_sink};

/// Writes a line to standard error.
#[cfg(not(target_family = "wasm"))]
pub fn log(message: &str) {
    eprintln!("{message}");
}

#[cfg(any(not(target_family = "wasm"), feature = "sink"))]
mod sink {
    use std::cell::RefCell;

    type Sink = Box<dyn FnMut(&[u8])>;

    thread_local! {
        static SINK: RefCell<Sink> = RefCell::new(Box::new(|_| {}));
    }

    /// Receives what this thread's engines emit from now on. Until then it is discarded.
    pub fn set_sink(sink: impl FnMut(&[u8]) + 'static) {
        SINK.set(Box::new(sink));
    }

    /// Delivers tables of results to the sink.
    pub fn emit(results: &[u8]) {
        SINK.with_borrow_mut(|sink| sink(results));
    }
}
