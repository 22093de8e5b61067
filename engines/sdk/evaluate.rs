//! A plain evaluator: it walks an expression's nodes for one event at a time.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::queries::{BinaryOperator, Call, Expr, InList, Node, Operation, UnaryOperator};
use crate::{Function, Value};

/// What an expression can read. A [`crate::Row`] is a scope for expressions on one event.
pub trait Scope {
    /// The value of an operation that has no operands and is no literal, such as `current`, `bound`
    /// or `aggregate`. It is asked only for those that the expression holds.
    fn read(&self, leaf: &Operation) -> Value<'_>;
}

/// Whether a condition is true. One that was not written is.
#[inline]
pub fn holds(nodes: &[Node], condition: Option<Expr>, scope: &impl Scope) -> bool {
    condition.is_none_or(|condition| evaluate(nodes, condition, scope).is_true())
}

/// The value of the expression at `nodes[expr]`.
///
/// # Panics
/// If it calls a function that [`crate::check_names`] declines.
#[inline]
pub fn evaluate<'a>(nodes: &'a [Node], expr: Expr, scope: &'a impl Scope) -> Value<'a> {
    match &nodes[expr as usize].operation {
        Operation::Literal(literal) => literal.into(),
        leaf @ (Operation::Current(_) | Operation::Bound(_)) => scope.read(leaf),
        operation => compute(nodes, operation, scope),
    }
}

fn compute<'a>(nodes: &'a [Node], operation: &Operation, scope: &'a impl Scope) -> Value<'a> {
    let value_of = |expr: Expr| evaluate(nodes, expr, scope);
    match operation {
        Operation::Unary(node) => unary(node.operator, value_of(node.operand)),
        Operation::Binary(node) => match (node.operator, value_of(node.left)) {
            (BinaryOperator::And, settled @ Value::Boolean(false))
            | (BinaryOperator::Or, settled @ Value::Boolean(true)) => settled,
            (operator, left) => binary(operator, &left, &value_of(node.right)),
        },
        Operation::InList(InList { needle, items }) => {
            is_in(&value_of(*needle), items.iter().map(|&item| value_of(item)))
        }
        Operation::CaseWhen(case) => {
            let arm = case.arms.iter().find(|arm| value_of(arm.condition).is_true());
            value_of(arm.map_or(case.otherwise, |arm| arm.outcome))
        }
        Operation::Coalesce(items) => {
            let mut values = items.iter().map(|&item| value_of(item));
            values.find(|value| !value.is_null()).unwrap_or(Value::Null)
        }
        Operation::Call(node) => call(nodes, node, scope),
        leaf => scope.read(leaf),
    }
}

/// It stands apart so that the room for its arguments is not on the stack at every level.
#[inline(never)]
fn call(nodes: &[Node], call: &Call, scope: &impl Scope) -> Value<'static> {
    let function = Function::named(&call.function).expect("its name was checked");
    let arguments: SmallVec<[Value<'_>; 3]> =
        call.arguments.iter().map(|&argument| evaluate(nodes, argument, scope)).collect();
    function.apply(&arguments)
}

fn is_in<'a>(needle: &Value<'a>, items: impl Iterator<Item = Value<'a>>) -> Value<'static> {
    if needle.is_null() {
        return Value::Null;
    }
    let mut otherwise = Value::Boolean(false);
    for item in items {
        if item.is_null() {
            otherwise = Value::Null;
        } else if item == *needle {
            return Value::Boolean(true);
        }
    }
    otherwise
}

