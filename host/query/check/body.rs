//! Checks selects and joins.

use super::items::{Checked, items, named_items};
use super::scope::{Context, Scope, Side};
use super::types::with_article;
use crate::model::{Field, Type};
use crate::query::error::Fault;
use crate::query::plan::{Body, Branch, Join, Throttle};
use crate::query::syntax;

pub fn select(written: &[syntax::Select], sides: &[Side]) -> Result<Checked, Fault> {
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
                let remedy = if numbers { "CAST the int AS float" } else { "make them agree" };
                return item.place.fault(format!(
                    "column {} is {} here, but {} in an earlier branch; {remedy}",
                    number + 1,
                    with_article(ty),
                    with_article(before)
                ));
            }
            *column = column.or(item.ty());
        }
        let filter = scope.condition(branch.filter.as_ref())?;
        let throttle = match &branch.throttle {
            Some(written) => {
                Some(Throttle { duration_ns: written.duration_ns, by: scope.keys(&written.by)? })
            }
            None => None,
        };
        branches.push((side.source, filter, throttle, items));
    }
    let columns: Vec<Field> =
        columns.into_iter().map(|(name, ty)| Field { name, ty: ty.unwrap_or(Type::Int) }).collect();
    let branches = branches.into_iter().map(|(source, filter, throttle, items)| {
        let items =
            items.into_iter().zip(&columns).map(|((_, item), column)| item.convert(column.ty));
        Branch { source, filter, throttle, items: items.collect() }
    });
    Ok(Checked { body: Body::Select(branches.collect()), columns, aggregates: Vec::new() })
}

pub fn join(written: &syntax::Join, sides: &[Side]) -> Result<Checked, Fault> {
    let mut scope = Scope::new(sides, Context::Pair)?;
    let (columns, items) = items(&mut scope, &written.items)?;
    let join = Join {
        left: sides[0].source,
        right: sides[1].source,
        outer: written.outer,
        on: scope.condition(written.on.as_ref())?,
        pairing: written.pairing,
        filter: scope.condition(written.filter.as_ref())?,
        items,
    };
    Ok(Checked { body: Body::Join(join), columns, aggregates: Vec::new() })
}
