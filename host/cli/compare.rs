use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::measuring_args::parse_percentage;
use super::{Exit, print};
use crate::analysis::{Analysis, Comparison};
use crate::files::write_whole;
use crate::record::ResultSet;
use crate::report::comparison_markdown;

const DEFAULT_TOLERANCE: f64 = 0.05;

/// Compare two result sets, print Markdown for a pull request, and gate on the change
///
/// The exit status is 1 if a cell broke or surely regressed, and 2 if the sets are not comparable.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cepbench compare results/main results/branch --metric fuel_per_event --fail-over 2%"
)]
pub struct Args {
    /// The result set to compare against
    old: PathBuf,

    /// The result set to judge
    new: PathBuf,

    /// Such as throughput, fuel_per_event, memory_peak or response_p99
    #[arg(long, default_value = "throughput")]
    metric: String,

    /// By how much a cell may be costlier [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    fail_over: Option<f64>,

    /// Write the Markdown to this file too
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let (old, new) = (ResultSet::open(&args.old)?, ResultSet::open(&args.new)?);
    let (old, new) = (Analysis::of(&old)?, Analysis::of(&new)?);
    let comparison =
        Comparison::new(&old, &new, &args.metric, args.fail_over.unwrap_or(DEFAULT_TOLERANCE))?;
    let markdown = comparison_markdown(&comparison);
    print(&markdown)?;
    if let Some(path) = &args.markdown {
        write_whole(path, markdown.as_bytes())?;
    }

    // A gate that cannot fail must not pass in silence.
    if comparison.is_undecided() {
        let gap = format!(
            "`{}` could not be gated: a timing needs at least 2 runs of an `ok` cell on both sides; raise \
             --runs, or gate on fuel_per_event",
            args.metric
        );
        ensure!(args.fail_over.is_none(), gap);
        eprintln!("warning: {gap}");
    }
    Ok(Exit::failure_if(comparison.has_tripped()))
}
