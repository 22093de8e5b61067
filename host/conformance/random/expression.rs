//! Random well-typed expressions.

use super::events::{EXTREME_INTS, STRINGS};
use super::generator::{Generator, Leaf, Readable};
use crate::model::Type::{self, Bool, Float, Int};
use crate::query::{quote_name, quote_string};

pub const TYPES: [Type; 6] = [Int, Int, Float, Type::String, Type::String, Bool];

/// A stream's fields, each after a prefix such as `a.`.
pub fn fields(stream: &Readable, prefix: &str) -> Vec<Leaf> {
    stream.fields.iter().map(|(name, ty)| (format!("{prefix}{}", quote_name(name)), *ty)).collect()
}

impl Generator {
    /// A stream's fields and, now and then, its time. The prefix is empty or the alias and a dot.
    pub fn leaves(&mut self, stream: &Readable, alias: &str, prefix: &str) -> Vec<Leaf> {
        let mut leaves = fields(stream, prefix);
        if self.adds(0.3) {
            leaves.push((
                self.dice.pick(&[format!("{prefix}time"), format!("event_time({alias})")]),
                Int,
            ));
        }
        leaves
    }

    pub fn condition(&mut self, leaves: &[Leaf]) -> String {
        if self.adds(0.5) {
            return self.expression(leaves, Bool, 2);
        }
        let tests = (0..self.dice.pick(&[1, 1, 1, 2])).map(|_| self.plain_test(leaves));
        tests.collect::<Vec<_>>().join(" AND ")
    }

    /// A leaf against a literal.
    pub fn plain_test(&mut self, leaves: &[Leaf]) -> String {
        let (leaf, ty) = self.dice.pick(leaves);
        let operator = match ty {
            Int | Float => self.dice.pick(&["=", "<>", "<", "<=", ">", ">", ">=", ">="]),
            Type::String | Bool => self.dice.pick(&["=", "=", "!="]),
        };
        format!("{leaf} {operator} {}", self.literal(ty))
    }

    fn literal(&mut self, ty: Type) -> String {
        match ty {
            Int if self.adds(0.03) => self.dice.pick(&EXTREME_INTS).to_string(),
            Int if self.adds(0.05) => self.duration(9),
            Int => self.dice.between(-1, 4).to_string(),
            Float if self.adds(0.1) => {
                self.dice.pick(&["1e308", "0.1", "2.5e-1", "-0.0", "1e3"]).to_string()
            }
            Float => format!("{:?}", self.dice.between(-2, 8) as f64 / 4.0),
            Type::String if self.adds(0.1) => quote_string(self.dice.pick(&["", "it's", "É", "p"])),
            Type::String => quote_string(self.dice.pick(&STRINGS)),
            Bool => self.dice.pick(&["TRUE", "true", "FALSE"]).to_string(),
        }
    }

    pub fn leaf(&mut self, leaves: &[Leaf], ty: Type) -> String {
        let fitting: Vec<&Leaf> = leaves.iter().filter(|(_, each)| *each == ty).collect();
        if fitting.is_empty() { self.literal(ty) } else { self.dice.pick(&fitting).0.clone() }
    }

    /// An operand that meets one of the type: it may be `NULL`, or an int beside a float.
    pub fn partner(&mut self, leaves: &[Leaf], ty: Type, depth: u32) -> String {
        match self.dice.between(0, 19) {
            0 => "NULL".to_string(),
            1..=4 if ty == Float => self.expression(leaves, Int, depth),
            5..=12 => self.literal(ty),
            _ => self.expression(leaves, ty, depth),
        }
    }

    /// It has exactly this type, and can be any operator's operand.
    pub fn expression(&mut self, leaves: &[Leaf], ty: Type, depth: u32) -> String {
        if depth == 0 || self.dice.chance(if ty == Bool { 0.05 } else { 0.4 }) {
            return self.leaf(leaves, ty);
        }
        let depth = depth - 1;
        if self.adds(0.25) {
            return self.call(leaves, ty, depth);
        }
        let form = self.dice.between(0, 9);
        if ty == Bool && form > 1 {
            return format!("({})", self.test(leaves, depth));
        }
        let (a, b) = (self.expression(leaves, ty, depth), self.partner(leaves, ty, depth));
        match (form, ty) {
            (0, _) => format!("coalesce({a}, {b})"),
            (1, _) => {
                let rest = match self.dice.between(0, 2) {
                    0 => String::new(),
                    1 => format!(" ELSE {b}"),
                    _ => format!(
                        " WHEN {} THEN {b} ELSE {}",
                        self.plain_test(leaves),
                        self.literal(ty)
                    ),
                };
                format!("CASE WHEN {} THEN {a}{rest} END", self.test(leaves, depth))
            }
            (2..=5, Type::String) => format!("({a} || {b})"),
            (_, Type::String) => format!("{}({a})", self.dice.pick(&["lower", "upper", "UPPER"])),
            (2, _) => format!("abs({a})"),
            (3, _) => format!("(- {a})"),
            (4, Int) => format!("length({})", self.expression(leaves, Type::String, depth)),
            _ => format!("({a} {} {b})", self.dice.pick(&["+", "-", "*", "/", "%"])),
        }
    }

    fn test(&mut self, leaves: &[Leaf], depth: u32) -> String {
        let not = self.dice.pick(&["", "", "NOT "]);
        let form = self.dice.between(0, 11);
        let ty = match form {
            0 => Type::String,
            1..=4 => Bool,
            _ => self.dice.pick(&TYPES),
        };
        let a = if ty == Bool && depth == 0 {
            format!("({})", self.plain_test(leaves))
        } else {
            self.expression(leaves, ty, depth)
        };
        let [b, c, d] = [(); 3].map(|()| self.partner(leaves, ty, depth));
        match form {
            0 if self.dice.chance(0.2) => {
                format!("{a} {not}LIKE {}", self.expression(leaves, ty, depth))
            }
            0 => format!(
                "{a} {not}LIKE '{}'",
                self.dice.pick(&["p%", "%q", "_", "_é", "%", "p", "%n%_6%", "__%"])
            ),
            1 => format!("NOT {a}"),
            2..=4 => {
                let operator = self.dice.pick(&["AND", "OR", "OR"]);
                format!("{a} {operator} {not}{}", self.expression(leaves, Bool, depth.max(1)))
            }
            5 => format!("{a} IS {}NULL", self.dice.pick(&["", "NOT ", "NOT "])),
            6 | 7 => format!("{a} {not}IN ({b}, {c}, {d})"),
            8 => format!("{a} {not}BETWEEN {b} AND {c}"),
            _ => {
                format!("{a} {} {b}", self.dice.pick(&["=", "!=", "<>", "<", "<=", ">", ">="]))
            }
        }
    }
}
