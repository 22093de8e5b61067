//! How every command that makes a result set ends.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Exit, print};
use crate::analysis::{Analysis, Cell};
use crate::format::{Run, Status};
use crate::record::ResultSet;
use crate::report::{capacity_text, standings_text, write_reports};
use crate::text::{FEW_NAMES, printable, some_of};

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

/// A command fails if an engine was wrong or failed, or if its answer could not be checked.
pub(super) fn exit(analysis: &Analysis) -> Exit {
    Exit::failure_if(analysis.has_fault() || analysis.cells.iter().any(is_unchecked))
}

/// A baseline and a steered run are `unverified` too, but by the user's own choice.
fn is_unchecked(cell: &Cell) -> bool {
    let is_steered = cell.rounds().any(|round| round.paced().is_some_and(Run::is_steered));
    cell.status() == Status::Unverified && !cell.engine.is_baseline() && !is_steered
}

pub(super) fn warn(analysis: &Analysis) -> Result<()> {
    eprintln!();
    for warning in analysis.warnings()? {
        eprintln!("warning: {}", printable(&warning.to_string()));
    }
    let inputs = analysis.set.manifest.scenarios.iter().flat_map(|scenario| &scenario.inputs);
    let left_out: BTreeSet<String> =
        inputs.filter(|input| !input.is_stored).map(|input| printable(&input.name)).collect();
    if !left_out.is_empty() {
        eprintln!(
            "note: the set holds only the hash of {}, so whoever reproduces it needs a copy; \
             --store-inputs-up-to sets the limit",
            some_of(left_out, FEW_NAMES)
        );
    }
    if analysis.cells.iter().any(|cell| matches!(cell.status(), Status::Wrong | Status::Crashed)) {
        eprintln!(
            "note: `cepbench conform ENGINE` looks for a small failing workload, `trace --result` \
             explains a missing result, and --verbose shows a crash's backtrace"
        );
    }
    let unchecked: Vec<String> =
        analysis.cells.iter().filter(|cell| is_unchecked(cell)).map(Cell::title).collect();
    if !unchecked.is_empty() {
        eprintln!("error: the answer of {} is not verified", some_of(unchecked, FEW_NAMES));
    }
    eprintln!("The result set is in {}", printable(&analysis.set.folder().to_string_lossy()));
    Ok(())
}
