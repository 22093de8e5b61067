//! Makes the types of operands agree.

use std::ops::RangeInclusive;

use crate::model::{Type, Value};
use crate::query::error::{Fault, Place, shown};
use crate::query::plan::{Expr, Operation, UnaryOperator};
use crate::query::syntax::Call;

/// A checked expression, where none stands for a `NULL` that has no type yet.
pub type MaybeNull = Result<Option<Expr>, Fault>;

/// A checked expression and where it was written.
#[derive(Clone)]
pub struct Typed {
    /// None for a `NULL` that takes its type from its surroundings.
    pub expr: Option<Expr>,
    pub place: Place,
}

pub fn with_article(ty: Type) -> String {
    format!("{} {ty}", if ty == Type::Int { "an" } else { "a" })
}

impl Typed {
    pub fn ty(&self) -> Option<Type> {
        self.expr.as_ref().map(|expr| expr.ty)
    }

    /// As the type that [`common_type`] gave.
    pub fn convert(self, ty: Type) -> Expr {
        let operation = match self.expr {
            None => Operation::Literal(Value::Null),
            Some(expr) if expr.ty == ty => return expr,
            Some(Expr { operation: Operation::Literal(Value::Int(int)), .. }) => {
                Operation::Literal(Value::Float(int as f64))
            }
            Some(int) => Operation::Unary(UnaryOperator::ToFloat, Box::new(int)),
        };
        Expr { operation, ty }
    }

    /// With its own type, or as an int where nothing gives it one.
    pub fn settle(self) -> Expr {
        let ty = self.ty().unwrap_or(Type::Int);
        self.convert(ty)
    }

    pub fn require(self, wanted: Type, user: &str) -> Result<Expr, Fault> {
        match self.ty() {
            Some(ty) if ty != wanted => {
                let remedy = if wanted == Type::Bool { "; compare it with something" } else { "" };
                self.place.fault(format!(
                    "{user} needs {}, but this is {}{remedy}",
                    with_article(wanted),
                    with_article(ty)
                ))
            }
            _ => Ok(self.convert(wanted)),
        }
    }

    pub fn require_number(self, user: &str) -> Result<Typed, Fault> {
        match self.ty() {
            Some(ty @ (Type::String | Type::Bool)) => {
                self.place.fault(format!("{user} needs a number, but this is {}", with_article(ty)))
            }
            _ => Ok(self),
        }
    }
}

/// The type that all can take, or none if they are all `NULL`.
pub fn common_type<'a>(
    operands: impl IntoIterator<Item = &'a Typed>,
) -> Result<Option<Type>, Fault> {
    let mut common = None;
    for operand in operands {
        common = match (common, operand.ty()) {
            (known, None) | (None, known) => known,
            (Some(Type::Int), Some(Type::Float)) | (Some(Type::Float), Some(Type::Int)) => {
                Some(Type::Float)
            }
            (Some(before), Some(ty)) if before == ty => common,
            (Some(before), Some(ty)) => {
                let remedy = if before == Type::String || ty == Type::String {
                    "only strings go in 'single quotes', and CAST converts"
                } else {
                    "a bool is TRUE or FALSE"
                };
                let message = format!(
                    "this is {}, but it meets {}; {remedy}",
                    with_article(ty),
                    with_article(before)
                );
                return operand.place.fault(message);
            }
        };
    }
    Ok(common)
}

/// None for `NULL`.
pub fn literal(value: Value) -> Option<Expr> {
    let ty = match value {
        Value::Null => return None,
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int,
        Value::Float(_) => Type::Float,
        Value::String(_) => Type::String,
    };
    Some(Expr { operation: Operation::Literal(value), ty })
}

pub fn require_arguments(
    call: &Call,
    allowed: RangeInclusive<usize>,
    place: Place,
) -> Result<(), Fault> {
    let given = call.arguments.len();
    if allowed.contains(&given) {
        return Ok(());
    }
    let wanted = match allowed.into_inner() {
        (0, 0) => "no arguments".to_string(),
        (1, 1) => "one argument".to_string(),
        (least, usize::MAX) => format!("{least} or more arguments"),
        (least, most) if least == most => format!("{least} arguments"),
        (least, most) => format!("{least} or {most} arguments"),
    };
    place.fault(format!("{} takes {wanted}, not {given}", shown(&call.function.text)))
}
