use anyhow::Result;

use super::{Exit, print};
use crate::workload::built_in_text;

/// Print the file of a built-in workload or suite
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench show rules/fraud > my-fraud.toml")]
pub struct Args {
    /// A name that `cepbench list` shows
    workload: String,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    print(built_in_text(&args.workload)?)?;
    Ok(Exit::Success)
}
