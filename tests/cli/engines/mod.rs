//! The built-in engines. The conformance and property tests run on them too, elsewhere.

mod events;
mod limits;
mod memory;
mod queries;
mod shared_work;

use cepbench::internals::cache::Cache;
use cepbench::internals::drive::Input;
use cepbench::internals::engine::Engine;
use cepbench::internals::format::Run;
use cepbench::internals::worker::{Harness, Mode, Verifier};

use crate::support::{BINARY, cache_dir, repository};

fn harness() -> Harness {
    Harness::new(BINARY, Cache::at(cache_dir()))
}

/// The checked-in file, so that a rebuilt engine can be tested without rebuilding the host.
fn prebuilt(name: &str) -> Engine {
    Engine::from_file(&repository(&format!("engines/prebuilt/{name}.wasm"))).unwrap()
}

/// One run, which must be right.
fn run(engine: &Engine, input: Input) -> Run {
    let harness = harness();
    let verifier = Verifier::new(&harness, input, &|_| {}).unwrap();
    let (run, fault) = verifier.measure(engine, false, Mode::FlatOut, 0, &|_| {}).unwrap();
    assert!(fault.is_none(), "{}: {fault:?}", engine.label);
    run.unwrap()
}
