//! Times the built-in engines in the sandbox and compiled natively, on the same encoded batches.
//!
//! It is for tuning engines and for seeing what the sandbox costs. To compare engines, use
//! `cepbench run`, which verifies every result.

mod contenders;
// The host's bindings and the SDK's are different Rust types, so the native builds need the
// host's lowering compiled a second time, with the SDK's types as its `wit`.
#[path = "../../../host/engine/lower.rs"]
mod lower_for_sdk;
mod race;
mod studies;

use anyhow::Result;
use cepbench::internals::{model, query};
use cepbench_sdk::queries as wit;
use clap::{Parser, ValueEnum};

use crate::race::Bench;

/// Times the built-in engines in the sandbox and compiled natively, and prints Markdown tables.
#[derive(Parser)]
#[command(after_help = "Example: cargo run --release -p engine-bench -- cepben --passes 9")]
struct Arguments {
    /// The studies to run; by default, all
    studies: Vec<Study>,
    /// How often each engine runs each workload
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    /// Only the workloads whose label holds this text
    #[arg(long, default_value = "")]
    only: String,
    /// Leaves out `reference`, which takes most of the time
    #[arg(long)]
    no_reference: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Study {
    /// CEPBen's three workloads, on every engine
    Cepben,
    /// `columnar` with more profiles and larger windows
    Growth,
}

fn main() -> Result<()> {
    let Arguments { studies, passes, only, no_reference } = Arguments::parse();
    let bench = Bench { passes, only, has_reference: !no_reference };
    for study in if studies.is_empty() { Study::value_variants() } else { &studies } {
        match study {
            Study::Cepben => studies::cepben(&bench)?,
            Study::Growth => studies::growth(&bench)?,
        }
    }
    Ok(())
}
