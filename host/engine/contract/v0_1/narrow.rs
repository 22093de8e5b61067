//! From a query of contract 0.2.0 to one of 0.1.0.

use super::types as old;
use crate::engine::contract::v0_2::queries as new;

/// The part of a query that 0.1.0 cannot state, as a user would name it.
pub struct Lacks(pub String);

fn lacks<T>(feature: &str) -> Result<T, Lacks> {
    Err(Lacks(feature.to_string()))
}

impl TryFrom<new::Query> for old::Query {
    type Error = Lacks;

    fn try_from(query: new::Query) -> Result<old::Query, Lacks> {
        // The body goes first, since it gives the most telling reason.
        let body = body(query.body, &query.nodes)?;
        Ok(old::Query {
            id: query.id,
            name: query.name,
            text: query.text,
            columns: query.columns,
            aggregates: query.aggregates.into_iter().map(aggregate).collect::<Result<_, _>>()?,
            nodes: query.nodes.into_iter().map(node).collect::<Result<_, _>>()?,
            body,
            emit: query.emit,
            start: query.start,
            stop: query.stop,
        })
    }
}

fn body(body: new::Body, nodes: &[new::Node]) -> Result<old::Body, Lacks> {
    Ok(match body {
        new::Body::Select(branches) => {
            old::Body::Select(branches.into_iter().map(branch).collect::<Result<_, _>>()?)
        }
        new::Body::Window(body) => old::Body::Window(window(body, nodes)?),
        new::Body::Join(body) => old::Body::Join(join(body)?),
        new::Body::Pattern(body) => old::Body::Pattern(body),
        new::Body::Ranking(_) => return lacks("ORDER BY .. LIMIT over a window's events"),
        new::Body::RowPattern(_) => return lacks("MATCH_RECOGNIZE"),
    })
}

fn branch(branch: new::Branch) -> Result<old::Branch, Lacks> {
    let new::Branch { source, filter, throttle, items } = branch;
    if throttle.is_some() {
        return lacks("THROTTLE");
    }
    Ok(old::Branch { source, filter, items })
}

fn window(window: new::Window, nodes: &[new::Node]) -> Result<old::Window, Lacks> {
    let new::Window { source, filter, span, group_by, having, top: new_top, items } = window;
    let span = match span {
        new::Span::Tumbling(extent) => old::Span::Tumbling(extent),
        new::Span::Sliding(extent) => old::Span::Sliding(extent),
        new::Span::Hopping(hop) => old::Span::Hopping(hop),
        new::Span::Session(gap_ns) => old::Span::Session(gap_ns),
        new::Span::Running => return lacks("WINDOW RUNNING"),
    };
    let reads_event = nodes_that_read_the_event(nodes);
    if items.iter().chain(&having).any(|&expr| reads_event[expr as usize]) {
        return lacks("a field outside an aggregate in a sliding window");
    }
    let top = new_top.map(top).transpose()?;
    Ok(old::Window { source, filter, span, group_by, having, top, items })
}

/// For each node, whether it or an operand of it is `current`. Operands come first in the list.
fn nodes_that_read_the_event(nodes: &[new::Node]) -> Vec<bool> {
    use new::Operation;
    let mut found: Vec<bool> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let reads = |expr: &new::Expr| found[*expr as usize];
        let reads_event = match &node.operation {
            Operation::Current(_) => true,
            Operation::Unary(unary) => reads(&unary.operand),
            Operation::Binary(binary) => reads(&binary.left) || reads(&binary.right),
            Operation::InList(list) => reads(&list.needle) || list.items.iter().any(reads),
            Operation::CaseWhen(case) => {
                reads(&case.otherwise)
                    || case.arms.iter().any(|arm| reads(&arm.condition) || reads(&arm.outcome))
            }
            Operation::Coalesce(items) => items.iter().any(reads),
            Operation::Call(call) => call.arguments.iter().any(reads),
            _ => false,
        };
        found.push(reads_event);
    }
    found
}

fn top(top: new::Top) -> Result<old::Top, Lacks> {
    let new::Top { order_by, limit, with_ties, by } = top;
    let [key] = order_by[..] else { return lacks("ORDER BY with several keys") };
    if with_ties {
        return lacks("WITH TIES");
    }
    if !by.is_empty() {
        return lacks("LIMIT .. BY");
    }
    Ok(old::Top { order_by: key.expr, descending: key.descending, limit })
}

fn join(join: new::Join) -> Result<old::Join, Lacks> {
    let new::Join { left, right, outer, on, pairing, filter, items } = join;
    if outer.is_some() {
        return lacks("an outer join");
    }
    Ok(old::Join { left, right, on, pairing, filter, items })
}

fn aggregate(aggregate: new::Aggregate) -> Result<old::Aggregate, Lacks> {
    use old::AggregateFunction as Function;
    let new::Aggregate { function, arguments, filter, atom } = aggregate;
    let function = match function.as_str() {
        "count" => Function::Count,
        "count_distinct" => Function::CountDistinct,
        "sum" => Function::Sum,
        "avg" => Function::Avg,
        "min" => Function::Min,
        "max" => Function::Max,
        "first" => Function::First,
        "last" => Function::Last,
        name => return lacks(&format!("the aggregate `{name}`")),
    };
    if filter.is_some() {
        return lacks("FILTER on an aggregate");
    }
    Ok(old::Aggregate { function, argument: arguments.first().copied(), atom })
}

fn node(node: new::Node) -> Result<old::Node, Lacks> {
    use new::Operation as From;
    use old::Operation as To;
    let operation = match node.operation {
        From::Literal(value) => To::Literal(value),
        From::Current(attribute) => To::Current(attribute),
        From::Bound(attribute) => To::Bound(attribute),
        From::Previous(attributes) => To::Previous(attributes),
        From::Aggregate(place) => To::Aggregate(place),
        From::GroupKey(place) => To::GroupKey(place),
        From::WindowStart => To::WindowStart,
        From::WindowEnd => To::WindowEnd,
        From::Unary(unary) => To::Unary(unary),
        From::Binary(binary) => To::Binary(binary),
        From::InList(list) => To::InList(list),
        From::CaseWhen(case) => To::CaseWhen(case),
        From::Coalesce(items) => To::Coalesce(items),
        From::Call(call) if call.function.starts_with("to_") => return lacks("this CAST"),
        From::Call(call) => return lacks(&format!("the function `{}`", call.function)),
        From::RowNumber => return lacks("row_number()"),
        From::Row(_) | From::Classifier | From::MatchNumber => return lacks("MATCH_RECOGNIZE"),
    };
    Ok(old::Node { operation, value_type: node.value_type })
}
