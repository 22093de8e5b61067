//! Conditions that read several kept events, and so have to be tested one combination at a time.
//!
//! Whatever reads just one of the events is computed beforehand, on whole columns, and kept as a
//! column of that event's log. A *cell* says where to find such a value.

mod formula;
mod reads;

use std::cmp::Ordering;

use cepbench_sdk::queries::{BinaryOperator, Expr, Node, Operation};
use cepbench_sdk::{Column, Value};
use serde::{Deserialize, Serialize};

pub use self::formula::Formulas;
pub use self::reads::{Anchor, single_events};
use crate::column::{compare_values, flags};

/// Finds the events of one combination.
pub trait Cells<C> {
    /// The column that has a cell, and its row there. None if the event is missing.
    fn find(&self, cell: C) -> Option<(&Column<'_>, usize)>;

    /// The value of a leaf that reads no single event, such as an aggregate.
    fn other(&self, leaf: &Operation) -> Value<'_>;
}

/// The orderings for which a comparison holds: a bit each for less, equal and greater.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Outcomes(u8);

impl Outcomes {
    pub const NONE: Outcomes = Outcomes(0);

    /// None if the operator is no comparison.
    pub fn of(operator: BinaryOperator) -> Option<Outcomes> {
        Some(Outcomes(match operator {
            BinaryOperator::Less => 0b001,
            BinaryOperator::LessOrEqual => 0b011,
            BinaryOperator::Equal => 0b010,
            BinaryOperator::NotEqual => 0b101,
            BinaryOperator::GreaterOrEqual => 0b110,
            BinaryOperator::Greater => 0b100,
            _ => return None,
        }))
    }

    /// With the operands the other way round.
    pub fn mirrored(self) -> Outcomes {
        Outcomes(self.0.reverse_bits() >> 5)
    }

    #[inline(always)]
    pub fn has(self, ordering: Ordering) -> bool {
        u32::from(self.0) >> (ordering as i32 + 1) & 1 == 1
    }
}

pub struct RowTest<C> {
    /// Whether it has no parts, and so always holds.
    is_empty: bool,
    /// The parts that read one event.
    flags: Vec<C>,
    /// The parts that compare two cells.
    comparisons: Vec<(C, C, Outcomes)>,
    others: Formulas<C>,
}

impl<C: Copy> RowTest<C> {
    /// `events` is from [`single_events`]. `keep` has an expression on one event logged, and gives
    /// its cell.
    pub fn new<E: Copy>(
        nodes: &[Node],
        parts: &[Expr],
        events: &[Option<E>],
        mut keep: impl FnMut(E, Expr) -> C,
    ) -> RowTest<C> {
        let (mut flags, mut comparisons, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for &part in parts {
            if let Some(event) = events[part as usize] {
                flags.push(keep(event, part));
            } else if let Operation::Binary(it) = &nodes[part as usize].operation
                && let Some(outcomes) = Outcomes::of(it.operator)
                && let (Some(left), Some(right)) =
                    (events[it.left as usize], events[it.right as usize])
            {
                comparisons.push((keep(left, it.left), keep(right, it.right), outcomes));
            } else {
                others.push(part);
            }
        }
        let others = Formulas::new(nodes, &others, events, keep);
        RowTest { is_empty: parts.is_empty(), flags, comparisons, others }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    #[inline(always)]
    pub fn holds(&self, cells: &impl Cells<C>) -> bool {
        self.is_empty || self.parts_hold(cells)
    }

    #[inline(never)]
    fn parts_hold(&self, cells: &impl Cells<C>) -> bool {
        let value = |cell| cells.find(cell).filter(|(column, row)| !column.is_null(*row));
        for &cell in &self.flags {
            if value(cell).is_none_or(|(column, row)| flags(column)[row] == 0) {
                return false;
            }
        }
        for &(left, right, outcomes) in &self.comparisons {
            let (Some(left), Some(right)) = (value(left), value(right)) else { return false };
            if !outcomes.has(compare_values(left, right)) {
                return false;
            }
        }
        self.others.all_hold(cells)
    }
}
