//! Expressions, by precedence climbing.

use super::cursor::Parser;
use crate::model::{Type, Value};
use crate::query::error::{Fault, Place};
use crate::query::lexer::Kind;
use crate::query::limits;
use crate::query::plan::{BinaryOperator as Binary, UnaryOperator as Unary};
use crate::query::syntax::{Call, Expr, Form, Name, Star};

/// How tightly operators bind, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Whole,
    Or,
    And,
    Not,
    Comparison,
    Concat,
    Sum,
    Product,
}

const OPERATORS: [(&str, Binary, Level); 15] = [
    ("OR", Binary::Or, Level::Or),
    ("AND", Binary::And, Level::And),
    ("=", Binary::Equal, Level::Comparison),
    ("!=", Binary::NotEqual, Level::Comparison),
    ("<>", Binary::NotEqual, Level::Comparison),
    ("<", Binary::Less, Level::Comparison),
    ("<=", Binary::LessOrEqual, Level::Comparison),
    (">", Binary::Greater, Level::Comparison),
    (">=", Binary::GreaterOrEqual, Level::Comparison),
    ("||", Binary::Concat, Level::Concat),
    ("+", Binary::Add, Level::Sum),
    ("-", Binary::Subtract, Level::Sum),
    ("*", Binary::Multiply, Level::Product),
    ("/", Binary::Divide, Level::Product),
    ("%", Binary::Remainder, Level::Product),
];

const CAST_TYPES: [(&str, Type); 9] = [
    ("INT", Type::Int),
    ("FLOAT", Type::Float),
    ("STRING", Type::String),
    ("BOOL", Type::Bool),
    ("BIGINT", Type::Int),
    ("INTEGER", Type::Int),
    ("DOUBLE", Type::Float),
    ("VARCHAR", Type::String),
    ("BOOLEAN", Type::Bool),
];

fn too_deep<T>(place: Place) -> Result<T, Fault> {
    place.fault(format!(
        "the expression is nested more than {} deep; compute a part in a query of its own",
        limits::EXPRESSION_DEPTH
    ))
}

fn node(form: Form, place: Place) -> Result<Expr, Fault> {
    let deepest = |exprs: &[Expr]| exprs.iter().map(|expr| expr.depth).max().unwrap_or(0);
    let depth = 1 + match &form {
        Form::Literal(_) | Form::Field { .. } => 0,
        Form::Call(call) => deepest(&call.arguments).max(deepest(call.filter.as_slice())),
        Form::Unary(_, operand) | Form::Cast(operand, _) => operand.depth,
        Form::Binary(_, left, right) => left.depth.max(right.depth),
        Form::In { needle, items } => needle.depth.max(deepest(items)),
        Form::Between { needle, low, high } => needle.depth.max(low.depth).max(high.depth),
        Form::Case { arms, otherwise } => arms
            .iter()
            .map(|(condition, outcome)| condition.depth.max(outcome.depth))
            .fold(otherwise.as_ref().map_or(0, |expr| expr.depth), usize::max),
    };
    if depth > limits::EXPRESSION_DEPTH { too_deep(place) } else { Ok(Expr { form, place, depth }) }
}

fn binary(operator: Binary, left: Expr, right: Expr) -> Result<Expr, Fault> {
    let place = left.place.to(right.place);
    node(Form::Binary(operator, Box::new(left), Box::new(right)), place)
}

