//! Checks calls of functions, and casts.

use std::net::IpAddr;

use ipnet::IpNet;
use regex_lite::RegexBuilder;

use super::navigation::Direction;
use super::scope::{Context, Scope};
use super::types::{MaybeNull, Typed, common_type, literal, require_arguments};
use crate::model::{Type, Value};
use crate::query::error::{Fault, Place, shown};
use crate::query::functions::{AggregateFunction, Function};
use crate::query::limits;
use crate::query::plan::{
    Attribute, Expr, Navigation, Operation, Position, UnaryOperator as Unary,
};
use crate::query::syntax::{self, Call, Form, Name};
use crate::text::suggest;

/// What a function's name stands for.
#[derive(Clone, Copy, PartialEq)]
enum Callee {
    Operator(Unary),
    Function(Function),
    Aggregate(AggregateFunction),
    Coalesce,
    EventTime,
    Previous,
    RowNumber,
    Classifier,
    MatchNumber,
    MatchTime,
}

/// Every name that can be called.
fn callees() -> impl Iterator<Item = (&'static str, Callee)> {
    use Function::{ToBool, ToFloat, ToInt, ToString};
    let special = [
        ("abs", Callee::Operator(Unary::Abs)),
        ("length", Callee::Operator(Unary::Length)),
        ("lower", Callee::Operator(Unary::Lower)),
        ("upper", Callee::Operator(Unary::Upper)),
        ("coalesce", Callee::Coalesce),
        ("event_time", Callee::EventTime),
        ("prev", Callee::Previous),
        ("stddev", Callee::Aggregate(AggregateFunction::StddevSamp)),
        ("row_number", Callee::RowNumber),
        ("classifier", Callee::Classifier),
        ("match_number", Callee::MatchNumber),
        ("match_rowtime", Callee::MatchTime),
    ];
    // Casts and `count(DISTINCT ..)` have syntax of their own.
    let functions = Function::ALL
        .iter()
        .filter(|function| !matches!(function, ToInt | ToFloat | ToString | ToBool))
        .map(|&function| (function.name(), Callee::Function(function)));
    let aggregates = AggregateFunction::ALL
        .iter()
        .filter(|&&function| function != AggregateFunction::CountDistinct)
        .map(|&function| (function.name(), Callee::Aggregate(function)));
    special.into_iter().chain(aggregates).chain(functions)
}

fn callee(name: &Name, distinct: bool) -> Result<Callee, Fault> {
    match callees().find(|(known, _)| known.eq_ignore_ascii_case(&name.text)) {
        Some((_, callee)) if !distinct => Ok(callee),
        Some(("count", _)) => Ok(Callee::Aggregate(AggregateFunction::CountDistinct)),
        Some(_) => name.place.fault("only `count` takes DISTINCT"),
        None if name.text.eq_ignore_ascii_case("next") => name
            .place
            .fault("there is no NEXT; add a variable for the next row, and compare it with PREV"),
        None => {
            let remedy = suggest(&name.text, callees().map(|(known, _)| known));
            name.place.fault(format!("there is no function {}; {remedy}", shown(&name.text)))
        }
    }
}

