//! From an engine's file to machine code that fits the contract, or to the reason why not.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wasmtime::Config;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, ComponentExportIndex, InstancePre};

use super::Engine;
use super::contract::{CepEnginePre, Description, ENGINE_INTERFACE, SelfReport, wit};
use super::profiler::Profiler;
use super::sandbox::{State, linker};
use crate::cache::Cache;
use crate::text::excerpt;

pub const WASMTIME_VERSION: &str = wasmtime_environ::VERSION;

/// What a result set records of `configuration` below.
pub const COMPILER_SETTINGS: &str = "cranelift, opt-level speed, deterministic relaxed SIMD, 4 MiB stack, timed without fuel or epochs";

const STACK_BYTES: usize = 4 << 20;
const ENGINE_FUNCTIONS: [&str; 7] =
    ["describe", "open", "add-query", "remove-query", "push", "finish", "statistics"];

/// What is compiled into the engine's code besides the engine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metering {
    /// Nothing: checks in every loop would slow vectorised engines most.
    Off,
    Fuel,
    /// Checks at which the stack can be sampled.
    Profile,
}

/// An engine that is ready to be instantiated any number of times.
pub struct Compiled {
    pub(super) linked: CepEnginePre<State>,
    pub(super) metering: Metering,
    pub(super) profiler: Option<Profiler>,
    /// How long compiling took when it was done, which may be before this process.
    pub compile_ns: u64,
}

impl Compiled {
    /// # Errors
    /// If the file is no component, or does not fit the contract. The message says which.
    pub fn load(engine: &Engine, metering: Metering, cache: &Cache) -> Result<Compiled> {
        let runtime = wasmtime::Engine::new(&configuration(metering))?;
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
        let unusable = || format!("{} is not a cepbench engine", engine.origin());
        let (component, compile_ns) = match cached {
            Some(cached) => cached,
            None => {
                let wasm = engine.wasm()?;
                let started = Instant::now();
                let component = compile(&runtime, &wasm).with_context(unusable)?;
                let compile_ns = started.elapsed().as_nanos() as u64;
                cache
                    .put(&key, &[component.serialize()?, compile_ns.to_le_bytes().into()].concat());
                (component, compile_ns)
            }
        };
        let linked = link(&component).with_context(unusable)?;
        let profiler =
            (metering == Metering::Profile).then(|| Profiler::start(&component, &engine.label));
        Ok(Compiled { linked, metering, profiler: profiler.transpose()?, compile_ns })
    }

    /// The samples of all its instances, as JSON for the Firefox profiler.
    pub(crate) fn finish_profile(&self) -> Result<String> {
        self.profiler.as_ref().context("it was not compiled for profiling")?.finish()
    }
}

fn configuration(metering: Metering) -> Config {
    let mut config = Config::new();
    config
        .relaxed_simd_deterministic(true)
        // Copy-on-write would move part of starting an instance into its first timed calls.
        .memory_init_cow(false)
        .max_wasm_stack(STACK_BYTES)
        .async_stack_size(2 * STACK_BYTES)
        .epoch_interruption(metering == Metering::Profile)
        .consume_fuel(metering == Metering::Fuel);
    config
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
    Component::from_binary(runtime, wasm)
        .map_err(|error| anyhow!("it is an invalid component ({}); build it again", brief(&error)))
}

fn link(component: &Component) -> Result<CepEnginePre<State>> {
    const REMEDY: &str = "build it for the world `cep-engine` of the contract";
    let runtime = component.engine();
    let Some(interface) = component.get_export_index(None, ENGINE_INTERFACE) else {
        let ty = component.component_type();
        let exports: Vec<&str> = ty.exports(runtime).map(|(name, _)| name).collect();
        let found = if exports.is_empty() { "nothing".into() } else { exports.join(", ") };
        let found = excerpt(&found, 200);
        bail!("it is missing the export `{ENGINE_INTERFACE}` (it exports {found}); {REMEDY}");
    };
    let missing: Vec<&str> = (ENGINE_FUNCTIONS.into_iter())
        .filter(|&name| component.get_export_index(Some(&interface), name).is_none())
        .collect();
    let missing = missing.join("`, `");
    ensure!(
        missing.is_empty(),
        "`{ENGINE_INTERFACE}` is missing the exports `{missing}`; {REMEDY}"
    );

    let instance = linker(runtime)?.instantiate_pre(component).map_err(|error| {
        anyhow!(
            "it has an unknown import ({}); an engine may import only the contract's `host` and \
             WASI 0.2 without HTTP",
            brief(&error)
        )
    })?;
    for name in ENGINE_FUNCTIONS {
        check_type(&instance, &interface, name).map_err(|error| {
            anyhow!("its export `{name}` has the wrong type ({}); {REMEDY}", brief(&error))
        })?;
    }
    CepEnginePre::new(instance).map_err(|error| anyhow!("{}; {REMEDY}", brief(&error)))
}

/// The bindings check this only on instantiating, and then do not say which function it was.
fn check_type(
    instance: &InstancePre<State>,
    interface: &ComponentExportIndex,
    name: &str,
) -> wasmtime::Result<()> {
    type Verdict = (Result<(), String>,);
    let export = instance.component().get_export(Some(interface), name);
    let Some((ComponentItem::ComponentFunc(function), _)) = export else {
        wasmtime::bail!("it is not a function");
    };
    let types = &instance.instance_type();
    match name {
        "describe" => function.typecheck::<(), (Description,)>(types),
        "open" => function.typecheck::<(&[wit::StreamSchema], &[(String, String)]), Verdict>(types),
        "add-query" => function.typecheck::<(&wit::Query,), Verdict>(types),
        "remove-query" => function.typecheck::<(u32,), ()>(types),
        "push" => function.typecheck::<(&[u8],), ()>(types),
        "finish" => function.typecheck::<(), ()>(types),
        _ => function.typecheck::<(), (SelfReport,)>(types),
    }
}

pub(super) fn brief(error: &wasmtime::Error) -> String {
    excerpt(&format!("{error:#}").replace('\n', " "), 400)
}