/// Applies an operator to a value of a type that it takes, or to null.
pub fn unary(operator: UnaryOperator, operand: Value<'_>) -> Value<'static> {
    use UnaryOperator::{Abs, AsciiLower, AsciiUpper, IsNull, Length, Negate, Not, ToFloat};
    match (operator, operand) {
        (IsNull, operand) => Value::Boolean(operand.is_null()),
        (_, Value::Null) => Value::Null,
        (Not, Value::Boolean(flag)) => Value::Boolean(!flag),
        (Negate, Value::Int(number)) => Value::Int(number.wrapping_neg()),
        (Negate, Value::Float(number)) => Value::Float(-number),
        (Abs, Value::Int(number)) => Value::Int(number.wrapping_abs()),
        (Abs, Value::Float(number)) => Value::Float(number.abs()),
        (ToFloat, Value::Int(number)) => Value::Float(number as f64),
        (Length, Value::Text(text)) => Value::Int(text.chars().count() as i64),
        (AsciiLower, Value::Text(text)) => Value::Text(Cow::Owned(text.to_ascii_lowercase())),
        (AsciiUpper, Value::Text(text)) => Value::Text(Cow::Owned(text.to_ascii_uppercase())),
        (operator, operand) => unreachable!("the host checks types: {operator:?} of {operand:?}"),
    }
}

/// Applies an operator to two values of a type that it takes, either of which may be null.
#[inline]
pub fn binary(operator: BinaryOperator, left: &Value<'_>, right: &Value<'_>) -> Value<'static> {
    use BinaryOperator as Op;
    use Value::{Boolean, Float, Int, Null, Text};
    match (operator, left, right) {
        (Op::And, Boolean(false), _) | (Op::And, _, Boolean(false)) => Boolean(false),
        (Op::Or, Boolean(true), _) | (Op::Or, _, Boolean(true)) => Boolean(true),
        (_, Null, _) | (_, _, Null) => Null,
        (Op::And, ..) => Boolean(true),
        (Op::Or, ..) => Boolean(false),
        (Op::Equal, ..) => Boolean(left == right),
        (Op::NotEqual, ..) => Boolean(left != right),
        (Op::Less, ..) => Boolean(left < right),
        (Op::LessOrEqual, ..) => Boolean(left <= right),
        (Op::Greater, ..) => Boolean(left > right),
        (Op::GreaterOrEqual, ..) => Boolean(left >= right),
        (Op::Divide | Op::Remainder, _, Int(0)) => Null,
        (Op::Add, Int(a), Int(b)) => Int(a.wrapping_add(*b)),
        (Op::Subtract, Int(a), Int(b)) => Int(a.wrapping_sub(*b)),
        (Op::Multiply, Int(a), Int(b)) => Int(a.wrapping_mul(*b)),
        (Op::Divide, Int(a), Int(b)) => Int(a.wrapping_div(*b)),
        (Op::Remainder, Int(a), Int(b)) => Int(a.wrapping_rem(*b)),
        (Op::Add, Float(a), Float(b)) => Value::finite(a + b),
        (Op::Subtract, Float(a), Float(b)) => Value::finite(a - b),
        (Op::Multiply, Float(a), Float(b)) => Value::finite(a * b),
        (Op::Divide, Float(a), Float(b)) => Value::finite(a / b),
        (Op::Remainder, Float(a), Float(b)) => Value::finite(a % b),
        (Op::Concat, Text(a), Text(b)) => Text(Cow::Owned([&**a, &**b].concat())),
        (Op::Like, Text(text), Text(pattern)) => Boolean(like(text.as_bytes(), pattern.as_bytes())),
        _ => unreachable!("the host checks types: {operator:?} of {left:?} and {right:?}"),
    }
}

/// Whether UTF-8 text matches a pattern in which `%` is any text and `_` is any one character.
pub fn like(text: &[u8], pattern: &[u8]) -> bool {
    let next_character = |at: usize| {
        let is_continuation = |byte: &&u8| **byte & 0xc0 == 0x80;
        at + 1 + text[at + 1..].iter().take_while(is_continuation).count()
    };
    let (mut in_text, mut in_pattern) = (0, 0);
    // Only the latest `%` ever needs to take more text, so one place to go back to is enough.
    let mut retry = None;
    while in_text < text.len() {
        match pattern.get(in_pattern) {
            Some(b'%') => {
                in_pattern += 1;
                retry = Some((in_text, in_pattern));
            }
            Some(b'_') => {
                in_text = next_character(in_text);
                in_pattern += 1;
            }
            Some(&byte) if byte == text[in_text] => {
                in_text += 1;
                in_pattern += 1;
            }
            _ => {
                let Some((taken, after_wildcard)) = retry else { return false };
                in_text = next_character(taken);
                in_pattern = after_wildcard;
                retry = Some((in_text, in_pattern));
            }
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'%')
}
