//! The command line: one file for each command.

mod capacity;
mod check;
mod choices;
mod compare;
mod completions;
mod conclusion;
mod conform;
mod events;
mod init;
mod install;
mod list;
mod measuring_args;
mod merge;
mod new_engine;
mod publish;
mod report;
mod reproduce;
mod results;
mod run;
mod trace;
mod verify;
mod workload_args;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;

use crate::text::printable;
use crate::worker::{WORKER_ARGUMENT, serve};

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
    Install(install::Args),
    Conform(conform::Args),
    NewEngine(new_engine::Args),
    Init(init::Args),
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

/// How a command ended, when the call and its input were sound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success,
    /// An engine was wrong or failed, or a gate tripped.
    Failure,
}

impl Exit {
    fn failure_if(has_failed: bool) -> Exit {
        if has_failed { Exit::Failure } else { Exit::Success }
    }
}

/// The whole of the `cepbench` program: runs the command named by the process's arguments.
///
/// It starts the running program again for each measurement, so call it first thing in `main`.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == WORKER_ARGUMENT) {
        serve(start_logging);
    }
    let cli = Cli::parse();
    start_logging(cli.verbose);
    let outcome = match cli.command {
        Command::Run(args) => run::execute(*args),
        Command::Results(args) => results::execute(args),
        Command::List(args) => list::execute(args),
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
        Command::Init(args) => init::execute(args),
        Command::Trace(args) => trace::execute(args),
        Command::Completions(args) => completions::execute(args, command()),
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

/// Every command and flag.
pub fn command() -> clap::Command {
    Cli::command()
}

fn start_logging(is_verbose: bool) {
    let level = if is_verbose { Level::INFO } else { Level::WARN };
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    format.with_max_level(level).with_writer(io::stderr).init();
}

/// Prints a command's outcome. A reader that has left must not hide the exit status.
fn print(text: &str) -> anyhow::Result<()> {
    let written = io::stdout().write_all(text.as_bytes()).map_err(anyhow::Error::from);
    written.or_else(|error| if reader_left(&error) { Ok(()) } else { Err(error) })
}

/// Whether standard output was a pipe, such as into `head`, whose reader has seen enough.
fn reader_left(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
