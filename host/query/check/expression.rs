//! Checks expressions, and spells out the forms that engines do not see.

use super::scope::{Context, OpenAggregate, Scope};
use super::types::{Typed, common_type};
use crate::model::{Type, Value};
use crate::query::error::{Fault, Place, shown};
use crate::query::limits;
use crate::query::plan::{
    Aggregate, AggregateFunction, Attribute, BinaryOperator as Binary, Expr, Operation,
    UnaryOperator as Unary,
};
use crate::query::syntax::{self, Form, Name};
use crate::text::suggest;

#[derive(Clone, Copy, PartialEq)]
enum Function {
    Scalar(Unary),
    Aggregate(AggregateFunction),
    Coalesce,
    EventTime,
    Previous,
}

const FUNCTIONS: [(&str, Function); 14] = [
    ("abs", Function::Scalar(Unary::Abs)),
    ("avg", Function::Aggregate(AggregateFunction::Avg)),
    ("coalesce", Function::Coalesce),
    ("count", Function::Aggregate(AggregateFunction::Count)),
    ("event_time", Function::EventTime),
    ("first", Function::Aggregate(AggregateFunction::First)),
    ("last", Function::Aggregate(AggregateFunction::Last)),
    ("length", Function::Scalar(Unary::Length)),
    ("lower", Function::Scalar(Unary::Lower)),
    ("max", Function::Aggregate(AggregateFunction::Max)),
    ("min", Function::Aggregate(AggregateFunction::Min)),
    ("prev", Function::Previous),
    ("sum", Function::Aggregate(AggregateFunction::Sum)),
    ("upper", Function::Scalar(Unary::Upper)),
];

/// Each `BETWEEN` doubles its first operand.
const MOST_NESTED_BETWEENS: usize = 4;

/// None stands for a `NULL` that has no type yet.
type Checked = Result<Option<Expr>, Fault>;

