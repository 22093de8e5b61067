//! The tables that `run` prints.

use super::subject::Subject;
use super::table::Table;
use super::{each_query, entries, faults, figure, ranks, recovery, threads};
use crate::analysis::{Analysis, Cell};

/// A table for each scenario, and then those across them.
pub fn standings_text(analysis: &Analysis) -> String {
    let subject = &Subject::of(analysis);
    let criteria = analysis.criteria();
    let (single_queries, whole): (Vec<&[Cell]>, Vec<&[Cell]>) =
        analysis.scenarios().partition(|cells| each_query::is_one_query(cells));
    let mut parts: Vec<String> = whole.iter().map(|cells| scenario_text(subject, cells)).collect();
    if let Some(table) = each_query::table(subject) {
        let mut text = captioned(&table);
        // A query that is declined alone was declined in the whole workload too, and is listed there.
        for cell in single_queries.into_iter().flatten().filter(|cell| cell.status().is_fault()) {
            text += &format!("{}\n{}", cell.scenario.title(), fault_text(cell));
        }
        parts.push(text);
    }
    if let Some(table) = threads::table(subject) {
        let splits = threads::splits(subject).into_iter().map(|line| format!("  {line}\n"));
        parts.push(captioned(&table) + &splits.collect::<String>());
    }
    parts.extend(recovery::table(subject).as_ref().map(captioned));
    if let Some(table) = ranks::overall(subject, &criteria) {
        let noun = figure::noun(criteria.first());
        let title =
            format!("Overall: the geometric mean of {noun}, for engines that are ok throughout");
        parts.push(format!("{title}\n{}", table.plain()));
    }
    parts.extend(ranks::leaders(subject).as_ref().map(captioned));
    parts.join("\n")
}

fn captioned(table: &Table) -> String {
    format!("{}\n{}", table.caption, table.plain())
}

fn scenario_text(subject: &Subject, cells: &[Cell]) -> String {
    let mut text = captioned(&ranks::of_scenario(subject, cells));
    text.extend(subject.analysis.standings(cells).iter().map(|each| fault_text(each.cell)));
    text.extend(entries::watermark_wait(cells).map(|remark| format!("  {remark}\n")));
    text
}

/// Why a cell is not `ok`, indented to stand under a table.
pub(super) fn fault_text(cell: &Cell) -> String {
    let Some(explanation) = faults::explain(cell) else { return String::new() };
    let mut text = format!("  {}\n", explanation.reason);
    text.extend(explanation.details.iter().map(|line| format!("    {line}\n")));
    text
}
