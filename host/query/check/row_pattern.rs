//! Checks row patterns.

use super::items::{Checked, items};
use super::scope::{Context, Scope, Side};
use crate::model::Field;
use crate::query::error::{Fault, shown};
use crate::query::plan::{Body, Network, RowPattern, Source, Variable};
use crate::query::syntax::{self, Name};

pub fn check(
    written: &syntax::RowPattern,
    sides: &[Side],
    network: &Network,
) -> Result<Checked, Fault> {
    let rows = &sides[0];
    let mut scope = Scope::new(sides, Context::Rows)?;
    scope.variables = written.variables.iter().map(|variable| &*variable.name).collect();
    if let Source::Raw(stream) = rows.source {
        scope.time_columns = &network.streams[stream as usize].time_columns;
    }
    if let Some(name) = &written.order_by {
        check_order(name, scope.time_columns)?;
    }

    let (mut partition_by, mut measures, mut fields) = (Vec::new(), Vec::new(), Vec::new());
    for name in &written.partition_by {
        let (place, ty) = rows.field(name)?;
        partition_by.push(place);
        fields.push(Field { name: name.text.clone(), ty });
    }
    for (name, expr) in &written.measures {
        let measure = scope.expression(expr)?.settle();
        fields.push(Field { name: name.text.clone(), ty: measure.ty });
        measures.push(measure);
    }
    let mut variables = Vec::new();
    for variable in &written.variables {
        let condition = scope.condition(variable.condition.as_ref())?;
        variables.push(Variable { name: variable.name.clone(), condition });
    }

    let matches = [Side { written: &written.matches, source: rows.source, fields: &fields }];
    let mut match_scope = Scope::new(&matches, Context::Event)?;
    let (columns, items) = items(&mut match_scope, &written.items)?;
    let pattern = RowPattern {
        source: rows.source,
        partition_by,
        variables,
        pattern: written.pattern.clone(),
        within_ns: written.within_ns,
        skip: written.skip,
        measures,
        filter: match_scope.condition(written.filter.as_ref())?,
        items,
    };
    Ok(Checked { body: Body::RowPattern(pattern), columns, aggregates: scope.aggregates })
}

fn check_order(name: &Name, time_columns: &[String]) -> Result<(), Fault> {
    if name.text == "time" || time_columns.contains(&name.text) {
        return Ok(());
    }
    let other = time_columns.first().map(|column| format!(" or {}", shown(column)));
    name.place.fault(format!(
        "rows are always in order of time, and {} is not their time; write `time`{}",
        shown(&name.text),
        other.unwrap_or_default()
    ))
}
