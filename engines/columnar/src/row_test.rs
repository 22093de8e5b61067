//! Conditions that read several kept events, and so have to be tested one combination at a time.
//!
//! Whatever reads just one of the events is computed beforehand, on whole columns, and kept as a
//! column of that event's log. A *cell* says where to find such a value.

use std::cmp::Ordering;

use cepbench_sdk::queries::{Attribute, BinaryOperator, Expr, Node, Operation, UnaryOperator};
use cepbench_sdk::{Column, Scope, Value};
use reference::expression::{all_hold, operands};

use crate::column::{compare_values, flags};

/// Finds the events of one combination.
pub trait Cells<C> {
    /// The column that has a cell, and its row there. None if the event is missing.
    fn find(&self, cell: C) -> Option<(&Column<'_>, usize)>;

    /// The value of a leaf that reads no single event, such as an aggregate.
    fn other(&self, leaf: &Operation) -> Value<'_>;
}

/// One of the events that a condition reads.
#[derive(Clone, Copy, PartialEq)]
pub struct Anchor<E> {
    pub event: E,
    pub may_be_missing: bool,
}

pub struct RowTest<C> {
    /// The parts that read one event.
    flags: Vec<C>,
    /// The parts that compare two cells, with whether each holds for less, equal and greater.
    comparisons: Vec<(C, C, [bool; 3])>,
    /// The other parts. Their nodes are rewritten to read `cells` as the fields of one event.
    general: Vec<Expr>,
    nodes: Vec<Node>,
    cells: Vec<C>,
}

/// What an expression reads.
#[derive(Clone, Copy, PartialEq)]
enum Reads<E> {
    Nothing,
    /// One event. If that is missing, the expression is null.
    One(Anchor<E>),
    More,
}

/// What each node reads.
fn survey<E: Copy + PartialEq>(
    nodes: &[Node],
    anchor_of: impl Fn(&Operation) -> Option<Anchor<E>>,
) -> Vec<Reads<E>> {
    let mut all: Vec<Reads<E>> = Vec::with_capacity(nodes.len());
    for Node { operation, .. } in nodes {
        let operands = operands(operation);
        let mut reads = match operation {
            Operation::Literal(_) => Reads::Nothing,
            _ if operands.is_empty() => anchor_of(operation).map_or(Reads::More, Reads::One),
            _ => Reads::Nothing,
        };
        for &operand in &operands {
            reads = match (reads, all[operand as usize]) {
                (Reads::Nothing, other) | (other, Reads::Nothing) => other,
                (first, second) if first == second => first,
                _ => Reads::More,
            };
        }
        if matches!(reads, Reads::One(anchor) if anchor.may_be_missing)
            && !operands.is_empty()
            && !keeps_null(operation)
        {
            reads = Reads::More;
        }
        all.push(reads);
    }
    all
}

/// Whether a null operand always makes the operation null.
fn keeps_null(operation: &Operation) -> bool {
    match operation {
        Operation::Unary(unary) => unary.operator != UnaryOperator::IsNull,
        Operation::Binary(it) => !matches!(it.operator, BinaryOperator::And | BinaryOperator::Or),
        Operation::Call(_) => true,
        _ => false,
    }
}

/// Whether a comparison holds for less, equal and greater.
fn outcomes(operator: BinaryOperator) -> Option<[bool; 3]> {
    Some(match operator {
        BinaryOperator::Less => [true, false, false],
        BinaryOperator::LessOrEqual => [true, true, false],
        BinaryOperator::Equal => [false, true, false],
        BinaryOperator::NotEqual => [true, false, true],
        BinaryOperator::GreaterOrEqual => [false, true, true],
        BinaryOperator::Greater => [false, false, true],
        _ => return None,
    })
}

impl<C> Default for RowTest<C> {
    /// The test that always holds.
    fn default() -> Self {
        let (flags, comparisons, general, nodes, cells) = Default::default();
        RowTest { flags, comparisons, general, nodes, cells }
    }
}

impl<C: Copy> RowTest<C> {
    /// `anchor_of` says which event a leaf reads, if it reads one. `keep` has an expression on one
    /// event logged, and gives its cell.
    pub fn new<E: Copy + PartialEq>(
        nodes: &[Node],
        parts: &[Expr],
        anchor_of: impl Fn(&Operation) -> Option<Anchor<E>>,
        mut keep: impl FnMut(E, Expr) -> C,
    ) -> RowTest<C> {
        let mut test = RowTest::default();
        if parts.is_empty() {
            return test;
        }
        let reads = survey(nodes, anchor_of);
        let event_of = |expr: Expr| match reads[expr as usize] {
            Reads::One(anchor) => Some(anchor.event),
            _ => None,
        };
        for &part in parts {
            if let Some(event) = event_of(part) {
                test.flags.push(keep(event, part));
            } else if let Operation::Binary(it) = &nodes[part as usize].operation
                && let Some(outcomes) = outcomes(it.operator)
                && let (Some(left), Some(right)) = (event_of(it.left), event_of(it.right))
            {
                test.comparisons.push((keep(left, it.left), keep(right, it.right), outcomes));
            } else {
                test.general.push(part);
            }
        }
        if !test.general.is_empty() {
            test.nodes = nodes.to_vec();
        }
        let mut unvisited = test.general.clone();
        while let Some(expr) = unvisited.pop() {
            let operation = &mut test.nodes[expr as usize].operation;
            if let Some(event) = event_of(expr) {
                *operation = Operation::Current(Attribute::Field(test.cells.len() as u32));
                test.cells.push(keep(event, expr));
            } else {
                unvisited.extend(operands(operation));
            }
        }
        test
    }

    #[inline(always)]
    pub fn holds(&self, cells: &impl Cells<C>) -> bool {
        let value = |cell| cells.find(cell).filter(|(column, row)| !column.is_null(*row));
        for &cell in &self.flags {
            if value(cell).is_none_or(|(column, row)| flags(column)[row] == 0) {
                return false;
            }
        }
        for &(left, right, [if_less, if_equal, if_greater]) in &self.comparisons {
            let (Some(left), Some(right)) = (value(left), value(right)) else { return false };
            let holds = match compare_values(left, right) {
                Ordering::Less => if_less,
                Ordering::Equal => if_equal,
                Ordering::Greater => if_greater,
            };
            if !holds {
                return false;
            }
        }
        self.general.is_empty() || self.general_parts_hold(cells)
    }

    #[inline(never)]
    fn general_parts_hold(&self, cells: &impl Cells<C>) -> bool {
        all_hold(&self.nodes, &self.general, &Rewritten { list: &self.cells, cells })
    }
}

/// The scope of the rewritten nodes.
struct Rewritten<'a, C, S> {
    list: &'a [C],
    cells: &'a S,
}

impl<C: Copy, S: Cells<C>> Scope for Rewritten<'_, C, S> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Current(Attribute::Field(place)) => {
                let found = self.cells.find(self.list[*place as usize]);
                found.map_or(Value::Null, |(column, row)| column.get(row))
            }
            _ => self.cells.other(leaf),
        }
    }
}
