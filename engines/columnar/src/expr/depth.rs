//! How far the evaluator would recurse on a query's expressions.

use cepbench_sdk::queries::{Body, Node, Operation, Query};
use reference::expression::operands;

/// The host limits the nesting of an expression to this, but not the length of a list.
const MOST_LEVELS: usize = 600;

/// Whether the stack is sure to be enough. In a graph, each arm of a `CASE` and each operand of a
/// `coalesce` is a level.
pub fn is_shallow(query: &Query) -> bool {
    // A row pattern's measures are evaluated within its items.
    let is_nested = matches!(query.body, Body::RowPattern(_));
    let most_levels = if is_nested { MOST_LEVELS / 2 } else { MOST_LEVELS };
    let nodes = &query.nodes;
    if nodes.len() <= most_levels {
        return true;
    }
    let mut depths: Vec<usize> = Vec::with_capacity(nodes.len());
    for Node { operation, .. } in nodes {
        let levels = match operation {
            Operation::CaseWhen(case) => case.arms.len(),
            Operation::Coalesce(items) => items.len(),
            Operation::InList(list) => list.items.len().max(1).ilog2() as usize + 2,
            _ => 1,
        };
        let below = operands(operation).into_iter().map(|operand| depths[operand as usize]).max();
        depths.push(levels + below.unwrap_or(0));
    }
    depths.into_iter().all(|depth| depth <= most_levels)
}
