//! Questions about the form of an expression.

use cepbench_sdk::queries::{BinaryOperator, Expr, Node, Operation};
use cepbench_sdk::{Scope, evaluate};

/// The parts of a condition that `AND` joins. It holds when all of them do.
pub fn conjuncts(nodes: &[Node], condition: Option<Expr>) -> Vec<Expr> {
    let mut parts = Vec::new();
    let mut left = Vec::from_iter(condition);
    while let Some(expr) = left.pop() {
        match &nodes[expr as usize].operation {
            Operation::Binary(and) if and.operator == BinaryOperator::And => {
                left.extend([and.right, and.left]);
            }
            _ => parts.push(expr),
        }
    }
    parts
}

/// The expressions that an operation is computed from. A leaf has none.
pub fn operands(operation: &Operation) -> Vec<Expr> {
    match operation {
        Operation::Unary(unary) => vec![unary.operand],
        Operation::Binary(binary) => vec![binary.left, binary.right],
        Operation::InList(list) => [&[list.needle], list.items.as_slice()].concat(),
        Operation::CaseWhen(case) => {
            let arms = case.arms.iter().flat_map(|arm| [arm.condition, arm.outcome]);
            arms.chain([case.otherwise]).collect()
        }
        Operation::Coalesce(items) => items.clone(),
        Operation::Call(call) => call.arguments.clone(),
        _ => Vec::new(),
    }
}

/// All that some expressions read: their operations that have no operands and are no literals.
pub fn leaves<'a>(nodes: &'a [Node], exprs: &[Expr]) -> Vec<&'a Operation> {
    let mut leaves = Vec::new();
    let mut unvisited = exprs.to_vec();
    while let Some(expr) = unvisited.pop() {
        let operation = &nodes[expr as usize].operation;
        let operands = operands(operation);
        if operands.is_empty() && !matches!(operation, Operation::Literal(_)) {
            leaves.push(operation);
        }
        unvisited.extend(operands);
    }
    leaves
}

/// Whether an expression reads nothing but the event in hand.
pub fn reads_only_current(nodes: &[Node], expr: Expr) -> bool {
    leaves(nodes, &[expr]).iter().all(|leaf| matches!(leaf, Operation::Current(_)))
}

/// Whether an expression reads nothing but the event in one slot of a join or a pattern.
pub fn reads_only_slot(nodes: &[Node], expr: Expr, slot: u32) -> bool {
    let is_of_slot = |leaf| matches!(leaf, &Operation::Bound(bound) if bound.slot == slot);
    leaves(nodes, &[expr]).into_iter().all(is_of_slot)
}

/// Whether all the parts of a condition are true.
#[inline]
pub fn all_hold(nodes: &[Node], parts: &[Expr], scope: &impl Scope) -> bool {
    parts.iter().all(|&part| evaluate(nodes, part, scope).is_true())
}
