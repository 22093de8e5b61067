//! A scenario's queries, of which there may be tens of thousands, cut down to what a page shows.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use crate::analysis::{Analysis, Cell};
use crate::format::QueryRecord;
use crate::report::figure::{self, label};
use crate::report::page::Block;
use crate::text::with_thousands;

/// Each kind as it is stored, and as a feature.
pub(super) const KINDS: [(&str, &str); 4] = [
    ("select", "filters and projections"),
    ("window", "windows"),
    ("join", "joins"),
    ("pattern", "patterns"),
];
const MOST_SHOWN_OF_A_KIND: usize = 8;

pub type ByScenario = HashMap<usize, Rc<Queries>>;

#[derive(Default)]
pub struct Queries {
    count: usize,
    /// In the order of [`KINDS`].
    pub(super) of_kind: [usize; KINDS.len()],
    /// Whether some emit nothing, and serve only as the input of others.
    pub(super) has_inner: bool,
    /// Whether a query of each kind emits results.
    emits_kind: [bool; KINDS.len()],
    /// The first of each kind, with their ids.
    first: Vec<(usize, QueryRecord)>,
}

impl Queries {
    /// For each scenario that has cells. A file that several share is read once.
    pub fn of_each_scenario(analysis: &Analysis) -> Result<ByScenario> {
        let mut by_hash: HashMap<&str, Rc<Queries>> = HashMap::new();
        let mut by_scenario = ByScenario::new();
        for cell in analysis.scenarios().map(|cells| &cells[0]) {
            let hash = cell.scenario.queries_sha256.as_str();
            if !by_hash.contains_key(hash) {
                by_hash.insert(hash, Rc::new(Queries::of(analysis.set.queries(cell.scenario)?)));
            }
            by_scenario.insert(cell.scenario_index, by_hash[hash].clone());
        }
        Ok(by_scenario)
    }

    fn of(records: Vec<QueryRecord>) -> Queries {
        let mut queries = Queries { count: records.len(), ..Queries::default() };
        for (id, record) in records.into_iter().enumerate() {
            queries.has_inner |= !record.emit;
            let Some(kind) = KINDS.iter().position(|(name, _)| *name == record.kind) else {
                continue;
            };
            queries.of_kind[kind] += 1;
            queries.emits_kind[kind] |= record.emit;
            if queries.of_kind[kind] <= MOST_SHOWN_OF_A_KIND {
                queries.first.push((id, record));
            }
        }
        queries
    }

    /// The kind of all the queries that emit results, in words.
    pub fn kind(&self) -> &'static str {
        let mut kinds = KINDS.iter().zip(self.emits_kind).filter(|(_, emits)| *emits);
        match (kinds.next(), kinds.next()) {
            (Some(((_, feature), _)), None) => feature,
            _ => "several kinds together",
        }
    }

    /// The text of at most so many, with their verified numbers of results.
    pub(super) fn block(&self, cells: &[Cell], most: usize) -> Block {
        let run = cells.iter().filter(|cell| cell.is_ok()).flat_map(Cell::flat_out_runs).next();
        let shown = self.first.iter().take(most).map(|(id, query)| {
            let results = match run.and_then(|run| run.results_by_query.get(*id)) {
                _ if !query.emit => ": feeds other queries".to_string(),
                Some(&results) => format!(": {}", figure::counted(results as usize, "result")),
                None => String::new(),
            };
            Block::code(&format!("-- {}{results}\n{}", label(&query.name), query.text.trim()))
        });
        let mut blocks: Vec<Block> = shown.collect();
        if self.count > blocks.len() {
            let rest = with_thousands(self.count - blocks.len());
            let hash = &cells[0].scenario.queries_sha256;
            blocks.push(Block::text(format!(
                "{rest} more are in the result set's queries/{hash}.json."
            )));
        }
        let kinds = KINDS.iter().zip(self.of_kind).filter(|(_, count)| *count > 0);
        let kinds = kinds.map(|((name, _), count)| figure::counted(count, name));
        Block::fold(&format!("Queries: {}", kinds.collect::<Vec<_>>().join(", ")), blocks)
    }
}
