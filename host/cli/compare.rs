use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::measuring_args::parse_percentage;
use super::{Exit, print};
use crate::analysis::{Analysis, Comparison, Metric};
use crate::files::write_whole;
use crate::record::ResultSet;
use crate::report::comparison_markdown;

/// Compare two result sets, print Markdown for a pull request, and gate on the change
///
/// The exit status is 1 if a cell broke or surely regressed, and 2 if the sets are not comparable
/// or have too few runs to tell.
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
    #[arg(long, default_value = "throughput", value_parser = Metric::judged)]
    metric: Metric,

    /// By how much a cell may be costlier
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = parse_percentage)]
    fail_over: f64,

    /// Write the Markdown to this file too
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let (old, new) = (ResultSet::open(&args.old)?, ResultSet::open(&args.new)?);
    let (old, new) = (Analysis::of(&old)?, Analysis::of(&new)?);
    let comparison = Comparison::new(&old, &new, args.metric, args.fail_over)?;
    let markdown = comparison_markdown(&comparison);
    print(&markdown)?;
    if let Some(path) = &args.markdown {
        write_whole(path, markdown.as_bytes())?;
    }

    // A gate that cannot fail must not pass.
    ensure!(
        !comparison.is_undecided(),
        "`{}` could not be gated: a timing, or a program's sampled memory, needs at least 2 runs of an \
         `ok` cell on both sides; raise --runs, or gate on fuel_per_event",
        args.metric
    );
    Ok(Exit::failure_if(comparison.has_tripped()))
}
