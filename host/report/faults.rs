//! Why a cell is not `ok`, as lines of text.

use super::entries;
use super::figure::label;
use crate::analysis::Cell;
use crate::format::Declined;
use crate::text::{excerpt, printable, with_thousands};

/// A generated workload can have tens of thousands of queries.
const MOST_DECLINED: usize = 1000;

pub(super) struct Explanation {
    pub reason: String,
    /// The first missing and extra results of a wrong answer, or every query that was declined.
    pub details: Vec<String>,
}

pub(super) fn explain(cell: &Cell) -> Option<Explanation> {
    let fault = entries::fault(cell)?;
    let (engine, failure) = (label(&cell.engine.label), &fault.failure);
    if failure.declined.len() > 1 {
        let count = with_thousands(failure.declined.len());
        let reason = format!("{engine}: {}: declined {count} queries", failure.status);
        return Some(Explanation { reason, details: declined_lines(&failure.declined) });
    }
    let examples = fault.difference.iter().flat_map(|difference| difference.examples());
    Some(Explanation {
        reason: format!("{engine}: {}", printable(&failure.to_string())),
        details: examples.map(|line| excerpt(&line, 400)).collect(),
    })
}

fn declined_lines(declined: &[Declined]) -> Vec<String> {
    let line =
        |each: &Declined| format!("`{}`: {}", label(&each.query), excerpt(&each.reason, 300));
    let mut lines: Vec<String> = declined.iter().take(MOST_DECLINED).map(line).collect();
    if declined.len() > MOST_DECLINED {
        let rest = with_thousands(declined.len() - MOST_DECLINED);
        lines.push(format!("and {rest} more, which the cell's file in runs/ lists"));
    }
    lines
}
