use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, conclusion};
use crate::campaign::merge;
use crate::record::{Claim, ResultSet};

/// Join the parts that `run --shard` made into one result set
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench merge shards/* --out results/whole")]
pub struct Args {
    /// Every shard, once
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,

    /// The folder for the result set, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let shards: Result<Vec<ResultSet>> =
        args.shards.iter().map(|folder| ResultSet::open(folder)).collect();
    let shards = shards?;
    let claim = Claim::vacant(Some(&args.out))?;
    let set = merge(&shards, claim.folder())?;
    let analysis = conclusion::finish(&set)?;
    conclusion::present(&analysis)?;
    Ok(conclusion::exit(&analysis))
}
