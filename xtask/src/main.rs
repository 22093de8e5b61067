//! `cargo xtask`: chores for those who work on cepbench itself.

mod engines;
mod process;
mod toolchain;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the engines into their checked-in .wasm files
    Engines {
        /// Only these
        names: Vec<String>,
        /// Write nothing, and exit with status 1 if a file is out of date
        #[arg(long)]
        check: bool,
    },
}

fn main() -> ExitCode {
    let Task::Engines { names, check } = Task::parse();
    match engines::build(&names, check) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
