use anyhow::{Result, ensure};

use super::measuring_args::{LimitArgs, PaceArgs, StorageArgs};
use super::workload_args::WorkloadArgs;
use super::{Exit, conclusion};
use crate::analysis::Objective;
use crate::campaign::{CapacityRequest, find_capacity};
use crate::engine::Engine;
use crate::format::Status;
use crate::live::Progress;
use crate::record::{Settings, Vary};
use crate::worker::Harness;

/// Find the highest rate or number of queries at which an engine meets an objective
///
/// Every probe is verified and kept in a result set. The exit status is 1 if no load meets it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cepbench capacity cepben/filter -e reference --vary rate --slo 'response_p99<10ms'
  cepbench capacity mine.toml -e columnar --vary queries --rate 100000 --slo 'response_max<50ms'")]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,

    /// A name from `list`, a .wasm file or exec:PROGRAM
    #[arg(short, long)]
    engine: String,

    /// The load to raise: events a second, or the number of queries
    #[arg(long, default_value = "rate")]
    vary: Vary,

    /// Bounds on metrics of a paced run, joined by commas
    #[arg(long, value_name = "METRIC<LIMIT,..")]
    slo: Objective,

    /// Runs of each probe; the median one is held against the objective
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: u32,

    /// The least number of batches in a run [default: twice what the objective's percentile needs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..))]
    min_batches: Option<u64>,

    /// The param that sets the number of queries; a workload without it is cut to its first ones
    #[arg(long, value_name = "NAME", default_value = "queries")]
    queries_param: String,

    /// The most queries to try
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    max_queries: u64,

    #[command(flatten)]
    storage: StorageArgs,

    #[command(flatten)]
    pace: PaceArgs,

    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let pace = args.pace.choice();
    ensure!(
        args.vary == Vary::Queries || pace.tempo.is_none(),
        "`--vary rate` chooses the rate itself; leave out --rate, --interval and --speed"
    );
    let request = CapacityRequest {
        definition: args.workload.definition()?,
        engine: Engine::named(&args.engine)?,
        vary: args.vary,
        objective: args.slo,
        settings: Settings { paced_runs: args.runs, ..args.pace.settings(&args.limits) },
        pace,
        batches: args.min_batches,
        queries_param: args.queries_param,
        most_queries: args.max_queries,
        most_stored_bytes: args.storage.store_inputs_up_to,
    };
    let progress = Progress::start();
    let folder = conclusion::folder(args.storage.out);
    let set =
        find_capacity(&Harness::of_this_program()?, request, &folder, &|step| progress.show(step))?;
    drop(progress);

    let analysis = conclusion::finish(&set)?;
    conclusion::present(&analysis)?;
    let has_capacity =
        set.manifest.capacity.as_ref().is_some_and(|capacity| capacity.highest().is_some());
    Ok(Exit::failure_if(
        !has_capacity || analysis.cells.iter().any(|cell| cell.status() == Status::Wrong),
    ))
}
