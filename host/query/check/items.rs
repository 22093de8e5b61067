//! Checks the items of a `SELECT`, and names their columns.

use super::scope::{Context, Scope, Side};
use super::types::Typed;
use crate::model::Field;
use crate::query::error::Fault;
use crate::query::plan::{Aggregate, Attribute, Body, Expr, Operation};
use crate::query::syntax::{self, Form};

/// The parts of a query that come from its text.
pub struct Checked {
    pub body: Body,
    pub columns: Vec<Field>,
    pub aggregates: Vec<Aggregate>,
}

/// What `*` stands for.
pub fn all_fields(side: &Side) -> (Vec<Field>, Vec<Expr>) {
    let read = |(field, number): (&Field, u32)| Expr {
        operation: Operation::Current(Attribute::Field(number)),
        ty: field.ty,
    };
    (side.fields.to_vec(), side.fields.iter().zip(0..).map(read).collect())
}

/// The items with their columns' names.
pub fn named_items(
    scope: &mut Scope,
    written: &syntax::Items,
) -> Result<Vec<(String, Typed)>, Fault> {
    let place = written.place;
    let Some(list) = &written.list else {
        if scope.context != Context::Event {
            return place.fault(
                "`*` works only in a plain select, a row pattern or a ranking of events; \
                 list the columns",
            );
        }
        let (fields, reads) = all_fields(&scope.sides[0]);
        let named = |(field, read): (Field, Expr)| (field.name, Typed { expr: Some(read), place });
        return Ok(fields.into_iter().zip(reads).map(named).collect());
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
