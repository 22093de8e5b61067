//! One instance of a component.

use anyhow::{Context, Result, bail};
use wasmtime::{Store, Trap};

use super::compile::{Compiled, not_an_engine};
use super::exports::{AddQuery, Exports};
use super::message::brief;
use super::settings::units_per_instruction;
use super::state::State;
use crate::engine::address_space::limit_remedy;
use crate::engine::contract::{Accepted, Dialect, Lowered, SelfReport, v0_2};
use crate::engine::instance::{Instance, SharedOutlet};
use crate::format::{Checkpointing, Description, Failure, FuelPrices};
use crate::model::Stream;
use crate::query::Query;

pub struct Sandbox {
    store: Store<State>,
    exports: Exports<'static>,
    dialect: Dialect,
    fuel_prices: FuelPrices,
    is_profiled: bool,
}

impl Sandbox {
    /// A fresh instance, whose WASI randomness comes from `seed`.
    pub fn start(
        compiled: &Compiled,
        most_memory_bytes: u64,
        seed: u64,
        outlet: SharedOutlet,
    ) -> Result<Sandbox> {
        let Compiled { engine, contract, linked, profiler, .. } = compiled;
        let mut store = Store::new(linked.engine(), State::new(most_memory_bytes, seed, outlet));
        store.limiter(|state| &mut state.memory);
        if linked.engine().get_consume_fuel() {
            store.set_fuel(u64::MAX)?;
        }
        if let Some(profiler) = profiler {
            profiler.attach(&mut store);
        }
        let instance = match linked.instantiate(&mut store) {
            Ok(instance) => instance,
            Err(error) if error.is::<Trap>() || error.is::<Failure>() => {
                return Err(store.data().explain("while starting", &error).into());
            }
            Err(error) => {
                bail!("cannot make an instance of the engine: {}{}", brief(&error), limit_remedy())
            }
        };
        let exports = Exports::find(&mut store, instance, *contract)
            .with_context(|| not_an_engine(engine))?;
        Ok(Sandbox {
            store,
            exports,
            dialect: Dialect { contract: *contract, engine_name: engine.name.clone() },
            fuel_prices: engine.fuel_prices,
            is_profiled: profiler.is_some(),
        })
    }

    /// Makes a call, and turns a trap into the engine's [`Failure`].
    fn call<'a, T>(
        &mut self,
        name: &str,
        make: impl FnOnce(Exports<'a>, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> Result<T> {
        make(self.exports, &mut self.store)
            .map_err(|error| self.store.data().explain(&format!("in `{name}`"), &error).into())
    }
}

impl Instance for Sandbox {
    fn describe(&mut self) -> Result<Description> {
        let (said,) = self.call("describe", |exports, store| exports.describe.call(store, ()))?;
        Ok(Description::from(said).sanitized())
    }

    fn open(
        &mut self,
        streams: &[Stream],
        options: &[(String, String)],
    ) -> Result<Result<(), String>> {
        let streams = v0_2::lower_streams(streams);
        let (answer,) =
            self.call("open", |exports, store| exports.open.call(store, (&streams, options)))?;
        Ok(answer)
    }

    fn lower(&self, id: u32, query: &Query, earliest_ns: i64) -> Result<Lowered, String> {
        self.dialect.lower(id, query, earliest_ns)
    }

    fn add_query(&mut self, query: &Lowered) -> Result<Result<Accepted, String>> {
        self.call("add-query", |exports, store| match (exports.add_query, query) {
            (AddQuery::V0_1(function), Lowered::V0_1(query)) => {
                let (answer,) = function.call(store, (query,))?;
                Ok(answer.map(|()| Accepted::default()))
            }
            (AddQuery::V0_2(function), Lowered::V0_2(query)) => {
                let (answer,) = function.call(store, (query,))?;
                Ok(answer.map(Accepted::from))
            }
            _ => unreachable!("an instance lowers queries to its own version of the contract"),
        })
    }

    fn remove_query(&mut self, id: u32) -> Result<()> {
        self.call("remove-query", |exports, store| exports.remove_query.call(store, (id,)))
    }

    fn push(&mut self, batch: &[u8]) -> Result<()> {
        if self.is_profiled {
            // The host's time since the last call must not count for the engine's first function.
            self.store.set_epoch_deadline(1);
        }
        self.call("push", |exports, store| exports.push.call(store, (batch,)))
    }

    fn finish(&mut self) -> Result<()> {
        self.call("finish", |exports, store| exports.finish.call(store, ()))
    }

    fn statistics(&mut self) -> Result<SelfReport> {
        let (said,) =
            self.call("statistics", |exports, store| exports.statistics.call(store, ()))?;
        Ok(SelfReport::from(said).sanitized())
    }

    fn memory_bytes(&self) -> u64 {
        self.store.data().memory.memory_bytes
    }

    fn checkpointing(&self) -> Checkpointing {
        match self.exports.snapshots {
            Some(_) => Checkpointing::Snapshots,
            None => Checkpointing::None,
        }
    }

    fn snapshot(&mut self) -> Result<Vec<u8>> {
        let snapshots = self.exports.snapshots.context("the engine has no snapshots")?;
        // wasmtime bounds what one call may hand the host. One list of bytes cannot be larger than
        // the engine's memory, which has a limit of its own.
        let usual_bound = self.store.hostcall_fuel();
        self.store.set_hostcall_fuel(usize::MAX);
        let outcome = self.call("snapshot", |_, store| snapshots.snapshot.call(store, ()));
        self.store.set_hostcall_fuel(usual_bound);
        Ok(outcome?.0)
    }

    fn restore(&mut self, state: &[u8]) -> Result<Result<(), String>> {
        let snapshots = self.exports.snapshots.context("the engine has no snapshots")?;
        Ok(self.call("restore", |_, store| snapshots.restore.call(store, (state,)))?.0)
    }

    fn fuel(&self) -> Option<u64> {
        let burnt = u64::MAX - self.store.get_fuel().ok()?;
        Some(burnt / u64::from(units_per_instruction(self.fuel_prices)))
    }
}
