use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, conclusion};
use crate::analysis::Analysis;
use crate::record::ResultSet;
use crate::report::write_reports;

/// Write a result set's reports again from its stored data
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench report results/trades")]
pub struct Args {
    /// The result set
    dir: PathBuf,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let set = ResultSet::open(&args.dir)?;
    let analysis = Analysis::of(&set)?;
    write_reports(&analysis)?;
    conclusion::present(&analysis)?;
    Ok(Exit::Success)
}
