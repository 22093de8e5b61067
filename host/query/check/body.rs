//! Checks selects, windows and joins, and names their columns.

use super::pattern;
use super::scope::{Context, Scope, Side};
use super::types::{Typed, a};
use crate::model::{Field, Type, Value};
use crate::query::error::Fault;
use crate::query::plan::{
    Aggregate, Attribute, Body, Branch, Expr, Extent, Join, Operation, Span, Top, Window,
};
use crate::query::syntax::{self, Form};

pub struct Checked {
    pub body: Body,
    pub columns: Vec<Field>,
    pub aggregates: Vec<Aggregate>,
}

/// The sides are those of [`syntax::Query::sources`].
pub fn check(written: &syntax::Query, sides: &[Side]) -> Result<Checked, Fault> {
    match written {
        syntax::Query::Select(branches) => select(branches, sides),
        syntax::Query::Window(written) => window(written, sides),
        syntax::Query::Join(written) => join(written, sides),
        syntax::Query::Pattern(written) => pattern::check(written, sides),
    }
}

/// The items with their columns' names.
fn named_items(scope: &mut Scope, written: &syntax::Items) -> Result<Vec<(String, Typed)>, Fault> {
    let place = written.place;
    let Some(list) = &written.list else {
        if scope.context != Context::Event {
            return place.fault("`*` works only in a plain select; list the columns");
        }
        let copy = |(field, number): (&Field, u32)| {
            let expr =
                Expr { operation: Operation::Current(Attribute::Field(number)), ty: field.ty };
            (field.name.clone(), Typed { expr: Some(expr), place })
        };
        return Ok(scope.sides[0].fields.iter().zip(0..).map(copy).collect());
    };
    let check = |item: &syntax::Item| {
        let name = match (&item.name, &item.expr.form) {
            (Some(name), _) | (None, Form::Field { name, .. }) => name.text.clone(),
            (None, _) => String::new(),
        };
        Ok((name, scope.expression(&item.expr)?))
    };
    list.iter().map(check).collect()
}

pub fn items(scope: &mut Scope, written: &syntax::Items) -> Result<(Vec<Field>, Vec<Expr>), Fault> {
    let column = |(name, item): (String, Typed)| {
        let expr = item.settle();
        (Field { name, ty: expr.ty }, expr)
    };
    Ok(named_items(scope, written)?.into_iter().map(column).unzip())
}

fn select(written: &[syntax::Select], sides: &[Side]) -> Result<Checked, Fault> {
    let mut columns: Vec<(String, Option<Type>)> = Vec::new();
    let mut branches = Vec::new();
    for (branch, side) in written.iter().zip(sides) {
        let mut scope = Scope::new(std::slice::from_ref(side), Context::Event)?;
        let items = named_items(&mut scope, &branch.items)?;
        if branches.is_empty() {
            columns = items.iter().map(|(name, _)| (name.clone(), None)).collect();
        }
        if items.len() != columns.len() {
            return branch.items.place.fault(format!(
                "the branches of UNION ALL need the same number of columns, but the first has {} and this has {}",
                columns.len(),
                items.len()
            ));
        }
        for (number, ((_, column), (_, item))) in columns.iter_mut().zip(&items).enumerate() {
            if let (Some(before), Some(ty)) = (*column, item.ty())
                && before != ty
            {
                let numbers = [before, ty].iter().all(|ty| matches!(ty, Type::Int | Type::Float));
                let remedy = if numbers { "multiply the int by 1.0" } else { "make them agree" };
                return item.place.fault(format!(
                    "column {} is {} here, but {} in an earlier branch; {remedy}",
                    number + 1,
                    a(ty),
                    a(before)
                ));
            }
            *column = column.or(item.ty());
        }
        branches.push((side.source, scope.condition(branch.filter.as_ref())?, items));
    }
    let columns: Vec<Field> =
        columns.into_iter().map(|(name, ty)| Field { name, ty: ty.unwrap_or(Type::Int) }).collect();
    let branches = branches.into_iter().map(|(source, filter, items)| {
        let items =
            items.into_iter().zip(&columns).map(|((_, item), column)| item.convert(column.ty));
        Branch { source, filter, items: items.collect() }
    });
    Ok(Checked { body: Body::Select(branches.collect()), columns, aggregates: Vec::new() })
}

