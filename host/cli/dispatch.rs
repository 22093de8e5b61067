//! Reads the command line, runs the command, and turns its outcome into an exit status.

use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;

use super::{
    Exit, capacity, check, compare, completions, conform, events, init, install, list, merge,
    new_engine, publish, reader_left, report, reproduce, results, run, show, trace, verify,
};
use crate::engine::lift_address_space_limit;
use crate::text::printable;
use crate::worker::{WORKER_ARGUMENT, serve};
use crate::workload::{TRIAL_ARGUMENT, serve_trial, try_templates_in};

/// Verified, reproducible benchmarks of complex event processing engines
#[derive(Parser)]
#[command(name = "cepbench", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  cepbench run\n  cepbench run cepben/filter -e reference -e mine.wasm"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Show what engines log
    #[arg(short, long, global = true, help_heading = "Logging")]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Results(results::Args),
    Events(events::Args),
    Check(check::Args),
    List(list::Args),
    Show(show::Args),
    Install(install::Args),
    Conform(conform::Args),
    NewEngine(new_engine::Args),
    Init(Box<init::Args>),
    Capacity(Box<capacity::Args>),
    Trace(trace::Args),
    Verify(verify::Args),
    Report(report::Args),
    Compare(compare::Args),
    Reproduce(reproduce::Args),
    Merge(merge::Args),
    Publish(publish::Args),
    Completions(completions::Args),
}

/// The whole of the `cepbench` program: runs the command named by the process's arguments.
///
/// It starts the running program again for each measurement, so call it first thing in `main`.
pub fn main() -> ExitCode {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    if first == WORKER_ARGUMENT {
        lift_address_space_limit();
        serve(start_logging);
    }
    let outcome = if first == TRIAL_ARGUMENT {
        serve_trial().map(|()| Exit::Success)
    } else {
        execute(Cli::parse())
    };
    match outcome {
        Ok(Exit::Success) => ExitCode::SUCCESS,
        Ok(Exit::Failure) => ExitCode::from(1),
        Err(error) if reader_left(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let lines: Vec<String> = format!("{error:#}").lines().map(printable).collect();
            eprintln!("error: {}", lines.join("\n"));
            ExitCode::from(2)
        }
    }
}

fn execute(cli: Cli) -> Result<Exit> {
    start_logging(cli.verbose);
    try_templates_in(std::env::current_exe().context("cannot find the running program")?);
    match cli.command {
        Command::Run(args) => run::execute(*args),
        Command::Results(args) => results::execute(args),
        Command::List(args) => list::execute(args),
        Command::Show(args) => show::execute(args),
        Command::Install(args) => install::execute(args),
        Command::Capacity(args) => capacity::execute(*args),
        Command::Verify(args) => verify::execute(args),
        Command::Report(args) => report::execute(args),
        Command::Compare(args) => compare::execute(args),
        Command::Reproduce(args) => reproduce::execute(args),
        Command::Publish(args) => publish::execute(args),
        Command::NewEngine(args) => new_engine::execute(args),
        Command::Merge(args) => merge::execute(args),
        Command::Events(args) => events::execute(args),
        Command::Check(args) => check::execute(args),
        Command::Conform(args) => conform::execute(args),
        Command::Init(args) => init::execute(*args),
        Command::Trace(args) => trace::execute(args),
        Command::Completions(args) => completions::execute(args, command()),
    }
}

/// Every command and flag.
pub fn command() -> clap::Command {
    Cli::command()
}

fn start_logging(is_verbose: bool) {
    let level = if is_verbose { Level::INFO } else { Level::WARN };
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    format.with_max_level(level).with_writer(io::stderr).init();
}