impl Scope<'_> {
    pub fn expression(&mut self, written: &syntax::Expr) -> Result<Typed, Fault> {
        let place = written.place;
        let expr = match &written.form {
            Form::Literal(value) => Ok(literal(value)),
            Form::Field { alias, name } => self.field(alias.as_ref(), name, place).map(Some),
            Form::CountEvents => self.aggregate(AggregateFunction::Count, None, place),
            Form::Call { function, distinct, arguments } => {
                self.call(function, *distinct, arguments, place)
            }
            Form::Unary(operator, operand) => self.unary(*operator, operand),
            Form::Binary(operator, left, right) => self.binary(*operator, left, right),
            Form::In { needle, items } => self.in_list(needle, items),
            Form::Between { needle, low, high } => self.between(needle, low, high),
            Form::Case { arms, otherwise } => self.case(arms, otherwise.as_deref(), place),
        }?;
        Ok(Typed { expr, place })
    }

    pub fn condition(&mut self, written: Option<&syntax::Expr>) -> Result<Option<Expr>, Fault> {
        written
            .map(|written| self.expression(written)?.require(Type::Bool, "a condition"))
            .transpose()
    }

    fn each(&mut self, written: &[syntax::Expr]) -> Result<Vec<Typed>, Fault> {
        written.iter().map(|expr| self.expression(expr)).collect()
    }

    fn unary(&mut self, operator: Unary, operand: &syntax::Expr) -> Checked {
        let operand = self.expression(operand)?;
        let (operand, ty) = match operator {
            Unary::Not => (operand.require(Type::Bool, "NOT")?, Type::Bool),
            Unary::IsNull => (operand.settle(), Type::Bool),
            Unary::Length => (operand.require(Type::String, "`length`")?, Type::Int),
            Unary::Lower | Unary::Upper => {
                (operand.require(Type::String, "a change of case")?, Type::String)
            }
            Unary::Negate | Unary::Abs | Unary::ToFloat => {
                let Some(number) = operand.require_number("arithmetic")?.expr else {
                    return Ok(None);
                };
                let ty = number.ty;
                (number, ty)
            }
        };
        Ok(Some(Expr { operation: Operation::Unary(operator, Box::new(operand)), ty }))
    }

    fn binary(&mut self, operator: Binary, left: &syntax::Expr, right: &syntax::Expr) -> Checked {
        combine(operator, self.expression(left)?, self.expression(right)?)
    }

    fn in_list(&mut self, needle: &syntax::Expr, items: &[syntax::Expr]) -> Checked {
        let (needle, items) = (self.expression(needle)?, self.each(items)?);
        let ty = common_type([&needle].into_iter().chain(&items))?.unwrap_or(Type::Int);
        let items = items.into_iter().map(|item| item.convert(ty)).collect();
        let operation = Operation::InList { needle: Box::new(needle.convert(ty)), items };
        Ok(Some(Expr { operation, ty: Type::Bool }))
    }

    fn between(
        &mut self,
        needle: &syntax::Expr,
        low: &syntax::Expr,
        high: &syntax::Expr,
    ) -> Checked {
        let place = needle.place;
        if self.open_betweens == MOST_NESTED_BETWEENS {
            return place.fault(format!(
                "BETWEEN is nested more than {MOST_NESTED_BETWEENS} deep in its first operand; write `>=` and `<=`"
            ));
        }
        self.open_betweens += 1;
        let needle = self.expression(needle)?;
        self.open_betweens -= 1;
        let above = combine(Binary::GreaterOrEqual, needle.clone(), self.expression(low)?)?;
        let below = combine(Binary::LessOrEqual, needle, self.expression(high)?)?;
        combine(Binary::And, Typed { expr: above, place }, Typed { expr: below, place })
    }

    fn case(
        &mut self,
        arms: &[(syntax::Expr, syntax::Expr)],
        otherwise: Option<&syntax::Expr>,
        place: Place,
    ) -> Checked {
        let (mut conditions, mut outcomes) = (Vec::new(), Vec::new());
        for (condition, outcome) in arms {
            conditions.push(self.expression(condition)?.require(Type::Bool, "WHEN")?);
            outcomes.push(self.expression(outcome)?);
        }
        let otherwise = match otherwise {
            Some(written) => self.expression(written)?,
            None => Typed { expr: None, place },
        };
        let Some(ty) = common_type(outcomes.iter().chain([&otherwise]))? else { return Ok(None) };
        let arms =
            conditions.into_iter().zip(outcomes.into_iter().map(|each| each.convert(ty))).collect();
        let otherwise = Box::new(otherwise.convert(ty));
        Ok(Some(Expr { operation: Operation::Case { arms, otherwise }, ty }))
    }

    fn call(
        &mut self,
        name: &Name,
        distinct: bool,
        arguments: &[syntax::Expr],
        place: Place,
    ) -> Checked {
        match (function(name, distinct)?, arguments) {
            (Function::Coalesce, [_, ..]) => {
                let options = self.each(arguments)?;
                let Some(ty) = common_type(&options)? else { return Ok(None) };
                let options = options.into_iter().map(|option| option.convert(ty)).collect();
                Ok(Some(Expr { operation: Operation::Coalesce(options), ty }))
            }
            (Function::Scalar(operator), [operand]) => self.unary(operator, operand),
            (Function::Aggregate(function), [argument]) => {
                self.aggregate(function, Some(argument), place)
            }
            (Function::EventTime, [argument]) => {
                let Some(alias) = bare_name(argument) else {
                    return argument
                        .place
                        .fault("`event_time` takes an alias, as in `event_time(a)`");
                };
                let operation = self.read(self.alias(alias)?, Attribute::Time, place)?;
                Ok(Some(Expr { operation, ty: Type::Int }))
            }
            (Function::Previous, [argument]) => match bare_name(argument) {
                Some(field) => self.previous(field, place).map(Some),
                None => argument.place.fault("`prev` takes a bare field name, as in `prev(price)`"),
            },
            _ => place.fault(format!(
                "{} takes one argument, not {}",
                shown(&name.text),
                arguments.len()
            )),
        }
    }

    fn aggregate(
        &mut self,
        function: AggregateFunction,
        written: Option<&syntax::Expr>,
        place: Place,
    ) -> Checked {
        use AggregateFunction::{Avg, Count, CountDistinct, Sum};
        let in_pattern = match self.context {
            _ if self.open_aggregate.is_some() => {
                return place.fault(
                    "an aggregate cannot be inside another; compute it in a query of its own",
                );
            }
            Context::Event | Context::Pair => {
                return place.fault(
                    "an aggregate needs a WINDOW, and goes in its SELECT, HAVING or ORDER BY",
                );
            }
            Context::Window { .. } => false,
            Context::Condition(_) | Context::Match => true,
        };
        let counted_alias = written.and_then(bare_name).filter(|name| {
            in_pattern && function == Count && self.find_alias(&name.text).is_some()
        });
        let (argument, atom) = match (counted_alias, written) {
            (Some(alias), _) => (None, Some(self.alias(alias)?)),
            (None, None) => (None, None),
            (None, Some(written)) => {
                self.open_aggregate = Some(OpenAggregate::default());
                let mut argument = self.expression(written)?;
                if matches!(function, Sum | Avg) {
                    argument = argument.require_number("a sum or an average")?;
                }
                (Some(argument.settle()), self.open_aggregate.take().and_then(|open| open.atom))
            }
        };
        if in_pattern && atom.is_none() {
            return place.fault(
                "an aggregate in a pattern names an alias, as in `count(b)` or `avg(b.price)`",
            );
        }
        let ty = match (function, &argument) {
            (Count | CountDistinct, _) | (_, None) => Type::Int,
            (Avg, _) => Type::Float,
            (_, Some(argument)) => argument.ty,
        };
        let aggregate = Aggregate { function, argument, atom };
        let number =
            self.aggregates.iter().position(|known| *known == aggregate).unwrap_or_else(|| {
                self.aggregates.push(aggregate);
                self.aggregates.len() - 1
            });
        if number == limits::AGGREGATES {
            return place
                .fault(format!("a query holds at most {number} different aggregates; split it"));
        }
        Ok(Some(Expr { operation: Operation::Aggregate(number as u32), ty }))
    }
}

