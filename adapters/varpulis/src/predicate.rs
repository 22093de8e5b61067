//! States a step's condition as one of the library's predicates.

use cepbench_sdk::queries::{
    Attribute, Binary, BinaryOperator, BoundAttribute, Expr, InList, Node, Operation, Unary,
    UnaryOperator, ValueType,
};
use varpulis_sase::{CompareOp, PatternBuilder, Predicate};

use crate::event::{Encoder, stored};

const TOO_RICH: &str =
    "varpulis-sase only compares a field with a literal or with an earlier event's field";

pub fn alias(atom: u32) -> String {
    format!("e{atom}")
}

pub struct Translator<'a> {
    pub nodes: &'a [Node],
    pub encoder: &'a Encoder,
}

impl Translator<'_> {
    /// A predicate that holds where the condition is `wanted`, and so not where it is null. The
    /// library's own `Not` knows no null, so negation is moved down into the comparisons.
    ///
    /// # Errors
    /// With the reason, if the library cannot state it.
    pub fn is(&self, condition: Expr, wanted: bool) -> Result<Predicate, String> {
        match self.operation(condition) {
            Operation::Unary(Unary { operator: UnaryOperator::Not, operand }) => {
                self.is(*operand, !wanted)
            }
            &Operation::Binary(Binary { operator, left, right }) => match operator {
                BinaryOperator::And | BinaryOperator::Or => {
                    let both = (operator == BinaryOperator::And) == wanted;
                    Ok(combine(both, self.is(left, wanted)?, self.is(right, wanted)?))
                }
                _ => self.comparison(left, compare_op(operator, wanted)?, right),
            },
            Operation::InList(InList { needle, items }) => {
                let op = compare_op(BinaryOperator::Equal, wanted)?;
                self.membership(*needle, op, items)
            }
            Operation::Current(Attribute::Field(field)) => {
                let wanted = varpulis_core::Value::Bool(wanted);
                Ok(PatternBuilder::field_eq(self.encoder.field(*field), wanted))
            }
            _ => Err(TOO_RICH.into()),
        }
    }

    /// Halves the list, since the library recurses over a predicate.
    fn membership(&self, needle: Expr, op: CompareOp, items: &[Expr]) -> Result<Predicate, String> {
        if let [item] = items {
            return self.comparison(needle, op, *item);
        }
        let (left, right) = items.split_at(items.len() / 2);
        let (left, right) =
            (self.membership(needle, op, left)?, self.membership(needle, op, right)?);
        Ok(combine(op == CompareOp::NotEq, left, right))
    }

    fn comparison(&self, left: Expr, op: CompareOp, right: Expr) -> Result<Predicate, String> {
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::NotEq);
        if !is_equality && self.nodes[left as usize].value_type == ValueType::Boolean {
            return Err("varpulis-sase does not order bools".into());
        }
        let (field, op, other) = match (self.operand(left), self.operand(right)) {
            (Operation::Current(Attribute::Field(field)), other) => (field, op, other),
            (other, Operation::Current(Attribute::Field(field))) => (field, mirrored(op), other),
            _ => return Err(TOO_RICH.into()),
        };
        let field = self.encoder.field(*field).to_string();
        match other {
            Operation::Literal(literal) => {
                Ok(Predicate::Compare { field, op, value: stored(literal.into()).ok_or(TOO_RICH)? })
            }
            Operation::Bound(BoundAttribute { slot, attribute: Attribute::Field(place) }) => {
                let ref_field = self.encoder.field(*place).to_string();
                Ok(Predicate::CompareRef { field, op, ref_alias: alias(*slot), ref_field })
            }
            _ => Err(TOO_RICH.into()),
        }
    }

    /// The library itself makes a float of an int that meets one.
    fn operand(&self, expr: Expr) -> &Operation {
        match self.operation(expr) {
            Operation::Unary(Unary { operator: UnaryOperator::ToFloat, operand }) => {
                self.operation(*operand)
            }
            other => other,
        }
    }

    fn operation(&self, expr: Expr) -> &Operation {
        &self.nodes[expr as usize].operation
    }
}

fn combine(both: bool, left: Predicate, right: Predicate) -> Predicate {
    let join = if both { Predicate::And } else { Predicate::Or };
    join(left.into(), right.into())
}

fn compare_op(operator: BinaryOperator, wanted: bool) -> Result<CompareOp, String> {
    let (op, opposite) = match operator {
        BinaryOperator::Equal => (CompareOp::Eq, CompareOp::NotEq),
        BinaryOperator::NotEqual => (CompareOp::NotEq, CompareOp::Eq),
        BinaryOperator::Less => (CompareOp::Lt, CompareOp::Ge),
        BinaryOperator::LessOrEqual => (CompareOp::Le, CompareOp::Gt),
        BinaryOperator::Greater => (CompareOp::Gt, CompareOp::Le),
        BinaryOperator::GreaterOrEqual => (CompareOp::Ge, CompareOp::Lt),
        _ => return Err(TOO_RICH.into()),
    };
    Ok(if wanted { op } else { opposite })
}

fn mirrored(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Lt => CompareOp::Gt,
        CompareOp::Le => CompareOp::Ge,
        CompareOp::Gt => CompareOp::Lt,
        CompareOp::Ge => CompareOp::Le,
        symmetric => symmetric,
    }
}
