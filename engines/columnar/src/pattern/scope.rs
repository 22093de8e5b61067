use cepbench_sdk::queries::Operation;
use cepbench_sdk::{Column, Value};

use super::history::{History, NodeId};
use super::rules::{Cell, Rules};
use crate::row_test::Cells;

/// An attempt and a candidate event, as a condition reads them.
pub struct AttemptCells<'a> {
    pub rules: &'a Rules,
    pub columns: &'a [Column<'a>],
    pub history: &'a History,
    pub node: NodeId,
    pub candidate_row: u32,
}

impl Cells<Cell> for AttemptCells<'_> {
    #[inline(always)]
    fn find(&self, cell: Cell) -> Option<(&Column<'_>, usize)> {
        let (column, row) = match cell {
            Cell::Candidate(column) => (column, self.candidate_row),
            Cell::Bound(atom, column) => (column, self.history.last_of(self.node, atom)?.row),
            Cell::Previous(entry) => {
                // The root's atom is beyond the end of the list.
                let node = self.history.node(self.node);
                ((*self.rules.previous_columns[entry].get(node.atom as usize)?)?, node.row)
            }
        };
        Some((&self.columns[column], row as usize))
    }

    #[inline(always)]
    fn other(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Aggregate(place) => self.history.aggregate(self.rules, self.node, *place),
            _ => unreachable!("a pattern reads events and aggregates"),
        }
    }
}
