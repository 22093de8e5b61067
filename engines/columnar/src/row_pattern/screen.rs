//! Rules out most starts of a row pattern before the search gets to them.
//!
//! The parts of conditions that read only a row, or compare it with the one before, are tested on
//! whole columns. That says which states of the automaton may take each row.

use cepbench_sdk::Column;
use cepbench_sdk::queries::{Expr, Operation, Position, Query, RowPattern, ValueType};
use reference::expression::conjuncts;
use reference::row_pattern::{Rows, Screening};

use super::automaton::Automaton;
use super::{Route, anchor};
use crate::archive::Archive;
use crate::column::{NO_ROW, flags, ints};
use crate::expr::{Graph, raw_leaf};
use crate::log::Log;
use crate::row_test::{Outcomes, single_events};

/// A start that is still possible after so many rows is left to the search, which never has to
/// go over rows again.
const MOST_ROWS: usize = 32;

/// A part of a condition. Its columns are places in the log.
enum Part {
    Flag(usize),
    /// Of the row's ordinal with that of the row before it.
    Comparison {
        own: usize,
        previous: usize,
        outcomes: Outcomes,
    },
}

pub struct Screen {
    automaton: Automaton,
    /// Each with the states of its variable.
    parts: Vec<(u64, Part)>,
    /// By row of the log, the states that may take it.
    states: Vec<u64>,
}

impl Screen {
    /// None if the pattern is too large, or no part of a condition can be tested beforehand.
    pub fn new(
        graph: &mut Graph,
        log: &mut Log,
        query: &Query,
        pattern: &RowPattern,
    ) -> Option<Screen> {
        let (automaton, nodes) = (Automaton::new(pattern)?, &query.nodes);
        let mut column = |expr: Expr| {
            let id = graph.add(nodes, expr, &mut raw_leaf);
            let id = graph.sortable(id);
            log.require(graph, id)
        };
        let mut parts = Vec::new();
        for (number, variable) in (0..).zip(&pattern.variables) {
            let routes = single_events(nodes, |leaf| anchor(number, leaf));
            let rows_back = |expr: Expr| match routes[expr as usize]? {
                Route { variable: None, position: Position::Last(0), back, .. } => Some(back),
                _ => None,
            };
            let states = automaton.states_of[number as usize];
            for part in conjuncts(nodes, variable.condition) {
                if rows_back(part) == Some(0) {
                    parts.push((states, Part::Flag(column(part))));
                } else if let Operation::Binary(it) = &nodes[part as usize].operation
                    && let Some(outcomes) = Outcomes::of(it.operator)
                    && let ValueType::Int | ValueType::Float = nodes[it.left as usize].value_type
                {
                    let (own, previous, outcomes) = match (rows_back(it.left), rows_back(it.right))
                    {
                        (Some(0), Some(1)) => (it.left, it.right, outcomes),
                        (Some(1), Some(0)) => (it.right, it.left, outcomes.mirrored()),
                        _ => continue,
                    };
                    let (own, previous) = (column(own), column(previous));
                    parts.push((states, Part::Comparison { own, previous, outcomes }));
                }
            }
        }
        (!parts.is_empty()).then_some(Screen { automaton, parts, states: Vec::new() })
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.states);
    }

    /// Tests the log's new rows. `earlier` has the row before each in its partition, or [`NO_ROW`]
    /// where no condition can reach that.
    #[inline(never)]
    pub fn append(&mut self, columns: &[Column<'_>], earlier: &[u32]) {
        let first = self.states.len();
        self.states.resize(first + earlier.len(), u64::MAX);
        let new_rows = &mut self.states[first..];
        for (states, part) in &self.parts {
            let barred = |holds: bool| if holds { 0 } else { *states };
            match *part {
                Part::Flag(place) => {
                    let (column, flags) = (&columns[place], flags(&columns[place]));
                    for (row, allowed) in (first..).zip(&mut *new_rows) {
                        *allowed &= !barred((flags[row] != 0) & !column.is_null(row));
                    }
                }
                Part::Comparison { own, previous, outcomes } => {
                    // A null may pass here, since the search has the last word.
                    let (own, previous) = (&ints(&columns[own])[first..], ints(&columns[previous]));
                    for ((allowed, own), &row) in new_rows.iter_mut().zip(own).zip(earlier) {
                        let holds = row != NO_ROW && outcomes.has(own.cmp(&previous[row as usize]));
                        *allowed &= !barred(holds);
                    }
                }
            }
        }
    }

    /// As [`Log::keep`].
    pub fn keep(&mut self, rows: &[u32]) {
        self.states = rows.iter().map(|&row| self.states[row as usize]).collect();
    }

    /// `may_wait` says whether a match from a row could still take rows that have not come.
    #[inline]
    pub fn judge(&self, rows: &Rows<u32>, may_wait: impl Fn(u32) -> bool) -> Screening {
        let mut start = 0;
        while let Some(&first_row) = rows.get(start) {
            let (mut offset, mut ready) = (start, self.automaton.first);
            let verdict = loop {
                let Some(&row) = rows.get(offset) else {
                    break may_wait(first_row).then_some(Screening::Wait);
                };
                let taking = ready & self.states[row as usize];
                if taking == 0 {
                    break None;
                }
                if taking & self.automaton.last != 0 || offset - start == MOST_ROWS {
                    break Some(Screening::Search);
                }
                (offset, ready) = (offset + 1, self.automaton.after(taking));
            };
            match verdict {
                None => start += 1,
                Some(_) if start > 0 => break,
                // The search may rule this start out at once, and so reach a match that is decided.
                Some(Screening::Wait) if self.may_have_match(rows) => return Screening::Search,
                Some(verdict) => return verdict,
            }
        }
        Screening::Skip(start)
    }

    /// Whether a match may lie among the rows, from any start.
    fn may_have_match(&self, rows: &Rows<u32>) -> bool {
        let mut taking = 0;
        (1..rows.available()).any(|offset| {
            let ready = self.automaton.after(taking) | self.automaton.first;
            taking = ready & self.states[*rows.bound(offset) as usize];
            taking & self.automaton.last != 0
        })
    }
}
