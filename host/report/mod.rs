//! What people read: tables for the terminal, and the files beside a result set's data.

mod capacity;
mod chart;
mod comparison;
mod contents;
mod contest;
mod derivation;
mod disclosure;
mod each_query;
mod entries;
mod faults;
mod figure;
mod latex;
mod markdown;
mod options;
mod page;
mod palette;
mod paper;
mod plain;
mod ranks;
mod recovery;
mod reproduction;
mod site;
mod spreadsheet;
mod subject;
mod table;
mod terminal;
mod threads;

use anyhow::Result;

pub use capacity::capacity_text;
pub use comparison::comparison_markdown;
pub use derivation::{derivation_json, write_derivation};
pub use disclosure::disclosure;
pub use figure::amount;
pub use paper::{Pdfs, write_paper_files};
pub use plain::plain_table;
pub use reproduction::reproduction_text;
pub use site::{Site, publish};
pub use spreadsheet::write_csv_files;
pub use subject::Subject;
pub use terminal::standings_text;

use crate::analysis::Analysis;

/// Writes `report.html` and the CSV files into the set.
///
/// # Errors
/// If a file cannot be read or written.
pub fn write_reports(analysis: &Analysis) -> Result<()> {
    write_csv_files(analysis)?;
    write_page(&Subject::of(analysis))
}

/// Writes `report.html` into the set.
///
/// # Errors
/// If a file cannot be read or written.
pub fn write_page(subject: &Subject) -> Result<()> {
    let html = contents::page(subject, Vec::new())?.html()?;
    subject.analysis.set.write("report.html", html.as_bytes())
}
