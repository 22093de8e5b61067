//! An instance of a component, with nothing to reach but the contract and a deterministic WASI.

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Result, anyhow};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use wasmtime::component::{Linker, ResourceTable, WasmList, WasmStr};
use wasmtime::{ResourceLimiter, Store, StoreContextMut, Trap};
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtx, WasiCtxView, WasiView};

use super::compile::{Compiled, brief};
use super::contract::{CepEngine, HOST_INTERFACE};
use super::instance::check_emit_size;
use super::log::Log;
use super::{Instance, Metering, SelfReport, SharedOutlet, wit};
use crate::format::{Description, Failure, Heap, OptionHelp, Status};

const CLOCK_STEP: Duration = Duration::from_micros(1);

pub struct Sandbox {
    store: Store<State>,
    exports: CepEngine,
    is_profiled: bool,
}

pub(super) struct State {
    wasi: WasiCtx,
    resources: ResourceTable,
    memory: MemoryCap,
    log: Log,
    outlet: SharedOutlet,
}

impl Sandbox {
    /// A fresh instance, whose WASI randomness comes from `seed`.
    pub fn start(
        compiled: &Compiled,
        most_memory_bytes: u64,
        seed: u64,
        outlet: SharedOutlet,
    ) -> Result<Sandbox> {
        let log = Log::default();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let wasi = WasiCtx::builder()
            .stdout(log.clone())
            .stderr(log.clone())
            .secure_random(ChaCha8Rng::from_rng(&mut random))
            .insecure_random(random)
            .insecure_random_seed(seed.into())
            .wall_clock(SteppingClock::default())
            .monotonic_clock(SteppingClock::default())
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let memory = MemoryCap { most_bytes: most_memory_bytes, ..MemoryCap::default() };
        let state = State { wasi, resources: ResourceTable::new(), memory, log, outlet };
        let mut store = Store::new(compiled.linked.engine(), state);
        store.limiter(|state| &mut state.memory);
        if compiled.metering == Metering::Fuel {
            store.set_fuel(u64::MAX)?;
        }
        if let Some(profiler) = &compiled.profiler {
            profiler.attach(&mut store);
        }
        match compiled.linked.instantiate(&mut store) {
            Ok(exports) => Ok(Sandbox { store, exports, is_profiled: compiled.profiler.is_some() }),
            Err(error) if error.is::<Trap>() || error.is::<Failure>() => {
                Err(store.data().explain("while starting", &error).into())
            }
            Err(error) => Err(anyhow!("cannot make an instance of the engine: {}", brief(&error))),
        }
    }

    fn checked<T>(&self, call: &str, outcome: wasmtime::Result<T>) -> Result<T> {
        outcome.map_err(|error| self.store.data().explain(&format!("in `{call}`"), &error).into())
    }
}

impl Instance for Sandbox {
    fn describe(&mut self) -> Result<Description> {
        let said = self.exports.cepbench_engine_engine().call_describe(&mut self.store);
        let said = self.checked("describe", said)?;
        let options =
            said.options.into_iter().map(|o| OptionHelp { key: o.key, help: o.help }).collect();
        let (name, version, summary) = (said.name, said.version, said.summary);
        Ok(Description { name, version, summary, options, baseline: said.baseline }.tamed())
    }

    fn open(
        &mut self,
        streams: &[wit::StreamSchema],
        options: &[(String, String)],
    ) -> Result<Result<(), String>> {
        let said =
            self.exports.cepbench_engine_engine().call_open(&mut self.store, streams, options);
        self.checked("open", said)
    }

    fn add_query(&mut self, query: &wit::Query) -> Result<Result<(), String>> {
        let said = self.exports.cepbench_engine_engine().call_add_query(&mut self.store, query);
        self.checked("add-query", said)
    }

    fn remove_query(&mut self, id: u32) -> Result<()> {
        let said = self.exports.cepbench_engine_engine().call_remove_query(&mut self.store, id);
        self.checked("remove-query", said)
    }

    fn push(&mut self, batch: &[u8]) -> Result<()> {
        if self.is_profiled {
            // Else the host's time since the last call would be charged to the engine's first function.
            self.store.set_epoch_deadline(1);
        }
        let said = self.exports.cepbench_engine_engine().call_push(&mut self.store, batch);
        self.checked("push", said)
    }

    fn finish(&mut self) -> Result<()> {
        let said = self.exports.cepbench_engine_engine().call_finish(&mut self.store);
        self.checked("finish", said)
    }