/// Joins operands in order, in a tree as shallow as can be. The operator must be associative.
fn balanced(operator: Binary, mut operands: Vec<Expr>) -> Result<Expr, Fault> {
    if operands.len() == 1 {
        return Ok(operands.remove(0));
    }
    let right = operands.split_off(operands.len().div_ceil(2));
    binary(operator, balanced(operator, operands)?, balanced(operator, right)?)
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr, Fault> {
        self.tighter_than(Level::Whole)
    }

    /// A keyword and its expression, if the keyword is next.
    pub fn clause(&mut self, keyword: &'static str) -> Result<Option<Expr>, Fault> {
        if self.take(keyword) { self.expression().map(Some) } else { Ok(None) }
    }

    fn tighter_than(&mut self, floor: Level) -> Result<Expr, Fault> {
        self.nesting += 1;
        if self.nesting > limits::EXPRESSION_DEPTH {
            return too_deep(self.peek().place);
        }
        let mut left = self.operand()?;
        loop {
            let token = self.peek();
            let is_test = ["IS", "NOT", "IN", "BETWEEN", "LIKE"].iter().any(|word| token.is(word));
            left = match OPERATORS.iter().find(|(text, ..)| token.is(text)) {
                Some(&(text, operator, level)) if level > floor => {
                    self.operation(left, text, operator, level)?
                }
                None if is_test && Level::Comparison > floor => self.test(left)?,
                _ => break,
            };
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operation(
        &mut self,
        left: Expr,
        text: &str,
        operator: Binary,
        level: Level,
    ) -> Result<Expr, Fault> {
        if !matches!(operator, Binary::And | Binary::Or | Binary::Concat) {
            self.advance();
            return binary(operator, left, self.tighter_than(level)?);
        }
        let mut operands = vec![left];
        while self.take_quietly(text) {
            operands.push(self.tighter_than(level)?);
        }
        balanced(operator, operands)
    }

    /// `IS NULL`, `IN`, `BETWEEN` or `LIKE`, each with its `NOT`.
    fn test(&mut self, needle: Expr) -> Result<Expr, Fault> {
        let start = needle.place;
        let needle = Box::new(needle);
        let is_null_test = self.take_quietly("IS");
        let negated = self.take("NOT");
        let form = if is_null_test {
            self.expect("NULL")?;
            Form::Unary(Unary::IsNull, needle)
        } else if self.take("IN") {
            self.expect("(")?;
            let items = self.list(Self::expression)?;
            self.expect(")")?;
            Form::In { needle, items }
        } else if self.take("BETWEEN") {
            let low = Box::new(self.tighter_than(Level::Comparison)?);
            self.expect("AND")?;
            Form::Between { needle, low, high: Box::new(self.tighter_than(Level::Comparison)?) }
        } else {
            self.expect("LIKE")?;
            Form::Binary(Binary::Like, needle, Box::new(self.tighter_than(Level::Comparison)?))
        };
        let place = self.since(start);
        let test = node(form, place)?;
        if negated { node(Form::Unary(Unary::Not, Box::new(test)), place) } else { Ok(test) }
    }

    fn operand(&mut self) -> Result<Expr, Fault> {
        let start = self.peek().place;
        if self.take_quietly("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(Expr { place: self.since(start), ..inner });
        }
        let form = if let Some(value) = self.literal()? {
            Form::Literal(value)
        } else if self.take_quietly("NOT") {
            Form::Unary(Unary::Not, Box::new(self.tighter_than(Level::Not)?))
        } else if self.take_quietly("-") {
            Form::Unary(Unary::Negate, Box::new(self.tighter_than(Level::Product)?))
        } else if self.peek().is("CASE")
            && (self.ahead(1).is("WHEN") || !self.ahead(1).can_follow_operand())
        {
            self.case()?
        } else {
            self.field_or_call()?
        };
        node(form, self.since(start))
    }

    fn literal(&mut self) -> Result<Option<Value>, Fault> {
        let token = self.peek();
        // The sign belongs to the number, or the least int could not be written.
        let signed = (token.is("-") || token.is("+"))
            && matches!(self.ahead(1).kind, Kind::Number | Kind::Duration);
        let sign = if signed { self.advance().text } else { "" };
        if self.at_duration() {
            let ns = self.duration_ns()?;
            return Ok(Some(Value::Int(if sign == "-" { -ns } else { ns })));
        }
        let token = self.peek();
        let value = match token.kind {
            Kind::Number => number(&format!("{sign}{}", token.text), token.place)?,
            Kind::String => Value::String(token.unquoted().into()),
            _ if token.is("TRUE") => Value::Bool(true),
            _ if token.is("FALSE") => Value::Bool(false),
            _ if token.is("NULL") => Value::Null,
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(value))
    }

    fn case(&mut self) -> Result<Form, Fault> {
        self.advance();
        let mut arms = Vec::new();
        while let Some(condition) = self.clause("WHEN")? {
            self.expect("THEN")?;
            arms.push((condition, self.expression()?));
        }
        if arms.is_empty() {
            return self.wanted("WHEN, as in `CASE WHEN x = 1 THEN ..`");
        }
        let otherwise = self.clause("ELSE")?.map(Box::new);
        self.expect("END")?;
        Ok(Form::Case { arms, otherwise })
    }

    fn field_or_call(&mut self) -> Result<Form, Fault> {
        let name = self.name("an expression")?;
        if self.take_quietly(".") {
            if !matches!(self.peek().kind, Kind::Word | Kind::QuotedName) {
                return self.wanted("a field");
            }
            return Ok(Form::Field { alias: Some(name), name: self.any_name()? });
        }
        if !self.take_quietly("(") {
            return Ok(Form::Field { alias: None, name });
        }
        if name.text.eq_ignore_ascii_case("CAST") { self.cast() } else { self.call(name) }
    }

    /// What follows `CAST(`.
    fn cast(&mut self) -> Result<Form, Fault> {
        let operand = self.expression()?;
        self.expect("AS")?;
        let Some(ty) = self.choice(&CAST_TYPES) else { return self.unexpected() };
        self.expect(")")?;
        Ok(Form::Cast(Box::new(operand), ty))
    }

    /// What follows a function's name and its opening bracket.
    fn call(&mut self, function: Name) -> Result<Form, Fault> {
        let is_count = function.text.eq_ignore_ascii_case("count");
        let star = if is_count { self.star()? } else { None };
        let mut call =
            Box::new(Call { function, distinct: false, arguments: Vec::new(), star, filter: None });
        if call.star.is_none() && !self.peek().is(")") {
            // Before a bracket or a comma, the word is a field's name.
            let is_field = self.ahead(1).is(")") || self.ahead(1).is(",");
            call.distinct = !is_field && self.take_quietly("DISTINCT");
            call.arguments = self.list(Self::expression)?;
        }
        self.expect(")")?;
        call.filter = self.aggregate_filter()?;
        Ok(Form::Call(call))
    }

    fn aggregate_filter(&mut self) -> Result<Option<Expr>, Fault> {
        if !self.take_quietly("FILTER (") {
            return Ok(None);
        }
        self.expect("WHERE")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(Some(condition))
    }

    fn star(&mut self) -> Result<Option<Star>, Fault> {
        let mut variable = None;
        if self.peek().is_name() && self.ahead(1).is(".") && self.ahead(2).is("*") {
            variable = Some(self.any_name()?);
            self.advance();
        }
        Ok(if self.take_quietly("*") { Some(Star { variable }) } else { None })
    }
}

fn number(text: &str, place: Place) -> Result<Value, Fault> {
    if !text.contains(['.', 'e', 'E']) {
        let too_large = "this does not fit a 64-bit int; add `.0` to make it a float";
        return text.parse().map(Value::Int).or_else(|_| place.fault(too_large));
    }
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(Value::Float(number)),
        _ => place.fault("this does not fit a float, which is at most 1.79e308"),
    }
}
