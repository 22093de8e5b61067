use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, conclusion};
use crate::analysis::Analysis;
use crate::record::ResultSet;
use crate::report::{write_paper_files, write_reports};

/// Write a result set's reports again, with figures and tables for papers
///
/// Writes report.html and the CSV files, SVG charts into figures/, and Markdown and LaTeX into
/// tables/. No engine is run.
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
    let written = write_paper_files(&analysis)?;
    conclusion::present(&analysis)?;
    eprintln!(
        "It has report.html, {} charts in figures/ and {} tables in tables/",
        written.figures, written.tables
    );
    Ok(Exit::Success)
}