fn function(name: &Name, distinct: bool) -> Result<Function, Fault> {
    match FUNCTIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name.text)) {
        Some((_, function)) if !distinct => Ok(*function),
        Some(("count", _)) => Ok(Function::Aggregate(AggregateFunction::CountDistinct)),
        Some(_) => name.place.fault("only `count` takes DISTINCT"),
        None => {
            let remedy = suggest(&name.text, FUNCTIONS.map(|(known, _)| known));
            name.place.fault(format!("there is no function {}; {remedy}", shown(&name.text)))
        }
    }
}

fn bare_name(written: &syntax::Expr) -> Option<&Name> {
    match &written.form {
        Form::Field { alias: None, name } => Some(name),
        _ => None,
    }
}

fn literal(value: &Value) -> Option<Expr> {
    let ty = match value {
        Value::Null => return None,
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int,
        Value::Float(_) => Type::Float,
        Value::String(_) => Type::String,
    };
    Some(Expr { operation: Operation::Literal(value.clone()), ty })
}

fn combine(operator: Binary, left: Typed, right: Typed) -> Checked {
    let both = |left: Typed, right: Typed, wanted, user, ty| {
        Ok((left.require(wanted, user)?, right.require(wanted, user)?, ty))
    };
    let (left, right, ty) = match operator {
        Binary::And => both(left, right, Type::Bool, "AND", Type::Bool)?,
        Binary::Or => both(left, right, Type::Bool, "OR", Type::Bool)?,
        Binary::Like => both(left, right, Type::String, "LIKE", Type::Bool)?,
        Binary::Concat => both(left, right, Type::String, "`||`", Type::String)?,
        Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide | Binary::Remainder => {
            let (left, right) =
                (left.require_number("arithmetic")?, right.require_number("arithmetic")?);
            let Some(ty) = common_type([&left, &right])? else { return Ok(None) };
            (left.convert(ty), right.convert(ty), ty)
        }
        Binary::Equal
        | Binary::NotEqual
        | Binary::Less
        | Binary::LessOrEqual
        | Binary::Greater
        | Binary::GreaterOrEqual => {
            let ty = common_type([&left, &right])?.unwrap_or(Type::Int);
            (left.convert(ty), right.convert(ty), Type::Bool)
        }
    };
    Ok(Some(Expr { operation: Operation::Binary(operator, Box::new(left), Box::new(right)), ty }))
}
