//! What the host keeps for an instance, and all that the instance can import.

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use wasmtime::component::{HasSelf, Linker, Resource, ResourceTable, WasmList, WasmStr};
use wasmtime::{StoreContextMut, Trap, WasmBacktrace};
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::{DynPollable, subscribe};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::clock::{Clock, STEP_NS, Timer};
use super::memory_cap::MemoryCap;
use crate::engine::contract::Contract;
use crate::engine::instance::{SharedOutlet, check_emit_size};
use crate::engine::log::Log;
use crate::format::{Failure, Status};
use crate::text::excerpt;

const MOST_BACKTRACE_LINES: usize = 40;

pub(super) struct State {
    pub memory: MemoryCap,
    wasi: WasiCtx,
    resources: ResourceTable,
    monotonic_clock: Clock,
    log: Log,
    outlet: SharedOutlet,
}

impl State {
    /// WASI's randomness comes from `seed`.
    pub fn new(most_memory_bytes: u64, seed: u64, outlet: SharedOutlet) -> State {
        let log = Log::default();
        let monotonic_clock = Clock::default();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let wasi = WasiCtx::builder()
            .stdout(log.clone())
            .stderr(log.clone())
            .secure_random(ChaCha8Rng::from_rng(&mut random))
            .insecure_random(random)
            .insecure_random_seed(seed.into())
            .wall_clock(monotonic_clock.sibling())
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let memory = MemoryCap::new(most_memory_bytes);
        State { memory, wasi, resources: ResourceTable::new(), monotonic_clock, log, outlet }
    }

    /// The status and reason for a call that did not return. `when` completes "trapped ...".
    pub fn explain(&self, when: &str, error: &wasmtime::Error) -> Failure {
        if let Some(failure) = error.downcast_ref::<Failure>() {
            return failure.clone();
        }
        if let Some(backtrace) = error.downcast_ref::<WasmBacktrace>() {
            for line in backtrace.to_string().lines().take(MOST_BACKTRACE_LINES) {
                tracing::info!("{}", excerpt(line, 300));
            }
        }
        let last_words = self.log.last_words();
        if let Some(failure) = self.memory.shortage(when, &last_words) {
            return failure;
        }
        let cause = match error.downcast_ref::<Trap>() {
            Some(trap) => trap.to_string().replace("wasm trap: ", ""),
            None => error.root_cause().to_string(),
        };
        Failure::new(Status::Crashed, format!("trapped {when}: {cause}{last_words}"))
    }

    fn pollable(&mut self, timer: Timer) -> wasmtime::Result<Resource<DynPollable>> {
        let timer = self.resources.push(timer)?;
        subscribe(&mut self.resources, timer)
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.resources }
    }
}

impl monotonic_clock::Host for State {
    fn now(&mut self) -> wasmtime::Result<u64> {
        Ok(self.monotonic_clock.read_ns())
    }

    fn resolution(&mut self) -> wasmtime::Result<u64> {
        Ok(STEP_NS)
    }

    fn subscribe_instant(&mut self, deadline_ns: u64) -> wasmtime::Result<Resource<DynPollable>> {
        self.pollable(self.monotonic_clock.timer_at(deadline_ns))
    }

    fn subscribe_duration(&mut self, wait_ns: u64) -> wasmtime::Result<Resource<DynPollable>> {
        self.pollable(self.monotonic_clock.timer_after(wait_ns))
    }
}

pub(super) fn linker(runtime: &wasmtime::Engine, contract: Contract) -> Result<Linker<State>> {
    let mut linker = Linker::new(runtime);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    // wasmtime's own monotonic clock does not say when a sleep ends, so ours replaces it.
    linker.allow_shadowing(true);
    monotonic_clock::add_to_linker::<State, HasSelf<State>>(&mut linker, |state| state)?;

    let mut host = linker.instance(&contract.interface("host"))?;
    // Generated bindings would copy the list before the engine's clock is stopped.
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
