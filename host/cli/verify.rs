use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::measuring_args::parse_sampling;
use super::workload_args::WorkloadArgs;
use super::{Exit, print};
use crate::format::Limits;
use crate::text::parse_bytes;
use crate::verify::{LogCheck, Part, Sampling};

/// Check a log of results, from any system, against the oracle
///
/// The log has one JSON object a line, as `cepbench results` prints them, in any order. The exit
/// status is 1 if it is wrong.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cepbench verify trades.toml esper.jsonl --ignore trigger,target"
)]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,

    /// The file of results
    log: PathBuf,

    /// The log holds the sample that cepbench takes at this percentage
    #[arg(long, value_name = "PERCENT", value_parser = parse_sampling, conflicts_with = "partial")]
    sample: Option<Sampling>,

    /// The log holds only some results, so check just that each of them is due
    #[arg(long)]
    partial: bool,

    /// Parts of a result that the log does not have
    #[arg(long, value_name = "PART,..", value_delimiter = ',')]
    ignore: Vec<Part>,

    /// The most state that the oracle may hold [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    oracle_memory: Option<u64>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let (workload, survey) = args.workload.load()?;
    let sampling = args.sample.unwrap_or(Sampling::WHOLE);
    let oracle_bytes = args.oracle_memory.unwrap_or(Limits::default().oracle_bytes);
    let check = LogCheck { sampling, is_partial: args.partial, ignored: args.ignore, oracle_bytes };
    let (logged, difference) = check.run(&args.log, &workload, &survey)?;
    ensure!(
        logged > 0 || !args.partial,
        "{} is empty, so --partial has nothing to check",
        args.log.display()
    );
    print(&match &difference {
        Some(difference) => format!("wrong: {difference}\n"),
        None if args.partial => format!("ok: each of the {logged} logged results is due\n"),
        None => format!("ok: the {logged} logged results are exactly those that are due\n"),
    })?;
    Ok(Exit::failure_if(difference.is_some()))
}
