//! Samples an engine's stack, for the Firefox profiler.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use wasmtime::component::Component;
use wasmtime::{GuestProfiler, Store, UpdateDeadline};

const INTERVAL: Duration = Duration::from_micros(500);

/// Gathers the samples of every instance of one component.
#[derive(Clone)]
pub(super) struct Profiler(Arc<Mutex<Option<GuestProfiler>>>);

impl Profiler {
    pub fn start(component: &Component, name: &str) -> Result<Profiler> {
        let runtime = component.engine();
        let profiler =
            GuestProfiler::new_component(runtime, name, INTERVAL, component.clone(), [])?;
        let ticking = runtime.weak();
        std::thread::spawn(move || {
            while let Some(runtime) = ticking.upgrade() {
                runtime.increment_epoch();
                std::thread::sleep(INTERVAL);
            }
        });
        Ok(Profiler(Arc::new(Mutex::new(Some(profiler)))))
    }

    pub fn attach<T>(&self, store: &mut Store<T>) {
        let shared = self.0.clone();
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |store| {
            if let Some(profiler) = &mut *shared.lock().expect("a panic ends the worker") {
                profiler.sample(&store, INTERVAL);
            }
            Ok(UpdateDeadline::Continue(1))
        });
    }

    /// The profile, as JSON.
    pub fn finish(&self) -> Result<String> {
        let profiler = self.0.lock().expect("a panic ends the worker").take();
        let mut json = Vec::new();
        profiler.context("the profile was finished before")?.finish(&mut json)?;
        Ok(String::from_utf8(json)?)
    }
}
