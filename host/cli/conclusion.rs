//! How every command that makes a result set begins and ends.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::print;
use crate::analysis::Analysis;
use crate::record::ResultSet;
use crate::report::{capacity_text, standings_text, write_reports};
use crate::text::printable;

const DEFAULT_PARENT: &str = "cepbench-results";

/// The folder that the user named, or a new one named after the time.
pub(super) fn folder(chosen: Option<PathBuf>) -> PathBuf {
    chosen.unwrap_or_else(|| {
        let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        let numbered = (2..).map(|number| format!("{now}-{number}"));
        let mut paths = [now.to_string()]
            .into_iter()
            .chain(numbered)
            .map(|name| Path::new(DEFAULT_PARENT).join(name));
        paths.find(|path| !path.exists()).expect("the numbers do not end")
    })
}

/// Seals a finished set, and writes its reports.
pub(super) fn finish(set: &ResultSet) -> Result<Analysis<'_>> {
    set.seal()?;
    let analysis = Analysis::of(set)?;
    write_reports(&analysis)?;
    Ok(analysis)
}

/// Prints the tables, and then the warnings and where the set is.
pub(super) fn present(analysis: &Analysis) -> Result<()> {
    print(&match &analysis.set.manifest.capacity {
        Some(capacity) => capacity_text(analysis, capacity),
        None => standings_text(analysis),
    })?;
    warn(analysis)
}

pub(super) fn warn(analysis: &Analysis) -> Result<()> {
    eprintln!();
    for warning in analysis.warnings()? {
        eprintln!("warning: {}", printable(&warning.to_string()));
    }
    eprintln!("The result set is in {}", printable(&analysis.set.folder().to_string_lossy()));
    Ok(())
}