impl Scope<'_> {
    pub fn call(&mut self, call: &Call, place: Place) -> MaybeNull {
        let callee = callee(&call.function, call.distinct)?;
        let direction = match callee {
            _ if self.context != Context::Rows => None,
            Callee::Aggregate(AggregateFunction::First) => Some(Direction::First),
            Callee::Aggregate(AggregateFunction::Last) => Some(Direction::Last),
            Callee::Previous => Some(Direction::Previous),
            _ => None,
        };
        let is_aggregate = matches!(callee, Callee::Aggregate(_)) && direction.is_none();
        if let Some(filter) = call.filter.as_ref().filter(|_| !is_aggregate) {
            return filter.place.fault("only an aggregate takes a FILTER; use CASE WHEN");
        }
        if let Some(direction) = direction {
            return self.navigate(direction, call, place);
        }
        match callee {
            Callee::Aggregate(function) => self.aggregate(function, call, place),
            Callee::Function(function) => self.function(function, call, place),
            Callee::Coalesce => {
                require_arguments(call, 1..=usize::MAX, place)?;
                let Some(options) = self.of_one_type(&call.arguments)? else { return Ok(None) };
                Ok(Some(Expr { ty: options[0].ty, operation: Operation::Coalesce(options) }))
            }
            Callee::Operator(_) | Callee::EventTime | Callee::Previous => {
                require_arguments(call, 1..=1, place)?;
                self.call_with_one(callee, &call.arguments[0], place)
            }
            _ => {
                require_arguments(call, 0..=0, place)?;
                self.call_with_none(callee, place)
            }
        }
    }

    fn call_with_one(
        &mut self,
        callee: Callee,
        argument: &syntax::Expr,
        place: Place,
    ) -> MaybeNull {
        match (callee, argument.bare_name()) {
            (Callee::Operator(operator), _) => self.unary(operator, argument),
            (Callee::Previous, Some(field)) => self.previous(field, place).map(Some),
            (Callee::Previous, None) => {
                argument.place.fault("`prev` takes a bare field name, as in `prev(price)`")
            }
            (_, Some(alias)) => {
                let operation = if self.context == Context::Rows {
                    self.read_row(Some(self.variable(alias)?), Attribute::Time, place)?
                } else {
                    self.read(self.alias(alias)?, Attribute::Time, place)?
                };
                Ok(Some(Expr { operation, ty: Type::Int }))
            }
            (_, None) => argument.place.fault("`event_time` takes an alias, as in `event_time(a)`"),
        }
    }

    fn call_with_none(&self, callee: Callee, place: Place) -> MaybeNull {
        match callee {
            Callee::Classifier => self.of_match(Operation::Classifier, Type::String, place),
            Callee::MatchNumber => self.of_match(Operation::MatchNumber, Type::Int, place),
            Callee::MatchTime => {
                let (position, attribute) = (Position::Last(0), Attribute::Time);
                let last_time = Navigation { variable: None, position, back: 0, attribute };
                self.of_match(Operation::Row(last_time), Type::Int, place)
            }
            _ if self.has_row_number && self.open_aggregate.is_none() => {
                Ok(Some(Expr { operation: Operation::RowNumber, ty: Type::Int }))
            }
            _ => place.fault(
                "`row_number()` works only in the SELECT of a window with ORDER BY .. LIMIT, \
                 outside aggregates",
            ),
        }
    }

    /// The expressions in the type that they share, or none if all are `NULL`.
    fn of_one_type(&mut self, written: &[syntax::Expr]) -> Result<Option<Vec<Expr>>, Fault> {
        let all = self.each(written)?;
        let Some(ty) = common_type(&all)? else { return Ok(None) };
        Ok(Some(all.into_iter().map(|each| each.convert(ty)).collect()))
    }

    fn function(&mut self, function: Function, call: &Call, place: Place) -> MaybeNull {
        use Function::*;
        use Type::{Bool, Float, Int, String};
        // The types of the arguments, how many of them are required, and the type of the result.
        let (parameters, required, ty): (&[Type], usize, Type) = match function {
            Sqrt | Exp | Ln | Sin | Cos | Asin | Radians => (&[Float], 1, Float),
            Pow | Atan2 => (&[Float, Float], 2, Float),
            Substr => (&[String, Int, Int], 2, String),
            Strpos => (&[String, String], 2, Int),
            SplitPart => (&[String, String, Int], 3, String),
            Year | Month | Day | Hour | Minute | DayOfWeek => (&[Int], 1, Int),
            Floor | Ceil | Round => return self.rounding(function, call, place),
            RegexpLike | RegexpExtract => return self.regexp(function, call, place),
            CidrMatch => return self.cidr_match(call, place),
            Least | Greatest => {
                require_arguments(call, 1..=usize::MAX, place)?;
                let Some(all) = self.of_one_type(&call.arguments)? else { return Ok(None) };
                let ty = all[0].ty;
                return applied(function, all, ty);
            }
            ArrayContains => {
                require_arguments(call, 2..=2, place)?;
                let text = self.argument(function, &call.arguments[0], String)?;
                let element = self.expression(&call.arguments[1])?.settle();
                return applied(function, vec![text, element], Bool);
            }
            ToInt | ToFloat | ToString | ToBool => unreachable!("a cast is not called by name"),
        };
        require_arguments(call, required..=parameters.len(), place)?;
        let mut arguments = Vec::new();
        for (written, &parameter) in call.arguments.iter().zip(parameters) {
            arguments.push(self.argument(function, written, parameter)?);
        }
        applied(function, arguments, ty)
    }

    /// An argument of this type. An int serves for a float.
    fn argument(
        &mut self,
        function: Function,
        written: &syntax::Expr,
        ty: Type,
    ) -> Result<Expr, Fault> {
        let (argument, user) = (self.expression(written)?, shown(function.name()));
        if ty == Type::Float {
            Ok(argument.require_number(&user)?.convert(ty))
        } else {
            argument.require(ty, &user)
        }
    }

    fn rounding(&mut self, function: Function, call: &Call, place: Place) -> MaybeNull {
        let most = if function == Function::Round { 2 } else { 1 };
        require_arguments(call, 1..=most, place)?;
        let number =
            self.expression(&call.arguments[0])?.require_number(&shown(function.name()))?;
        let digits = match call.arguments.get(1) {
            Some(written) => Some(self.argument(function, written, Type::Int)?),
            None if function == Function::Round => literal(Value::Int(0)),
            None => None,
        };
        match number.expr {
            Some(number) if number.ty == Type::Float || call.arguments.len() == 2 => {
                let ty = number.ty;
                applied(function, [number].into_iter().chain(digits).collect(), ty)
            }
            whole_or_null => Ok(whole_or_null),
        }
    }

    fn regexp(&mut self, function: Function, call: &Call, place: Place) -> MaybeNull {
        let extracts = function == Function::RegexpExtract;
        require_arguments(call, 2..=if extracts { 3 } else { 2 }, place)?;
        let mut arguments = vec![self.argument(function, &call.arguments[0], Type::String)?];
        let written = &call.arguments[1];
        let pattern = string_literal(written, "a regular expression")?;
        let group_count = match RegexBuilder::new(pattern).size_limit(limits::REGEX_BYTES).build() {
            Ok(regex) => regex.captures_len() as i64,
            Err(error) => {
                return written
                    .place
                    .fault(format!("this regular expression is not valid: {error}"));
            }
        };
        arguments.extend(literal(Value::String(pattern.into())));
        if !extracts {
            return applied(function, arguments, Type::Bool);
        }
        let group = match call.arguments.get(2) {
            None => 0,
            Some(written) => match written.form {
                Form::Literal(Value::Int(group)) if (0..group_count).contains(&group) => group,
                _ => {
                    return written.place.fault(format!(
                        "the group is a whole number from 0, for all of the match, to {}",
                        group_count - 1
                    ));
                }
            },
        };
        arguments.extend(literal(Value::Int(group)));
        applied(function, arguments, Type::String)
    }

    fn cidr_match(&mut self, call: &Call, place: Place) -> MaybeNull {
        require_arguments(call, 2..=usize::MAX, place)?;
        let address = self.argument(Function::CidrMatch, &call.arguments[0], Type::String)?;
        let mut arguments = vec![address];
        for written in &call.arguments[1..] {
            let text = string_literal(written, "a range of addresses")?;
            let range = match (text.parse::<IpNet>(), text.parse::<IpAddr>()) {
                (Ok(range), _) => range.trunc(),
                (_, Ok(address)) => IpNet::from(address),
                _ => {
                    return written.place.fault(
                        "this is no range of addresses; write one such as '10.0.0.0/8' or 'fe80::/10'",
                    );
                }
            };
            arguments.extend(literal(Value::String(range.to_string().into())));
        }
        applied(Function::CidrMatch, arguments, Type::Bool)
    }
}

pub fn cast(operand: Typed, ty: Type) -> MaybeNull {
    let function = match (operand.ty().unwrap_or(ty), ty) {
        (from, to) if from == to => return Ok(Some(operand.convert(ty))),
        (Type::Int, Type::Float) => return Ok(Some(operand.convert(ty))),
        (Type::Float, Type::String) => {
            return operand.place.fault(
                "a float cannot become a string, since engines write them differently; \
                 CAST it AS int first",
            );
        }
        (_, Type::Int) => Function::ToInt,
        (_, Type::Float) => Function::ToFloat,
        (_, Type::String) => Function::ToString,
        (_, Type::Bool) => Function::ToBool,
    };
    applied(function, vec![operand.settle()], ty)
}

fn applied(function: Function, arguments: Vec<Expr>, ty: Type) -> MaybeNull {
    Ok(Some(Expr { operation: Operation::Call(function, arguments), ty }))
}

fn string_literal<'a>(written: &'a syntax::Expr, what: &str) -> Result<&'a str, Fault> {
    match &written.form {
        Form::Literal(Value::String(text)) => Ok(text),
        _ => written.place.fault(format!("{what} cannot be computed; write it in 'single quotes'")),
    }
}