    fn statistics(&mut self) -> Result<SelfReport> {
        let said = self.exports.cepbench_engine_engine().call_statistics(&mut self.store);
        let said = self.checked("statistics", said)?;
        let heap = said.heap.map(|h| Heap { live_bytes: h.live_bytes, used_bytes: h.used_bytes });
        Ok(SelfReport { heap, counters: said.counters }.tamed())
    }

    fn memory_bytes(&self) -> u64 {
        self.store.data().memory.linear_bytes
    }

    fn fuel(&self) -> Option<u64> {
        self.store.get_fuel().ok().map(|left| u64::MAX - left)
    }
}

impl State {
    fn explain(&self, when: &str, error: &wasmtime::Error) -> Failure {
        if let Some(failure) = error.downcast_ref::<Failure>() {
            return failure.clone();
        }
        let (status, cause) = match error.downcast_ref::<Trap>() {
            _ if self.memory.is_exhausted => (Status::OutOfMemory, "its memory is full".into()),
            Some(trap) => (Status::Crashed, trap.to_string().replace("wasm trap: ", "")),
            None => (Status::Crashed, error.root_cause().to_string()),
        };
        if let Some(trace) = error.downcast_ref::<wasmtime::WasmBacktrace>() {
            let lines = trace.to_string();
            lines
                .lines()
                .take(40)
                .for_each(|line| tracing::info!("{}", crate::text::excerpt(line, 300)));
        }
        Failure::new(status, format!("trapped {when}: {cause}{}", self.log.last_words()))
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.resources }
    }
}

pub(super) fn linker(runtime: &wasmtime::Engine) -> Result<Linker<State>> {
    let mut linker = Linker::new(runtime);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    let mut host = linker.instance(HOST_INTERFACE)?;
    // Not the generated bindings: they would copy the list before the engine's clock is stopped.
    host.func_wrap("emit", |store: StoreContextMut<State>, (results,): (WasmList<u8>,)| {
        check_emit_size(results.len())?;
        let mut outlet = store.data().outlet.lock().expect("a panic ends the worker");
        Ok(outlet.emit(results.as_le_slice(&store))?)
    })?;
    host.func_wrap("log", |store: StoreContextMut<State>, (message,): (WasmStr,)| {
        store.data().log.message(message.to_str(&store)?.as_bytes());
        Ok(())
    })?;
    Ok(linker)
}

/// Counts all of an instance's memories and tables against one limit.
#[derive(Default)]
struct MemoryCap {
    most_bytes: u64,
    linear_bytes: u64,
    table_bytes: u64,
    /// A memory has met its own maximum, so a later trap is most likely a failed allocation.
    is_exhausted: bool,
}

impl MemoryCap {
    fn check(&self) -> wasmtime::Result<bool> {
        if self.linear_bytes.saturating_add(self.table_bytes) <= self.most_bytes {
            return Ok(true);
        }
        Err(Failure::beyond_memory(self.most_bytes).into())
    }
}

impl ResourceLimiter for MemoryCap {
    fn memory_growing(
        &mut self,
        from: usize,
        to: usize,
        most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if most.is_some_and(|most| to > most) {
            self.is_exhausted = true;
            return Ok(false);
        }
        self.linear_bytes = self.linear_bytes.saturating_add((to - from) as u64);
        self.check()
    }

    fn memory_grow_failed(&mut self, _: wasmtime::Error) -> wasmtime::Result<()> {
        self.is_exhausted = true;
        Ok(())
    }

    fn table_growing(
        &mut self,
        from: usize,
        to: usize,
        most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if most.is_some_and(|most| to > most) {
            return Ok(false);
        }
        let more_bytes = (to - from).saturating_mul(size_of::<usize>());
        self.table_bytes = self.table_bytes.saturating_add(more_bytes as u64);
        self.check()
    }
}

/// Advances only when read, so that an engine's work cannot depend on the machine's speed.
#[derive(Default)]
struct SteppingClock(Cell<Duration>);

impl HostWallClock for SteppingClock {
    fn resolution(&self) -> Duration {
        CLOCK_STEP
    }

    fn now(&self) -> Duration {
        self.0.set(self.0.get() + CLOCK_STEP);
        self.0.get()
    }
}

impl HostMonotonicClock for SteppingClock {
    fn resolution(&self) -> u64 {
        CLOCK_STEP.as_nanos() as u64
    }

    fn now(&self) -> u64 {
        HostWallClock::now(self).as_nanos() as u64
    }
}
