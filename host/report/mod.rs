//! What people read: tables for the terminal, and the files beside a result set's data.

mod capacity;
mod comparison;
mod figure;
mod markdown;
mod reproduction;
mod spreadsheet;
mod terminal;

use anyhow::Result;

pub use capacity::capacity_text;
pub use comparison::comparison_markdown;
pub use reproduction::reproduction_text;
pub use terminal::{plain_table, standings_text};

use crate::analysis::Analysis;

/// Writes `summary.csv`, `queries.csv` and `timeline.csv` into the set.
///
/// # Errors
/// If a file cannot be read or written.
pub fn write_reports(analysis: &Analysis) -> Result<()> {
    spreadsheet::write(analysis)
}
