//! Which parts of an expression read just one event.

use cepbench_sdk::queries::{BinaryOperator, Node, Operation, UnaryOperator};
use reference::expression::operands;

/// One of the events that a condition reads.
#[derive(Clone, Copy, PartialEq)]
pub struct Anchor<E> {
    pub event: E,
    pub may_be_missing: bool,
}

/// What an expression reads.
#[derive(Clone, Copy, PartialEq)]
enum Reads<E> {
    Nothing,
    /// One event. If that is missing, the expression is null.
    One(Anchor<E>),
    More,
}

/// For each node, the event that it reads, if it reads just one.
pub fn single_events<E: Copy + PartialEq>(
    nodes: &[Node],
    anchor_of: impl Fn(&Operation) -> Option<Anchor<E>>,
) -> Vec<Option<E>> {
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
    let event = |reads| match reads {
        Reads::One(Anchor { event, .. }) => Some(event),
        _ => None,
    };
    all.into_iter().map(event).collect()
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
