//! The calls from an engine to the host.

#[cfg(target_family = "wasm")]
pub use crate::bindings::cepbench::engine::host::{emit, log};
#[cfg(not(target_family = "wasm"))]
pub use native::{emit, log, set_sink};

#[cfg(not(target_family = "wasm"))]
mod native {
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

    /// Writes a line to standard error.
    pub fn log(message: &str) {
        eprintln!("{message}");
    }
}
