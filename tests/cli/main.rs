//! Tests that drive the binary. They form one program, so that wasmtime is linked once.

mod engines;
mod language;
mod support;
mod workloads;
