//! The tables that `run` prints.

use super::figure::label;
use super::ranks;
use crate::analysis::{Analysis, Cell};
use crate::text::printable;

/// A table for each scenario, and one across them if there are several.
pub fn standings_text(analysis: &Analysis) -> String {
    let mut parts: Vec<String> =
        analysis.scenarios().map(|cells| scenario_text(analysis, cells)).collect();
    if let Some(table) = ranks::overall(analysis) {
        let title = "Overall: the geometric mean of throughput, for engines that are ok throughout";
        parts.push(format!("{title}\n{}", table.plain()));
    }
    parts.join("\n")
}

fn scenario_text(analysis: &Analysis, cells: &[Cell]) -> String {
    let Some(table) = ranks::of_scenario(analysis, cells) else { return String::new() };
    let standings = analysis.standings(cells);
    let faults: String = standings.iter().map(|standing| fault_text(standing.cell)).collect();
    format!("{}\n{}{faults}", table.caption, table.plain())
}

/// Why a cell is not `ok`, with the first missing and extra results of a wrong one.
pub(super) fn fault_text(cell: &Cell) -> String {
    let Some(fault) = ranks::fault(cell) else { return String::new() };
    let mut text =
        format!("  {}: {}\n", label(&cell.engine.label), printable(&fault.failure.to_string()));
    text.extend(
        fault.difference.iter().flat_map(|d| d.examples()).map(|line| format!("    {line}\n")),
    );
    text
}
