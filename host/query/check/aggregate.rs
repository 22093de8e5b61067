//! Checks aggregates, and gives equal ones one number.

use super::scope::{Context, OpenAggregate, Scope};
use super::types::{MaybeNull, literal, require_arguments};
use crate::model::{Type, Value};
use crate::query::error::{Fault, Place};
use crate::query::functions::AggregateFunction as Function;
use crate::query::limits;
use crate::query::plan::{Aggregate, Expr, Operation};
use crate::query::syntax::{self, Call, Form, Star};

/// So that the denominator of a share fits an int.
const MOST_SHARE_DIGITS: usize = 18;

impl Scope<'_> {
    pub fn aggregate(&mut self, function: Function, call: &Call, place: Place) -> MaybeNull {
        if self.open_aggregate.is_some() || self.open_navigation.is_some() {
            return place.fault(
                "an aggregate cannot be inside another, or in FIRST, LAST or PREV; \
                 compute it in a query of its own",
            );
        }
        if matches!(self.context, Context::Event | Context::Pair) {
            return place
                .fault("an aggregate needs a WINDOW, and goes in its SELECT, HAVING or ORDER BY");
        }
        let mut open = OpenAggregate::default();
        let counted = self.counted_alias(function, call)?;
        if let Some(alias) = counted {
            open.range_over(Some(alias), place)?;
        }
        self.open_aggregate = Some(open);
        let arguments = if counted.is_some() || call.star.is_some() {
            Vec::new()
        } else {
            self.aggregate_arguments(function, call, place)?
        };
        let filter = self.condition(call.filter.as_ref())?;
        let atom = self.open_aggregate.take().and_then(|open| open.range).flatten();
        if atom.is_none() && matches!(self.context, Context::Condition(_) | Context::Match) {
            return place.fault(
                "an aggregate in a pattern names an alias, as in `count(b)` or `avg(b.price)`",
            );
        }
        let ty = match function {
            Function::Count | Function::CountDistinct => Type::Int,
            Function::Avg => Type::Float,
            _ => arguments[0].ty,
        };
        let number = self.number(Aggregate { function, arguments, filter, atom }, place)?;
        Ok(Some(Expr { operation: Operation::Aggregate(number), ty }))
    }

    /// The atom or variable of `count(alias)` or `count(alias.*)`.
    fn counted_alias(&self, function: Function, call: &Call) -> Result<Option<u32>, Fault> {
        let bare = match &call.arguments[..] {
            [argument] if function == Function::Count => argument.bare_name(),
            _ => None,
        };
        match (self.context, &call.star, bare) {
            (Context::Rows, Some(Star { variable: Some(name) }), _) => {
                self.variable(name).map(Some)
            }
            (Context::Window { .. }, Some(Star { variable: Some(name) }), _) => {
                name.place.fault("a window has one stream; write `count(*)`")
            }
            (_, Some(Star { variable: Some(name) }), _) => self.alias(name).map(Some),
            (Context::Rows, _, Some(name)) if !self.sides[0].has_field(&name.text) => {
                Ok(self.variable(name).ok())
            }
            (Context::Condition(_) | Context::Match, _, Some(name))
                if self.find_alias(&name.text).is_some() =>
            {
                self.alias(name).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn aggregate_arguments(
        &mut self,
        function: Function,
        call: &Call,
        place: Place,
    ) -> Result<Vec<Expr>, Fault> {
        use Function::*;
        let count = if matches!(function, Percentile | MinBy | MaxBy | Ema) { 2 } else { 1 };
        require_arguments(call, count..=count, place)?;
        let (written, user) = (&call.arguments, format!("`{}`", function.name()));
        let x = self.expression(&written[0])?;
        let mut arguments = vec![match function {
            Sum | Avg => x.require_number("a sum or an average")?.settle(),
            VarSamp | VarPop | StddevSamp | StddevPop | Median | Ema => {
                x.require_number(&user)?.convert(Type::Float)
            }
            _ => x.settle(),
        }];
        match function {
            MinBy | MaxBy => arguments.push(self.expression(&written[1])?.settle()),
            Percentile => {
                let (numerator, denominator) = share(&written[1])?;
                arguments.extend(literal(Value::Int(numerator)));
                arguments.extend(literal(Value::Int(denominator)));
            }
            Ema => match number_literal(&written[1]) {
                Some(weight) if weight > 0.0 && weight <= 1.0 => {
                    arguments.extend(literal(Value::Float(weight)));
                }
                _ => {
                    return written[1]
                        .place
                        .fault("the weight of `ema` is a plain number above 0 and at most 1");
                }
            },
            _ => {}
        }
        Ok(arguments)
    }

    fn number(&mut self, aggregate: Aggregate, place: Place) -> Result<u32, Fault> {
        if let Some(number) = self.aggregates.iter().position(|known| *known == aggregate) {
            return Ok(number as u32);
        }
        if self.aggregates.len() == limits::AGGREGATES {
            let most = limits::AGGREGATES;
            return place
                .fault(format!("a query holds at most {most} different aggregates; split it"));
        }
        self.aggregates.push(aggregate);
        Ok(self.aggregates.len() as u32 - 1)
    }
}

fn number_literal(written: &syntax::Expr) -> Option<f64> {
    match written.form {
        Form::Literal(Value::Int(int)) => Some(int as f64),
        Form::Literal(Value::Float(float)) => Some(float),
        _ => None,
    }
}

/// The share of a percentile, as a decimal fraction.
fn share(written: &syntax::Expr) -> Result<(i64, i64), Fault> {
    let Some(share) = number_literal(written).filter(|share| (0.0..=1.0).contains(share)) else {
        return written
            .place
            .fault("the share of `percentile` is a plain number from 0 to 1, such as 0.95");
    };
    // A float prints as the shortest decimal that reads back, which up to 15 digits is the one written.
    let decimal = share.to_string();
    let fraction = decimal.split_once('.').map_or("", |(_, fraction)| fraction);
    if fraction.len() > MOST_SHARE_DIGITS {
        return written
            .place
            .fault(format!("this has over {MOST_SHARE_DIGITS} decimals; round it"));
    }
    let numerator = fraction.parse().unwrap_or(share as i64);
    Ok((numerator, 10_i64.pow(fraction.len() as u32)))
}
