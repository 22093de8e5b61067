//! From an engine's file to machine code that can be instantiated, or to the reason why not.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wasmparser::{Validator, WasmFeatures};
use wasmtime::component::{Component, InstancePre};

use super::exports::REMEDY;
use super::message::brief;
use super::profiler::Profiler;
use super::settings::{Metering, runtime};
use super::state::{State, linker};
use crate::cache::Cache;
use crate::engine::catalog::Engine;
use crate::engine::contract::Contract;
use crate::text::excerpt;

/// An engine that is ready to be instantiated any number of times.
pub struct Compiled {
    pub(super) engine: Engine,
    pub(super) contract: Contract,
    pub(super) linked: InstancePre<State>,
    pub(super) profiler: Option<Profiler>,
    /// How long compiling took when it was done, which may be before this process.
    pub compile_ns: u64,
}

impl Compiled {
    /// # Errors
    /// If the file is no component, or does not fit the contract. The message says which.
    pub fn load(engine: &Engine, metering: Metering, cache: &Cache) -> Result<Compiled> {
        let runtime = runtime(metering, engine.fuel_prices)?;
        let mut compatibility = DefaultHasher::new();
        runtime.precompile_compatibility_hash().hash(&mut compatibility);
        let key = format!("compiled {} {}", engine.sha256, compatibility.finish());

        let cached = cache.get(&key).and_then(|entry| {
            let (code, compile_ns) = entry.split_last_chunk()?;
            // SAFETY: the entry is what `serialize` gave below, from the user's own cache, and has
            // passed its checksum. Nothing that an engine or a result set supplies is loaded so.
            let component = unsafe { Component::deserialize(&runtime, code) }.ok()?;
            Some((component, u64::from_le_bytes(*compile_ns)))
        });
        let (component, compile_ns) = match cached {
            Some(cached) => cached,
            None => {
                let wasm = engine.wasm()?;
                let started = Instant::now();
                let component = compile(&runtime, &wasm).with_context(|| not_an_engine(engine))?;
                let compile_ns = started.elapsed().as_nanos() as u64;
                let entry = [component.serialize()?, compile_ns.to_le_bytes().into()].concat();
                cache.put(&key, &entry);
                (component, compile_ns)
            }
        };
        let contract = contract_of(&component).with_context(|| not_an_engine(engine))?;
        let linked = link(&component, contract).with_context(|| not_an_engine(engine))?;
        let profiler = match metering {
            Metering::Profile => Some(Profiler::start(&component, &engine.label)?),
            Metering::Off | Metering::Fuel => None,
        };
        Ok(Compiled { engine: engine.clone(), contract, linked, profiler, compile_ns })
    }

    /// The samples of all its instances, as JSON for the Firefox profiler.
    pub(crate) fn finish_profile(&self) -> Result<String> {
        self.profiler.as_ref().context("it was not compiled for profiling")?.finish()
    }
}

pub(super) fn not_an_engine(engine: &Engine) -> String {
    format!("{} is not a cepbench engine", engine.origin())
}

fn compile(runtime: &wasmtime::Engine, wasm: &[u8]) -> Result<Component> {
    ensure!(
        !wasmparser::Parser::is_core_wasm(wasm),
        "it is a core module, not a component; build it against the contract's WIT files and wrap \
         it with `wasm-tools component new`, or start from `cepbench new-engine`"
    );
    ensure!(
        wasmparser::Parser::is_component(wasm),
        "it is not WebAssembly (it does not start with a component's header); name the .wasm file \
         that the engine's build wrote"
    );
    let error = match Component::from_binary(runtime, wasm) {
        Ok(component) => return Ok(component),
        Err(error) => error,
    };
    let proposals = missing_proposals(runtime.get_wasm_features(), wasm);
    if proposals.is_empty() {
        bail!("it is an invalid component ({}); build it again", brief(&error));
    }
    bail!(
        "it uses WebAssembly's proposal `{}`, which is off in the sandbox; build it without",
        proposals.join("` and `")
    )
}

/// The proposals that are off, and that a component needs in order to be valid.
fn missing_proposals(enabled: WasmFeatures, wasm: &[u8]) -> Vec<String> {
    let is_valid = |features| Validator::new_with_features(features).validate_all(wasm).is_ok();
    if !is_valid(WasmFeatures::all()) {
        return Vec::new();
    }
    let disabled = WasmFeatures::all() - enabled;
    disabled
        .iter_names()
        .filter(|&(_, proposal)| !is_valid(WasmFeatures::all() - proposal))
        .map(|(name, _)| name.to_lowercase().replace('_', "-"))
        .collect()
}

/// The newest version whose `engine` interface the component exports.
fn contract_of(component: &Component) -> Result<Contract> {
    let exports = |contract: &Contract| {
        component.get_export_index(None, contract.interface("engine").as_str()).is_some()
    };
    if let Some(contract) = Contract::NEWEST_FIRST.into_iter().find(exports) {
        return Ok(contract);
    }
    let component_type = component.component_type();
    let names: Vec<&str> =
        component_type.exports(component.engine()).map(|(name, _)| name).collect();
    let found = if names.is_empty() { "nothing".into() } else { excerpt(&names.join(", "), 200) };
    let wanted = Contract::NEWEST_FIRST.map(|contract| contract.interface("engine"));
    bail!("it is missing the export `{}` (it exports {found}); {REMEDY}", wanted.join("` or `"))
}

fn link(component: &Component, contract: Contract) -> Result<InstancePre<State>> {
    linker(component.engine(), contract)?.instantiate_pre(component).map_err(|error| {
        anyhow!(
            "it has an unknown import ({}); an engine may import only the contract's `host` and \
             WASI 0.2 without HTTP",
            brief(&error)
        )
    })
}
