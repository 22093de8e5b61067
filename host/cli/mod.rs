//! The command line: one file for each command.

mod capacity;
mod check;
mod choices;
mod compare;
mod completions;
mod conclusion;
mod conform;
mod crash_args;
mod dispatch;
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
mod show;
#[cfg(test)]
mod tests;
mod trace;
mod verify;
mod workload_args;

use std::io::{self, Write};

pub use dispatch::main;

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

/// Prints a command's outcome. A reader that has left must not hide the exit status.
fn print(text: &str) -> anyhow::Result<()> {
    let written = io::stdout().write_all(text.as_bytes()).map_err(anyhow::Error::from);
    written.or_else(|error| if reader_left(&error) { Ok(()) } else { Err(error) })
}

/// Whether standard output was a pipe, such as into `head`, whose reader has seen enough.
fn reader_left(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
