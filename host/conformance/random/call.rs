//! Random calls of functions and aggregates.

use super::expression::TYPES;
use super::generator::{Generator, Leaf};
use crate::model::Type::{self, Bool, Float, Int};
use crate::query::quote_string;

const NUMBER_TEXTS: [&str; 9] =
    ["12", " -3 ", "+7", "2.5", "1e2", "9223372036854775808", "TRUE", " false", "inf"];
const ADDRESSES: [&str; 7] =
    ["10.0.0.1", "10.128.3.4", "192.168.1.255", "2001:db8::1", "::ffff:10.0.0.1", "::1", "10.0.0"];
const RANGES: [&str; 5] = ["10.0.0.0/8", "10.0.0.0/9", "192.168.1.255/32", "2001:db8::/32", "::/0"];
const ARRAYS: [&str; 6] =
    ["[1, 2, 3]", r#"["p", "Ré"]"#, "[0.5, 2.0, true, null]", r#"[[1], "1"]"#, "[]", r#"{"p": 1}"#];
/// Each has a group.
const REGEXES: [&str; 6] = ["^(p)", "(q|é)$", "(?i)p(.)?", r"(\d+) ", "(.)(.)", r"\b(\w*)\b"];

impl Generator {
    /// A call with exactly this type, which every right engine answers with the same bits.
    pub fn call(&mut self, leaves: &[Leaf], ty: Type, depth: u32) -> String {
        if self.dice.chance(0.15) {
            let function = self.dice.pick(&["least", "greatest"]);
            let (a, b) = (self.expression(leaves, ty, depth), self.partner(leaves, ty, depth));
            return format!("{function}({a}, {b})");
        }
        if self.dice.chance(0.25) {
            return self.cast(leaves, ty, depth);
        }
        match ty {
            Int => self.int_call(leaves, depth),
            Float => {
                let x = self.expression(leaves, Float, depth);
                match self.dice.pick(&["floor", "ceil", "round", "digits", "sqrt"]) {
                    "digits" => format!("round({x}, {})", self.small_int(leaves)),
                    function => format!("{function}({x})"),
                }
            }
            Type::String => self.string_call(leaves, depth),
            Bool => self.bool_call(leaves, depth),
        }
    }

    /// A float that right engines may round differently.
    pub fn rounded_call(&mut self, leaves: &[Leaf]) -> String {
        let ty = self.dice.pick(&[Float, Float, Int]);
        let x = self.leaf(leaves, ty);
        match self.dice.pick(&["exp", "ln", "sin", "cos", "asin", "radians", "pow", "atan2"]) {
            function @ ("pow" | "atan2") => {
                format!("{function}({x}, {})", self.leaf(leaves, Float))
            }
            function => format!("{function}({x})"),
        }
    }

    fn cast(&mut self, leaves: &[Leaf], ty: Type, depth: u32) -> String {
        let (from, names): (&[Type], &[&str]) = match ty {
            Int => (&[Float, Type::String, Bool], &["int", "BIGINT", "INTEGER"]),
            Float => (&[Int, Type::String, Bool], &["float", "DOUBLE"]),
            Type::String => (&[Int, Bool], &["string", "VARCHAR"]),
            Bool => (&[Int, Float, Type::String], &["bool", "BOOLEAN"]),
        };
        let operand = match self.dice.pick(from) {
            Type::String => self.text_among(leaves, &NUMBER_TEXTS),
            from => self.expression(leaves, from, depth),
        };
        format!("CAST({operand} AS {})", self.dice.pick(names))
    }

    fn int_call(&mut self, leaves: &[Leaf], depth: u32) -> String {
        let n = self.expression(leaves, Int, depth);
        match self.dice.between(0, 7) {
            0 => {
                let [s, part] =
                    [depth, 0].map(|depth| self.expression(leaves, Type::String, depth));
                format!("strpos({s}, {part})")
            }
            1 => format!("round({n} * 35, {})", self.small_int(leaves)),
            2 => format!("{}({n})", self.dice.pick(&["floor", "ceil", "round"])),
            _ => {
                let part =
                    self.dice.pick(&["year", "month", "day", "hour", "minute", "day_of_week"]);
                format!("{part}({n} * {})", self.dice.pick(&["97m", "97h", "1461d"]))
            }
        }
    }

    fn string_call(&mut self, leaves: &[Leaf], depth: u32) -> String {
        let (s, place) = (self.expression(leaves, Type::String, depth), self.small_int(leaves));
        match self.dice.between(0, 3) {
            0 => format!("substr({s}, {place})"),
            1 => format!("substr({s}, {place}, {})", self.small_int(leaves)),
            2 => format!("split_part({s}, '{}', {place})", self.dice.pick(&[" ", "p", "n 1", ""])),
            _ => {
                let regex = quote_string(self.dice.pick(&REGEXES));
                format!("regexp_extract({s}, {regex}, {})", self.dice.between(0, 1))
            }
        }
    }

    fn bool_call(&mut self, leaves: &[Leaf], depth: u32) -> String {
        match self.dice.between(0, 2) {
            0 => {
                let s = self.expression(leaves, Type::String, depth);
                format!("regexp_like({s}, {})", quote_string(self.dice.pick(&REGEXES)))
            }
            1 => {
                let count = self.dice.between(1, 2);
                let ranges =
                    Vec::from_iter((0..count).map(|_| quote_string(self.dice.pick(&RANGES))));
                format!(
                    "cidr_match({}, {})",
                    self.text_among(leaves, &ADDRESSES),
                    ranges.join(", ")
                )
            }
            _ => {
                let (array, ty) = (self.text_among(leaves, &ARRAYS), self.dice.pick(&TYPES));
                format!("array_contains({array}, {})", self.leaf(leaves, ty))
            }
        }
    }

    /// A place, a length or a number of digits.
    fn small_int(&mut self, leaves: &[Leaf]) -> String {
        if self.dice.chance(0.3) {
            return self.leaf(leaves, Int);
        }
        self.dice.between(-2, 3).to_string()
    }

    /// A string that is one of these, where the events hold none like them.
    fn text_among(&mut self, leaves: &[Leaf], texts: &[&str]) -> String {
        let [a, b] = [(); 2].map(|()| quote_string(self.dice.pick(texts)));
        match self.dice.between(0, 5) {
            0 => self.leaf(leaves, Type::String),
            1 => a,
            _ => format!("CASE WHEN {} THEN {a} ELSE {b} END", self.plain_test(leaves)),
        }
    }

    /// An aggregate over the leaves of one event, which every right engine answers with the same bits.
    pub fn aggregate(&mut self, leaves: &[Leaf]) -> Leaf {
        let function = if self.adds(0.25) {
            self.dice.pick(&["median", "percentile", "min_by", "max_by"])
        } else {
            self.dice.pick(&["count", "count", "sum", "sum", "avg", "min", "max", "first", "last"])
        };
        self.aggregate_by(function, leaves)
    }

    pub fn aggregate_by(&mut self, function: &str, leaves: &[Leaf]) -> Leaf {
        let takes_numbers = matches!(function, "sum" | "avg" | "median");
        let (leaf, ty) = if takes_numbers { self.number(leaves) } else { self.dice.pick(leaves) };
        let argument = match ty {
            _ if !self.adds(0.3) => leaf,
            Float if takes_numbers => format!("{leaf} * 0.5"),
            _ => format!("coalesce({}, {leaf})", self.expression(leaves, ty, 1)),
        };
        let (call, ty) = match function {
            "count" if self.adds(0.5) => (format!("count(DISTINCT {argument})"), Int),
            "count" => (format!("count({argument})"), Int),
            "avg" | "median" => (format!("{function}({argument})"), Float),
            "percentile" => {
                let share = self.dice.pick(&["0", "0.1", "0.25", "0.5", "0.7", "0.99", "1"]);
                (format!("percentile({argument}, {share})"), ty)
            }
            "min_by" | "max_by" => {
                (format!("{function}({argument}, {})", self.dice.pick(leaves).0), ty)
            }
            _ => (format!("{function}({argument})"), ty),
        };
        (call + &self.aggregate_filter(leaves), ty)
    }

    /// An aggregate that right engines may round differently.
    pub fn rounded_aggregate(&mut self, leaves: &[Leaf]) -> String {
        let (x, _) = self.number(leaves);
        let functions =
            ["stddev", "stddev_samp", "stddev_pop", "var_samp", "var_pop", "ema", "ema"];
        let call = match self.dice.pick(&functions) {
            "ema" => format!("ema({x}, {})", self.dice.pick(&["0.1", "0.5", "1"])),
            function => format!("{function}({x})"),
        };
        call + &self.aggregate_filter(leaves)
    }

    fn aggregate_filter(&mut self, leaves: &[Leaf]) -> String {
        if !self.adds(0.15) {
            return String::new();
        }
        format!(" FILTER (WHERE {})", self.plain_test(leaves))
    }

    fn number(&mut self, leaves: &[Leaf]) -> Leaf {
        let numbers: Vec<&Leaf> =
            leaves.iter().filter(|(_, ty)| matches!(ty, Int | Float)).collect();
        self.dice.pick(&numbers).clone()
    }
}
