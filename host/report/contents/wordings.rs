//! Queries as each engine ran them, in its own language.

use crate::analysis::Cell;
use crate::format::Wording;
use crate::report::figure::label;
use crate::report::page::Block;
use crate::text::with_thousands;

/// Nothing for an engine that takes queries as they are. Own text comes before generated text.
pub(super) fn block(cell: &Cell, most_shown: usize) -> Option<Block> {
    let run = cell.flat_out_runs().find(|run| !run.wordings.is_empty())?;
    let mut wordings: Vec<&Wording> = run.wordings.iter().collect();
    wordings.sort_by_key(|wording| !wording.is_own);

    let mut blocks = Vec::new();
    for wording in wordings.iter().take(most_shown) {
        let origin = match (wording.is_own, wording.is_values_only) {
            (false, _) => "as the adapter wrote it",
            (true, false) => "in the workload's own text",
            (true, true) => {
                "in the workload's own text, checked on values alone and with no latency"
            }
        };
        blocks.push(Block::text(format!("Query {}, {origin}:", u64::from(wording.query) + 1)));
        blocks.push(Block::code(&wording.text));
    }
    if wordings.len() > most_shown {
        let rest = with_thousands(wordings.len() - most_shown);
        blocks.push(Block::text(format!("{rest} more are in the result set's runs.")));
    }
    Some(Block::fold(&format!("What {} ran", label(&cell.engine.label)), blocks))
}
