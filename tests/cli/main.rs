//! Tests that drive the binary. They form one program, so that wasmtime is linked once.

mod adapters;
mod amedias;
mod authors;
mod engines;
mod harness;
mod language;
mod reports;
mod sandbox;
mod support;
mod workloads;
