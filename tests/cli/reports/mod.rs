//! Tests of reports, files for papers and published sites.

mod browser;
mod choices;
mod page;
mod paper;
pub mod sample;
mod site;
mod spreadsheets;
mod strangers;
