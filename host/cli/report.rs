use std::path::PathBuf;

use anyhow::Result;
use indexmap::IndexSet;

use super::{Exit, conclusion};
use crate::analysis::{Analysis, Metric};
use crate::campaign::find_engine;
use crate::record::ResultSet;
use crate::report::{Pdfs, Subject, write_csv_files, write_page, write_paper_files};

/// Write a result set's reports again, with figures and tables for papers
///
/// Writes report.html and the CSV files, charts as SVG and PDF into figures/, and Markdown and
/// LaTeX into tables/. No engine is run. The CSV files always hold every engine and metric.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cepbench report results/trades
  cepbench report results/trades --baseline reference --metric throughput,response_p50")]
pub struct Args {
    /// The result set
    dir: PathBuf,

    /// Show only these engines, by their labels, in this order [default: all]
    #[arg(short, long = "engine", value_name = "ENGINE")]
    engines: Vec<String>,

    /// Draw and tabulate these metrics [default: those that rank the set, throughput, response_p99 and memory_peak]
    #[arg(long = "metric", value_name = "METRIC,..", value_delimiter = ',')]
    metrics: Vec<Metric>,

    /// Give ratios to this engine [default: the one that `run` was given, or else the best]
    #[arg(long, value_name = "ENGINE")]
    baseline: Option<String>,

    /// Write the charts only as SVG
    #[arg(long)]
    no_pdf: bool,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let set = ResultSet::open(&args.dir)?;
    let find = |name: &String| find_engine(&set.manifest.engines, name);
    let mut shown: IndexSet<usize> = args.engines.iter().map(find).collect::<Result<_>>()?;
    let baseline = args.baseline.as_ref().map(find).transpose()?;
    let mut analysis = Analysis::of(&set)?;
    for &metric in &args.metrics {
        analysis.ensure_measured(metric)?;
    }
    write_csv_files(&analysis)?;

    analysis.yardstick = baseline.or(analysis.yardstick);
    if !shown.is_empty() {
        shown.extend(baseline);
        analysis.keep_engines(Vec::from_iter(shown));
    }
    let subject = Subject::of(&analysis).with_metrics(&args.metrics);
    write_page(&subject)?;
    let written = write_paper_files(&subject, !args.no_pdf)?;
    conclusion::present(&analysis)?;
    let formats = if written.pdfs == Pdfs::Written { "SVG and PDF" } else { "SVG" };
    eprintln!(
        "It has report.html, {} charts in figures/ as {formats}, and {} tables in tables/",
        written.figures, written.tables
    );
    if written.pdfs == Pdfs::NoFont {
        eprintln!(
            "warning: no PDF was written, since there is no font to letter it in; install Liberation \
             Sans or DejaVu Sans (on Debian, fonts-liberation), or give --no-pdf"
        );
    }
    Ok(Exit::Success)
}
