//! Writes a `WHERE` in a-tree's language.

use std::collections::BTreeSet;

use cepbench_sdk::queries::{
    Attribute, Binary, BinaryOperator, Expr, InList, Node, Operation, Unary, UnaryOperator, Value,
    ValueType,
};

use crate::decimal;

const TOO_RICH: &str = "a-tree only compares a field with a literal of its type";

pub fn attribute_name(field: u32) -> String {
    format!("f{field}")
}

pub struct Condition<'a> {
    pub nodes: &'a [Node],
    /// Gains each field that the condition reads.
    pub tested: &'a mut BTreeSet<u32>,
}

impl Condition<'_> {
    /// # Errors
    /// With the reason, if the language cannot state it.
    pub fn text(&mut self, expr: Expr) -> Result<String, String> {
        match &self.nodes[expr as usize].operation {
            Operation::Unary(Unary { operator: UnaryOperator::Not, operand }) => {
                Ok(format!("(not {})", self.text(*operand)?))
            }
            Operation::Unary(Unary { operator: UnaryOperator::IsNull, operand }) => {
                Ok(format!("({} is null)", self.field(*operand)?))
            }
            Operation::Binary(Binary { operator: BinaryOperator::And, left, right }) => {
                Ok(format!("({} and {})", self.text(*left)?, self.text(*right)?))
            }
            Operation::Binary(Binary { operator: BinaryOperator::Or, left, right }) => {
                Ok(format!("({} or {})", self.text(*left)?, self.text(*right)?))
            }
            Operation::Binary(binary) => self.comparison(binary),
            Operation::InList(list) => self.membership(list),
            _ => self.field(expr),
        }
    }

    fn comparison(&mut self, &Binary { operator, left, right }: &Binary) -> Result<String, String> {
        let symbol = match (operator, self.nodes[left as usize].value_type) {
            (BinaryOperator::Equal, _) => "=",
            (BinaryOperator::NotEqual, _) => "<>",
            (_, ValueType::Text | ValueType::Boolean) => {
                return Err("a-tree tests strings and bools only for equality".into());
            }
            (BinaryOperator::Less, _) => "<",
            (BinaryOperator::LessOrEqual, _) => "<=",
            (BinaryOperator::Greater, _) => ">",
            (BinaryOperator::GreaterOrEqual, _) => ">=",
            _ => return Err(TOO_RICH.into()),
        };
        match [left, right].map(|side| &self.nodes[side as usize].operation) {
            [_, Operation::Literal(Value::Boolean(flag))] => {
                let not = if *flag == (operator == BinaryOperator::Equal) { "" } else { "not " };
                Ok(format!("({not}{})", self.text(left)?))
            }
            [Operation::Literal(_), _] => {
                Ok(format!("({} {symbol} {})", self.literal(left)?, self.field(right)?))
            }
            _ => Ok(format!("({} {symbol} {})", self.field(left)?, self.literal(right)?)),
        }
    }

    fn membership(&mut self, InList { needle, items }: &InList) -> Result<String, String> {
        if !matches!(self.nodes[*needle as usize].value_type, ValueType::Int | ValueType::Text) {
            return Err("a-tree has sets only of ints and strings".into());
        }
        let items: Result<Vec<_>, _> = items.iter().map(|&item| self.literal(item)).collect();
        Ok(format!("({} in [{}])", self.field(*needle)?, items?.join(", ")))
    }

    fn field(&mut self, expr: Expr) -> Result<String, String> {
        let Operation::Current(Attribute::Field(field)) = self.nodes[expr as usize].operation
        else {
            return Err(TOO_RICH.into());
        };
        self.tested.insert(field);
        Ok(attribute_name(field))
    }

    fn literal(&self, expr: Expr) -> Result<String, String> {
        match &self.nodes[expr as usize].operation {
            Operation::Literal(Value::Int(number)) => Ok(number.to_string()),
            Operation::Literal(Value::Float(number)) => decimal::of_literal(*number),
            Operation::Literal(Value::Text(text)) => {
                // Its lexer undoes no escapes, and trims quotes of both kinds.
                if text.contains(['"', '\\']) || text.trim_matches('\'') != text {
                    return Err("a-tree cannot write this string's quotes or backslashes".into());
                }
                Ok(format!("\"{text}\""))
            }
            _ => Err(TOO_RICH.into()),
        }
    }
}
