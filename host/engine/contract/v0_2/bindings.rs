//! The contract's types. A program is sent the JSON that serde derives from them.

wasmtime::component::bindgen!({
    path: "wit/0.2.0",
    world: "cep-engine",
    additional_derives: [serde::Serialize],
});
