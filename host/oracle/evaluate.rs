//! Expressions.

use std::borrow::Cow;

use super::functions;
use super::occurrence::Occurrence;
use super::rounding::{Estimate, spread};
use crate::model::{Type, Value};
use crate::query::{Attribute, BinaryOperator as Binary, Expr, Operation, UnaryOperator as Unary};

/// Where the value of a leaf is found.
pub enum Leaf<'a> {
    /// A part of an event. With no event, it is null.
    Event(Option<&'a Occurrence>, Attribute),
    Computed(Estimate),
}

impl Leaf<'_> {
    pub const NULL: Leaf<'static> = Leaf::Computed(Estimate::NULL);

    pub fn int(number: i64) -> Leaf<'static> {
        Leaf::Computed(Estimate::exact(Value::Int(number)))
    }
}

/// The values of a result.
pub struct Row {
    pub values: Vec<Value>,
    /// For each value, how far a right engine may be off. Values past the list's end are exact.
    pub errors: Vec<f64>,
}

/// What an expression reads from.
pub trait Scope: Sized {
    /// Finds an operation that has no operands and is no literal.
    fn read(&self, leaf: &Operation) -> Leaf<'_>;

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
            Operation::Case { arms, otherwise } => self.value(self.outcome(arms, otherwise)),
            Operation::Coalesce(options) => options
                .iter()
                .map(|option| self.value(option))
                .find(|value| !value.is_null())
                .unwrap_or(Cow::Owned(Value::Null)),
            Operation::Call(..) => Cow::Owned(self.estimate(expr).value),
            leaf => match self.read(leaf) {
                Leaf::Event(Some(event), attribute) => event.attribute(attribute),
                Leaf::Event(None, _) => Cow::Owned(Value::Null),
                Leaf::Computed(estimate) => Cow::Owned(estimate.value),
            },
        }
    }

    /// The value, with how far a right engine may be off.
    fn estimate(&self, expr: &Expr) -> Estimate {
        let exact = || Estimate::exact(self.value(expr).into_owned());
        match &expr.operation {
            Operation::Call(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|each| self.estimate(each)).collect();
                functions::call(*function, &arguments)
            }
            _ if expr.ty != Type::Float => exact(),
            Operation::Literal(_) | Operation::InList { .. } => exact(),
            Operation::Unary(operator, operand) => {
                let Estimate { value, error } = self.estimate(operand);
                Estimate { value: unary(*operator, &value), error }
            }
            Operation::Binary(operator, left, right) => {
                float_arithmetic(*operator, &self.estimate(left), &self.estimate(right))
            }
            Operation::Case { arms, otherwise } => self.estimate(self.outcome(arms, otherwise)),
            Operation::Coalesce(options) => options
                .iter()
                .map(|option| self.estimate(option))
                .find(|estimate| !estimate.value.is_null())
                .unwrap_or(Estimate::NULL),
            leaf => match self.read(leaf) {
                Leaf::Event(Some(event), attribute) => Estimate {
                    value: event.attribute(attribute).into_owned(),
                    error: event.error(attribute),
                },
                Leaf::Event(None, _) => Estimate::NULL,
                Leaf::Computed(estimate) => estimate,
            },
        }
    }

    /// The outcome that a `CASE` takes.
    fn outcome<'a>(&self, arms: &'a [(Expr, Expr)], otherwise: &'a Expr) -> &'a Expr {
        let arm = arms.iter().find(|(condition, _)| self.holds(condition));
        arm.map_or(otherwise, |(_, outcome)| outcome)
    }

    fn row(&self, items: &[Expr]) -> Row {
        let mut row = Row { values: Vec::with_capacity(items.len()), errors: Vec::new() };
        for item in items {
            let Estimate { value, error } = self.estimate(item);
            if error > 0.0 {
                row.errors.resize(row.values.len(), 0.0);
                row.errors.push(error);
            }
            row.values.push(value);
        }
        row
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
    fn read(&self, leaf: &Operation) -> Leaf<'_> {
        match leaf {
            Operation::Current(attribute) => Leaf::Event(Some(self), *attribute),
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
        (_, Float(a), Float(b)) => Value::float(arithmetic(operator, *a, *b)),
        (Binary::Concat, String(a), String(b)) => String(format!("{a}{b}").into()),
        (Binary::Like, String(text), String(pattern)) => Bool(like(text, pattern)),
        _ => unreachable!("the checker allows no {operator:?} of {left:?} and {right:?}"),
    }
}

fn arithmetic(operator: Binary, a: f64, b: f64) -> f64 {
    match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Remainder => a % b,
        _ => unreachable!("{operator:?} gives no float"),
    }
}

fn float_arithmetic(operator: Binary, left: &Estimate, right: &Estimate) -> Estimate {
    let (Some(a), Some(b)) = (left.float(), right.float()) else { return Estimate::NULL };
    let may_divide_by_zero =
        matches!(operator, Binary::Divide | Binary::Remainder) && b.abs() <= right.error;
    let carried = if may_divide_by_zero {
        f64::INFINITY
    } else {
        spread(|a, b| arithmetic(operator, a, b), (a, left.error), (b, right.error))
    };
    Estimate::rounded(arithmetic(operator, a, b), carried)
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
