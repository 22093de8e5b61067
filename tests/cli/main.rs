//! Tests that drive the binary. They form one program, so that wasmtime is linked once.

mod adapters;
mod amedias;
mod authors;
mod engines;
mod event_files;
mod frozen;
mod frozen_workloads;
mod fuzz;
mod harness;
mod language;
mod layers;
mod library;
mod manual;
mod markdown;
mod reports;
mod sandbox;
mod summary;
mod support;
mod workloads;
