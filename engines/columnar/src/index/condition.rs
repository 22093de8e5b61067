use std::collections::BTreeMap;

use cepbench_sdk::Value;
use cepbench_sdk::queries::{BinaryOperator, ValueType};

use crate::column::ordinal;
use crate::column::select::Interval;
use crate::expr::{Graph, Id, Op};

/// Equal conditions have the same id, and no id is used twice.
pub type FilterId = usize;

/// A filter's parts, by how an index can answer them. All of them must hold.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    /// Expressions and the constants that they may equal. At most one has several.
    pub keys: BTreeMap<Id, Vec<Value<'static>>>,
    /// Int expressions and their bounds, the most promising first.
    pub intervals: Vec<(Id, Interval)>,
    pub others: Vec<Id>,
}

impl Condition {
    /// `period_ns` holds a query's `start` and `stop`.
    pub fn new(graph: &mut Graph, parts: &[Id], period_ns: [Option<i64>; 2]) -> Condition {
        let mut condition = Condition::default();
        let unkeyed: Vec<Id> =
            parts.iter().copied().filter(|&part| !condition.add_key(graph, part)).collect();
        let mut bounds: BTreeMap<Id, (i128, i128)> = BTreeMap::new();
        let mut bound = |id: Id, (low, high): (i128, i128)| {
            let both = bounds.entry(id).or_insert((LOWEST, HIGHEST));
            *both = (both.0.max(low), both.1.min(high));
        };
        for part in unkeyed {
            match as_bounds(graph, part) {
                // Bounds are tested on whole columns, which few keyed rows would not repay.
                Some((id, ends)) if condition.keys.is_empty() || graph.is_input(id) => {
                    bound(graph.sortable(id), ends);
                }
                _ => condition.others.push(part),
            }
        }
        if let [start_ns, stop_ns] = period_ns
            && start_ns.or(stop_ns).is_some()
        {
            let high = stop_ns.map_or(HIGHEST, |stop_ns| i128::from(stop_ns) - 1);
            bound(
                graph.intern(Op::Time, ValueType::Int),
                (start_ns.map_or(LOWEST, i128::from), high),
            );
        }
        for (id, (low, high)) in bounds {
            if low <= high {
                condition.intervals.push((id, Interval { low: low as i64, high: high as i64 }));
            } else {
                let never = Op::Literal(Value::Boolean(false));
                condition.others.push(graph.intern(never, ValueType::Boolean));
            }
        }
        condition.intervals.sort_by_key(|&(id, interval)| {
            (*graph.op(id) == Op::Time, interval.width() > i64::MAX as u64 / 2, id)
        });
        condition
    }

    pub fn has_many_keys(&self) -> bool {
        self.keys.values().any(|values| values.len() > 1)
    }

    fn add_key(&mut self, graph: &Graph, part: Id) -> bool {
        let mut values = Vec::new();
        let Some(id) = as_key(graph, part, &mut values) else { return false };
        values.sort();
        values.dedup();
        let multiplies = values.len() > 1 && self.has_many_keys();
        if multiplies || self.keys.contains_key(&id) {
            return false;
        }
        self.keys.insert(id, values);
        true
    }
}

const LOWEST: i128 = i64::MIN as i128;
const HIGHEST: i128 = i64::MAX as i128;

/// A comparison with a constant, as the operator, the other operand, the constant, and whether the
/// constant is on the right.
fn as_comparison(graph: &Graph, part: Id) -> Option<(BinaryOperator, Id, &Value<'static>, bool)> {
    let Op::Binary(operator, left, right) = *graph.op(part) else { return None };
    match (graph.literal(left), graph.literal(right)) {
        (None, Some(constant)) => Some((operator, left, constant, true)),
        (Some(constant), None) => Some((operator, right, constant, false)),
        _ => None,
    }
}

/// The expression that `part` tests, if `part` holds just when it equals one of `values`.
fn as_key(graph: &Graph, part: Id, values: &mut Vec<Value<'static>>) -> Option<Id> {
    if let Op::Binary(BinaryOperator::Or, left, right) = *graph.op(part) {
        let id = as_key(graph, left, values)?;
        return as_key(graph, right, values).filter(|&other| other == id);
    }
    let (BinaryOperator::Equal, id, constant, _) = as_comparison(graph, part)? else { return None };
    values.extend(Some(constant.clone()).filter(|constant| !constant.is_null()));
    Some(id)
}

/// The number that `part` tests, and the lowest and highest of its sortable form that pass.
fn as_bounds(graph: &Graph, part: Id) -> Option<(Id, (i128, i128))> {
    use BinaryOperator::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let (operator, id, constant, is_on_right) = as_comparison(graph, part)?;
    let limit = i128::from(match constant {
        Value::Int(number) => *number,
        Value::Float(number) => ordinal(*number),
        _ => return None,
    });
    let ends = match (operator, is_on_right) {
        (Less, true) | (Greater, false) => (LOWEST, limit - 1),
        (LessOrEqual, true) | (GreaterOrEqual, false) => (LOWEST, limit),
        (Greater, true) | (Less, false) => (limit + 1, HIGHEST),
        (GreaterOrEqual, true) | (LessOrEqual, false) => (limit, HIGHEST),
        _ => return None,
    };
    Some((id, ends))
}
