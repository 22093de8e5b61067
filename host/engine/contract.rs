//! The WIT contract as Rust types.

mod bindings {
    wasmtime::component::bindgen!({ path: "wit/0.1.0", world: "cep-engine", additional_derives: [serde::Serialize] });
}

pub use bindings::cepbench::engine::queries as wit;
pub(super) use bindings::exports::cepbench::engine::engine::{Description, SelfReport};
pub(super) use bindings::{CepEngine, CepEnginePre};

pub(super) const CONTRACT_VERSION: &str = "0.1.0";
pub(super) const ENGINE_INTERFACE: &str = "cepbench:engine/engine@0.1.0";
pub(super) const HOST_INTERFACE: &str = "cepbench:engine/host@0.1.0";
