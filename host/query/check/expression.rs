//! Checks expressions, and spells out the forms that engines do not see.

use super::call::cast;
use super::scope::{Context, Scope};
use super::types::{MaybeNull, Typed, common_type, literal};
use crate::model::Type;
use crate::query::error::{Fault, Place};
use crate::query::plan::{BinaryOperator as Binary, Expr, Operation, UnaryOperator as Unary};
use crate::query::syntax::{self, Form};

/// Each `BETWEEN` doubles its first operand.
const MOST_NESTED_BETWEENS: usize = 4;

impl Scope<'_> {
    pub fn expression(&mut self, written: &syntax::Expr) -> Result<Typed, Fault> {
        let place = written.place;
        let expr = match &written.form {
            Form::Literal(value) => Ok(literal(value.clone())),
            Form::Field { alias, name } => {
                self.refuse_unquoted_dot(alias.as_ref(), name, place)?;
                if self.context == Context::Rows {
                    self.row_field(alias.as_ref(), name, place).map(Some)
                } else {
                    self.field(alias.as_ref(), name, place).map(Some)
                }
            }
            Form::Call(call) => self.call(call, place),
            Form::Cast(operand, ty) => cast(self.expression(operand)?, *ty),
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

    pub fn keys(&mut self, written: &[syntax::Expr]) -> Result<Vec<Expr>, Fault> {
        Ok(self.each(written)?.into_iter().map(Typed::settle).collect())
    }

    pub fn each(&mut self, written: &[syntax::Expr]) -> Result<Vec<Typed>, Fault> {
        written.iter().map(|expr| self.expression(expr)).collect()
    }

    pub fn unary(&mut self, operator: Unary, operand: &syntax::Expr) -> MaybeNull {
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

    fn binary(&mut self, operator: Binary, left: &syntax::Expr, right: &syntax::Expr) -> MaybeNull {
        combine(operator, self.expression(left)?, self.expression(right)?)
    }

    fn in_list(&mut self, needle: &syntax::Expr, items: &[syntax::Expr]) -> MaybeNull {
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
    ) -> MaybeNull {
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
    ) -> MaybeNull {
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
}

fn combine(operator: Binary, left: Typed, right: Typed) -> MaybeNull {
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
