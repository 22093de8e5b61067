//! Tests of reports, files for papers and published sites.

mod browser;
mod chromium;
mod page;
mod paper;
mod sample;
mod site;
mod strangers;
