//! Checks windows, and tells a ranking of events from a window of groups.

use super::items::{Checked, all_fields, items};
use super::scope::{Context, Scope, Side};
use crate::model::Value;
use crate::query::error::Fault;
use crate::query::plan::{Attribute, Body, Expr, Operation, Ranking, SortKey, Span, Top, Window};
use crate::query::syntax::{self, Form};

pub fn check(written: &syntax::Window, sides: &[Side]) -> Result<Checked, Fault> {
    let syntax::Window { select, span, .. } = written;
    let source = sides[0].source;
    let mut scope = Scope::new(sides, Context::Event)?;
    let filter = scope.condition(select.filter.as_ref())?;
    let group_by = scope.keys(&written.group_by)?;

    let has_bounds = span.hops_ns().is_some() || matches!(span, Span::Session { .. });
    scope.context = Context::Window { has_bounds };
    let may_rank_events = written.top.is_some() && group_by.is_empty() && written.having.is_none();
    let is_star = select.items.list.is_none();
    scope.has_row_number = written.top.is_some();
    let (columns, mut items) = if is_star && may_rank_events {
        all_fields(&sides[0])
    } else {
        items(&mut scope, &select.items)?
    };
    scope.has_row_number = false;
    scope.column_names = columns.iter().map(|column| column.name.clone()).collect();
    let mut having = scope.condition(written.having.as_ref())?;
    let mut top = written.top.as_ref().map(|top| check_top(&mut scope, top)).transpose()?;

    let reads_events = is_star || !scope.loose_reads.is_empty();
    if may_rank_events
        && reads_events
        && scope.aggregates.is_empty()
        && let Some((length_ns, every_ns)) = span.hops_ns()
        && let Some(top) = top
    {
        let ranking = Ranking { source, filter, length_ns, every_ns, top, items };
        return Ok(Checked { body: Body::Ranking(ranking), columns, aggregates: Vec::new() });
    }

    let mut exprs: Vec<&mut Expr> = items.iter_mut().chain(&mut having).collect();
    if let Some(top) = &mut top {
        exprs.extend(top.order_by.iter_mut().map(|key| &mut key.expr).chain(&mut top.by));
    }
    for expr in exprs {
        use_keys(expr, &group_by);
        if let Some(loose) = first_read(expr).filter(|_| !is_for_each_event(*span)) {
            let read = scope.loose_reads.iter().find(|(attribute, _)| *attribute == loose);
            return read.map_or(select.items.place, |(_, place)| *place).fault(
                "this differs among a window's events; add it to GROUP BY, or put it in an \
                 aggregate such as `last(..)`",
            );
        }
    }
    let window = Window { source, filter, span: *span, group_by, having, top, items };
    Ok(Checked { body: Body::Window(window), columns, aggregates: scope.aggregates })
}

/// Whether each event has a window of its own, which can then read that event.
fn is_for_each_event(span: Span) -> bool {
    matches!(span, Span::Sliding(_) | Span::Running)
}

fn check_top(scope: &mut Scope, written: &syntax::Top) -> Result<Top, Fault> {
    let mut order_by = Vec::new();
    for key in &written.order_by {
        if matches!(key.expr.form, Form::Literal(Value::Int(_))) {
            return key
                .expr
                .place
                .fault("ORDER BY does not take a column's number; repeat its expression");
        }
        let expr = scope.expression(&key.expr)?.settle();
        order_by.push(SortKey { expr, descending: key.descending });
    }
    let by = scope.keys(&written.by)?;
    Ok(Top { order_by, limit: written.limit, with_ties: written.with_ties, by })
}

/// Replaces each part that is a `GROUP BY` key.
fn use_keys(expr: &mut Expr, keys: &[Expr]) {
    if let Some(key) = keys.iter().position(|key| key == expr) {
        expr.operation = Operation::GroupKey(key as u32);
    }
    let operands: Vec<&mut Expr> = match &mut expr.operation {
        Operation::Unary(_, operand) => vec![operand],
        Operation::Binary(_, left, right) => vec![left, right],
        Operation::InList { needle, items } => items.iter_mut().chain([&mut **needle]).collect(),
        Operation::Case { arms, otherwise } => arms
            .iter_mut()
            .flat_map(|(when, then)| [when, then])
            .chain([&mut **otherwise])
            .collect(),
        Operation::Coalesce(options) => options.iter_mut().collect(),
        Operation::Call(function, arguments) => {
            // A literal that the function requires stays one, even if it is also a key.
            arguments.iter_mut().take(function.first_literal().unwrap_or(usize::MAX)).collect()
        }
        _ => Vec::new(),
    };
    for operand in operands {
        use_keys(operand, keys);
    }
}

/// The first part of the event in hand that the expression reads.
fn first_read(expr: &Expr) -> Option<Attribute> {
    match expr.operation {
        Operation::Current(attribute) => Some(attribute),
        _ => expr.operands().into_iter().find_map(first_read),
    }
}
