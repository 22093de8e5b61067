//! Expressions.

use std::borrow::Cow;

use super::Occurrence;
use crate::model::Value;
use crate::query::{BinaryOperator as Binary, Expr, Operation, UnaryOperator as Unary};

pub const NULL: Cow<Value> = Cow::Borrowed(&Value::Null);

/// What an expression reads from.
pub trait Scope: Sized {
    /// The value of an operation that has no operands and is no literal.
    fn read(&self, leaf: &Operation) -> Cow<'_, Value>;

    fn value<'a>(&'a self, expr: &'a Expr) -> Cow<'a, Value> {
        match &expr.operation {
            Operation::Literal(value) => Cow::Borrowed(value),
            Operation::Unary(operator, operand) => {
                Cow::Owned(unary(*operator, &self.value(operand)))
            }
            Operation::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                let decisive = Value::Bool(*operator == Binary::Or);
                let left = self.value(left);
                if *left == decisive {
                    return left;
                }
                let right = self.value(right);
                if *right == decisive || right.is_null() { right } else { left }
            }
            Operation::Binary(operator, left, right) => {
                Cow::Owned(binary(*operator, &self.value(left), &self.value(right)))
            }
            Operation::InList { needle, items } => {
                let needle = self.value(needle);
                let mut found = Value::Bool(false);
                for item in items {
                    match binary(Binary::Equal, &needle, &self.value(item)) {
                        Value::Bool(true) => return Cow::Owned(Value::Bool(true)),
                        Value::Null => found = Value::Null,
                        _ => {}
                    }
                }
                Cow::Owned(found)
            }
            Operation::Case { arms, otherwise } => {
                let arm = arms.iter().find(|(condition, _)| self.holds(condition));
                self.value(arm.map_or(otherwise, |(_, outcome)| outcome))
            }
            Operation::Coalesce(options) => options
                .iter()
                .map(|option| self.value(option))
                .find(|value| !value.is_null())
                .unwrap_or(NULL),
            leaf => self.read(leaf),
        }
    }

    fn values_of(&self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.value(expr).into_owned()).collect()
    }

    fn holds(&self, condition: &Expr) -> bool {
        matches!(*self.value(condition), Value::Bool(true))
    }

    fn passes(&self, condition: &Option<Expr>) -> bool {
        condition.as_ref().is_none_or(|condition| self.holds(condition))
    }
}

impl Scope for Occurrence {
    fn read(&self, leaf: &Operation) -> Cow<'_, Value> {
        match leaf {
            Operation::Current(attribute) => self.attribute(*attribute),
            _ => unreachable!("the checker allows no {leaf:?} over one event"),
        }
    }
}

fn unary(operator: Unary, operand: &Value) -> Value {
    match (operator, operand) {
        (Unary::IsNull, _) => Value::Bool(operand.is_null()),
        (_, Value::Null) => Value::Null,
        (Unary::Not, Value::Bool(flag)) => Value::Bool(!flag),
        (Unary::Negate, Value::Int(int)) => Value::Int(int.wrapping_neg()),
        (Unary::Negate, Value::Float(float)) => Value::Float(-float),
        (Unary::Abs, Value::Int(int)) => Value::Int(int.wrapping_abs()),
        (Unary::Abs, Value::Float(float)) => Value::Float(float.abs()),
        (Unary::ToFloat, Value::Int(int)) => Value::Float(*int as f64),
        (Unary::Length, Value::String(text)) => Value::Int(text.chars().count() as i64),
        (Unary::Lower, Value::String(text)) => Value::String(text.to_ascii_lowercase().into()),
        (Unary::Upper, Value::String(text)) => Value::String(text.to_ascii_uppercase().into()),
        _ => unreachable!("the checker allows no {operator:?} of {operand:?}"),
    }
}

fn binary(operator: Binary, left: &Value, right: &Value) -> Value {
    use Value::{Bool, Float, Int, Null, String};
    match (operator, left, right) {
        (_, Null, _) | (_, _, Null) => Null,
        (Binary::Equal, ..) => Bool(left == right),
        (Binary::NotEqual, ..) => Bool(left != right),
        (Binary::Less, ..) => Bool(left < right),
        (Binary::LessOrEqual, ..) => Bool(left <= right),
        (Binary::Greater, ..) => Bool(left > right),
        (Binary::GreaterOrEqual, ..) => Bool(left >= right),
        (Binary::Add, Int(a), Int(b)) => Int(a.wrapping_add(*b)),
        (Binary::Subtract, Int(a), Int(b)) => Int(a.wrapping_sub(*b)),
        (Binary::Multiply, Int(a), Int(b)) => Int(a.wrapping_mul(*b)),
        (Binary::Divide | Binary::Remainder, Int(_), Int(0)) => Null,
        (Binary::Divide, Int(a), Int(b)) => Int(a.wrapping_div(*b)),
        (Binary::Remainder, Int(a), Int(b)) => Int(a.wrapping_rem(*b)),
        (Binary::Add, Float(a), Float(b)) => Value::float(a + b),
        (Binary::Subtract, Float(a), Float(b)) => Value::float(a - b),
        (Binary::Multiply, Float(a), Float(b)) => Value::float(a * b),
        (Binary::Divide, Float(a), Float(b)) => Value::float(a / b),
        (Binary::Remainder, Float(a), Float(b)) => Value::float(a % b),
        (Binary::Concat, String(a), String(b)) => String(format!("{a}{b}").into()),
        (Binary::Like, String(text), String(pattern)) => Bool(like(text, pattern)),
        _ => unreachable!("the checker allows no {operator:?} of {left:?} and {right:?}"),
    }
}

fn like(text: &str, pattern: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    // Whether the pattern so far matches the first `n` characters, for each `n`.
    let mut matches = vec![false; text.len() + 1];
    matches[0] = true;
    for wanted in pattern.chars() {
        if wanted == '%' {
            for n in 1..=text.len() {
                matches[n] |= matches[n - 1];
            }
        } else {
            for n in (1..=text.len()).rev() {
                matches[n] = matches[n - 1] && (wanted == '_' || wanted == text[n - 1]);
            }
            matches[0] = false;
        }
    }
    matches[text.len()]
}
