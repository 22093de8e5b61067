//! What joins and lookups have in common.

use cepbench_sdk::queries::{BinaryOperator, Expr, Node, Operation};
use cepbench_sdk::{Event, Value};

use crate::expression::{all_hold, reads_only_slot};
use crate::keyed::{KeyOf, key_of};

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// The left event and the right one, given one event and the side that it stands on.
#[inline]
pub fn slots<'a>(
    side: usize,
    event: &'a Event,
    other: Option<&'a Event>,
) -> [Option<&'a Event>; 2] {
    if side == LEFT { [Some(event), other] } else { [other, Some(event)] }
}

/// A condition's parts, by what they read.
#[derive(Default)]
pub struct Conditions {
    /// For each side, the expressions that must equal the other side's.
    pub keys: [Vec<Expr>; 2],
    /// For each side, the parts that read only that side.
    pub own: [Vec<Expr>; 2],
    /// The parts that need both events.
    pub shared: Vec<Expr>,
}

impl Conditions {
    pub fn new(nodes: &[Node], parts: Vec<Expr>) -> Conditions {
        let side_of = |expr| {
            [LEFT, RIGHT].into_iter().find(|&side| reads_only_slot(nodes, expr, side as u32))
        };
        let mut conditions = Conditions::default();
        for part in parts {
            if let Some(side) = side_of(part) {
                conditions.own[side].push(part);
            } else if let Operation::Binary(equal) = &nodes[part as usize].operation
                && equal.operator == BinaryOperator::Equal
                && let (Some(a), Some(b)) = (side_of(equal.left), side_of(equal.right))
            {
                conditions.keys[a].push(equal.left);
                conditions.keys[b].push(equal.right);
            } else {
                conditions.shared.push(part);
            }
        }
        conditions
    }

    /// The key under which an event meets the other side, or none if it can pair with nothing.
    pub(crate) fn key<'a>(
        &self,
        nodes: &'a [Node],
        side: usize,
        event: &'a Event,
    ) -> Option<KeyOf<'a>> {
        if !all_hold(nodes, &self.own[side], event) {
            return None;
        }
        let key = key_of(nodes, &self.keys[side], event);
        if key.iter().any(Value::is_null) { None } else { Some(key) }
    }
}
