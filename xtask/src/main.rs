//! `cargo xtask`: chores for those who work on cepbench itself.

mod engines;
mod toolchain;

use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, bail, ensure};

const USAGE: &str = "usage: cargo xtask engines [NAME...] [--check]

Builds the engines, or those named, into their checked-in .wasm files.
With --check it writes nothing, and exits with status 1 if a file is out of date.";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match run(&args) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(args: &[String]) -> Result<bool> {
    if args.iter().any(|arg| arg == "--help" || arg == "-h") {
        println!("{USAGE}");
        return Ok(true);
    }
    match args.split_first() {
        Some((task, rest)) if task == "engines" => {
            let (flags, names): (Vec<&str>, Vec<&str>) =
                rest.iter().map(String::as_str).partition(|arg| arg.starts_with('-'));
            if let Some(flag) = flags.iter().find(|&&flag| flag != "--check") {
                bail!("unknown option `{flag}`\n{USAGE}");
            }
            engines::build(&names, !flags.is_empty())
        }
        _ => bail!("name a task\n{USAGE}"),
    }
}

/// Runs a command to its end, and gives its standard output.
fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run `{program}`"))?;
    ensure!(output.status.success(), "`{program}` failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
