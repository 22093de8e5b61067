use std::convert::Infallible;

use anyhow::{Result, ensure};

use super::measuring_args::{LimitArgs, PaceArgs, StorageArgs};
use super::workload_args::WorkloadArgs;
use super::{Exit, conclusion};
use crate::analysis::{Cell, Objective};
use crate::campaign::{CapacityRequest, find_capacity};
use crate::engine::Engine;
use crate::format::{Capacity, Settings, Status, Vary};
use crate::live::Progress;
use crate::record::Claim;
use crate::worker::Harness;

/// Find the highest rate, number of queries or value of a param at which an engine meets an objective
///
/// Every probe is verified and kept in a result set. The exit status is 1 if no load meets it, or
/// the answer at the highest one is unverified.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cepbench capacity cepben/filter -e reference --vary rate --slo 'response_p99<10ms'
  cepbench capacity mine.toml -e columnar --vary queries --rate 100000 --slo 'response_max<50ms'
  cepbench capacity mine.toml -e columnar --vary sensors --slo 'response_max<5s'")]
pub struct Args {
    #[command(flatten)]
    workload: WorkloadArgs,

    /// A name from `list`, a .wasm file or exec:PROGRAM
    #[arg(short, long)]
    engine: String,

    /// The load to raise: `rate` in events a second, `queries`, or a whole-number param of the workload
    #[arg(long, value_name = "LOAD", default_value = "rate", value_parser = parse_vary)]
    vary: Vary,

    /// Bounds on metrics of a paced run, joined by commas
    #[arg(long, value_name = "METRIC<LIMIT,..")]
    slo: Objective,

    /// Runs of each probe, whose latencies are pooled
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: u32,

    /// The least number of batches in a run [default: twice what the objective's percentile needs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..))]
    min_batches: Option<u64>,

    /// The param that sets the number of queries; a workload without it is cut to its first ones
    #[arg(long, value_name = "NAME", default_value = "queries")]
    queries_param: String,

    /// The most queries to try [default: 20000]
    #[arg(long, value_name = "N", conflicts_with = "max_load")]
    max_queries: Option<u64>,

    /// The highest load to try, whatever it is [default for a param: 1000 times its own value]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_load: Option<u64>,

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
        args.vary != Vary::Rate || pace.tempo.is_none(),
        "`--vary rate` chooses the rate itself; leave out --rate, --interval and --speed"
    );
    let most_queries =
        args.max_queries.filter(|_| args.vary == Vary::Queries).map(|most| most.max(1));
    let request = CapacityRequest {
        definition: args.workload.definition()?,
        engine: Engine::named(&args.engine)?,
        vary: args.vary,
        least_batches: args.min_batches.unwrap_or(2 * args.slo.least_batches()),
        objective: args.slo,
        settings: Settings { paced_runs: args.runs, ..args.pace.settings(&args.limits) },
        pace,
        queries_param: args.queries_param,
        most_load: args.max_load.or(most_queries),
        most_stored_bytes: args.storage.store_inputs_up_to,
    };
    let claim = Claim::vacant(args.storage.out.as_deref())?;
    let harness = Harness::of_this_program()?;
    let progress = Progress::start();
    let set = find_capacity(&harness, &request, claim.folder(), &|step| progress.show(step))?;
    drop(progress);

    let analysis = conclusion::finish(&set)?;
    conclusion::present(&analysis)?;
    // A failure at a higher load is what the search looks for, but a wrong answer never is.
    let highest = set.manifest.capacity.as_ref().and_then(Capacity::highest);
    let answer = highest.and_then(|probe| analysis.cell(probe.scenario, 0));
    let was_wrong = analysis.cells.iter().any(|cell| cell.status() == Status::Wrong);
    Ok(Exit::failure_if(was_wrong || !answer.is_some_and(Cell::is_ok)))
}

/// `params.rate` names a param that `rate` alone would not.
fn parse_vary(text: &str) -> Result<Vary, Infallible> {
    Ok(match text {
        "rate" => Vary::Rate,
        "queries" => Vary::Queries,
        _ => Vary::Param(text.strip_prefix("params.").unwrap_or(text).to_string()),
    })
}