fn join(written: &syntax::Join, sides: &[Side]) -> Result<Checked, Fault> {
    let mut scope = Scope::new(sides, Context::Pair)?;
    let (columns, items) = items(&mut scope, &written.items)?;
    let join = Join {
        left: sides[0].source,
        right: sides[1].source,
        on: scope.condition(written.on.as_ref())?,
        pairing: written.pairing,
        filter: scope.condition(written.filter.as_ref())?,
        items,
    };
    Ok(Checked { body: Body::Join(join), columns, aggregates: Vec::new() })
}

fn window(written: &syntax::Window, sides: &[Side]) -> Result<Checked, Fault> {
    let syntax::Window { select, span, .. } = written;
    let mut scope = Scope::new(sides, Context::Event)?;
    let filter = scope.condition(select.filter.as_ref())?;
    let group_by = written.group_by.iter().map(|key| Ok(scope.expression(key)?.settle()));
    let group_by = group_by.collect::<Result<Vec<Expr>, Fault>>()?;

    let has_bounds = !matches!(span, Span::Sliding(_) | Span::Tumbling(Extent::Events(_)));
    scope.context = Context::Window { has_bounds };
    let (columns, mut items) = items(&mut scope, &select.items)?;
    scope.column_names = columns.iter().map(|column| column.name.clone()).collect();
    let mut having = scope.condition(written.having.as_ref())?;
    let mut top = None;
    if let Some(written) = &written.top {
        let order_by = scope.expression(&written.order_by)?;
        if matches!(written.order_by.form, Form::Literal(Value::Int(_))) {
            return order_by
                .place
                .fault("ORDER BY does not take a column's number; repeat its expression");
        }
        top = Some(Top {
            order_by: order_by.settle(),
            descending: written.descending,
            limit: written.limit,
        });
    }

    for expr in items.iter_mut().chain(&mut having).chain(top.as_mut().map(|top| &mut top.order_by))
    {
        if let Err(loose) = use_keys(expr, &group_by) {
            let read = scope.loose_reads.iter().find(|(attribute, _)| *attribute == loose);
            return read.map_or(select.items.place, |(_, place)| *place).fault(
                "this differs among a window's events; add it to GROUP BY, or put it in an aggregate such as `last(..)`",
            );
        }
    }
    let window =
        Window { source: sides[0].source, filter, span: *span, group_by, having, top, items };
    Ok(Checked { body: Body::Window(window), columns, aggregates: scope.aggregates })
}

/// Replaces each part that is a `GROUP BY` key. The error is a read of the event that is in none.
fn use_keys(expr: &mut Expr, keys: &[Expr]) -> Result<(), Attribute> {
    if let Some(key) = keys.iter().position(|key| key == expr) {
        expr.operation = Operation::GroupKey(key as u32);
    }
    let operands: Vec<&mut Expr> = match &mut expr.operation {
        Operation::Current(attribute) => return Err(*attribute),
        Operation::Unary(_, operand) => vec![operand],
        Operation::Binary(_, left, right) => vec![left, right],
        Operation::InList { needle, items } => items.iter_mut().chain([&mut **needle]).collect(),
        Operation::Case { arms, otherwise } => arms
            .iter_mut()
            .flat_map(|(when, then)| [when, then])
            .chain([&mut **otherwise])
            .collect(),
        Operation::Coalesce(options) => options.iter_mut().collect(),
        _ => Vec::new(),
    };
    operands.into_iter().try_for_each(|operand| use_keys(operand, keys))
}
