//! The command line: one file for each command.

mod check;
mod conform;
mod events;
mod init;
mod trace;
mod workload_args;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::text::printable;

/// Verified, reproducible benchmarks of complex event processing engines
#[derive(Parser)]
#[command(name = "cepbench", version, max_term_width = 100)]
enum Command {
    Events(events::Args),
    Check(check::Args),
    Conform(conform::Args),
    Init(init::Args),
    Trace(trace::Args),
}

/// How a command ended, when the call and its input were sound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success,
    /// An engine was wrong or failed, or a gate tripped.
    Failure,
}

/// Runs the command named by the process's arguments.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Events(args) => events::execute(args),
        Command::Check(args) => check::execute(args),
        Command::Conform(args) => conform::execute(args),
        Command::Init(args) => init::execute(args),
        Command::Trace(args) => trace::execute(args),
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

/// Whether standard output was a pipe, such as into `head`, whose reader has seen enough.
fn reader_left(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
