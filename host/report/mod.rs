//! What people read: tables for the terminal, and the files beside a result set's data.

mod capacity;
mod chart;
mod comparison;
mod contents;
mod derivation;
mod figure;
mod latex;
mod markdown;
mod page;
mod paper;
mod plain;
mod ranks;
mod reproduction;
mod site;
mod spreadsheet;
mod table;
mod terminal;

use anyhow::Result;

pub use capacity::capacity_text;
pub use comparison::comparison_markdown;
pub use derivation::{derivation_json, write_derivation};
pub use figure::amount;
pub use paper::write_paper_files;
pub use plain::plain_table;
pub use reproduction::reproduction_text;
pub use site::{Site, publish};
pub use terminal::standings_text;

use crate::analysis::Analysis;

/// Writes `report.html`, `summary.csv`, `queries.csv` and `timeline.csv` into the set.
///
/// # Errors
/// If a file cannot be read or written.
pub fn write_reports(analysis: &Analysis) -> Result<()> {
    spreadsheet::write(analysis)?;
    analysis.set.write("report.html", contents::page(analysis, Vec::new())?.html()?.as_bytes())
}
