//! Expressions on several events, compiled to work on words: an int, a float's bits, or 0 or 1.

use cepbench_sdk::queries::{
    Attribute, BinaryOperator, Expr, Node, Operation, UnaryOperator, ValueType,
};
use cepbench_sdk::{Scope, Value, Values, evaluate};
use reference::expression::operands;

use super::{Cells, Outcomes};
use crate::column::{ordinal, words};

/// Some expressions, none of which is a text.
pub struct Formulas<C> {
    roots: Vec<Term<C>>,
    /// For [`Term::Other`]: the query's nodes, rewritten to read `cells` as the fields of one event.
    nodes: Vec<Node>,
    cells: Vec<C>,
}

enum Term<C> {
    Cell(C),
    Constant(Option<u64>),
    /// What reads no single event, such as an aggregate.
    Leaf(Operation),
    Unary(UnaryOperator, ValueType, Box<Term<C>>),
    /// With the type of its operands.
    Binary(BinaryOperator, ValueType, Box<[Term<C>; 2]>),
    Comparison(Outcomes, ValueType, Box<[Term<C>; 2]>),
    Coalesce(Vec<Term<C>>),
    /// It is left to the SDK's evaluator.
    Other(Expr),
}

#[inline(always)]
fn word(value: &Value<'_>) -> Option<u64> {
    match *value {
        Value::Int(number) => Some(number as u64),
        Value::Float(number) => Some(number.to_bits()),
        Value::Boolean(flag) => Some(flag.into()),
        Value::Null | Value::Text(_) => None,
    }
}

struct Compiler<'a, C, E, K> {
    nodes: &'a [Node],
    events: &'a [Option<E>],
    keep: K,
    formulas: Formulas<C>,
}

impl<C, E: Copy, K: FnMut(E, Expr) -> C> Compiler<'_, C, E, K> {
    fn term(&mut self, expr: Expr) -> Term<C> {
        if let Some(event) = self.events[expr as usize] {
            return Term::Cell((self.keep)(event, expr));
        }
        let nodes = self.nodes;
        let type_of = |expr: Expr| nodes[expr as usize].value_type;
        match &nodes[expr as usize].operation {
            Operation::Literal(literal) => Term::Constant(word(&literal.into())),
            Operation::Unary(it) if type_of(it.operand) != ValueType::Text => {
                Term::Unary(it.operator, type_of(it.operand), Box::new(self.term(it.operand)))
            }
            Operation::Binary(it) if type_of(it.left) != ValueType::Text => {
                let sides = Box::new([self.term(it.left), self.term(it.right)]);
                match Outcomes::of(it.operator) {
                    Some(outcomes) => Term::Comparison(outcomes, type_of(it.left), sides),
                    None => Term::Binary(it.operator, type_of(it.left), sides),
                }
            }
            Operation::Coalesce(items) => {
                Term::Coalesce(items.iter().map(|&item| self.term(item)).collect())
            }
            leaf if operands(leaf).is_empty() => Term::Leaf(leaf.clone()),
            _ => {
                self.rewrite(expr);
                Term::Other(expr)
            }
        }
    }

    #[inline(never)]
    fn rewrite(&mut self, expr: Expr) {
        let Formulas { nodes, cells, .. } = &mut self.formulas;
        if nodes.is_empty() {
            *nodes = self.nodes.to_vec();
        }
        let mut unvisited = vec![expr];
        while let Some(expr) = unvisited.pop() {
            let operation = &mut nodes[expr as usize].operation;
            if let Some(event) = self.events[expr as usize] {
                *operation = Operation::Current(Attribute::Field(cells.len() as u32));
                cells.push((self.keep)(event, expr));
            } else {
                unvisited.extend(operands(operation));
            }
        }
    }
}

impl<C: Copy> Formulas<C> {
    /// `events` and `keep` are as for [`RowTest::new`](super::RowTest::new).
    pub fn new<E: Copy>(
        nodes: &[Node],
        exprs: &[Expr],
        events: &[Option<E>],
        keep: impl FnMut(E, Expr) -> C,
    ) -> Formulas<C> {
        let formulas = Formulas { roots: Vec::new(), nodes: Vec::new(), cells: Vec::new() };
        let mut compiler = Compiler { nodes, events, keep, formulas };
        let roots = exprs.iter().map(|&expr| compiler.term(expr)).collect();
        Formulas { roots, ..compiler.formulas }
    }

    #[inline(always)]
    pub fn all_hold(&self, cells: &impl Cells<C>) -> bool {
        self.roots.iter().all(|root| self.value(root, cells) == Some(1))
    }

    /// The first expression, if it is just a cell.
    pub fn first_cell(&self) -> Option<C> {
        match self.roots[0] {
            Term::Cell(cell) => Some(cell),
            _ => None,
        }
    }

    /// The value of the first expression.
    #[inline(never)]
    pub fn first(&self, cells: &impl Cells<C>) -> Option<u64> {
        self.value(&self.roots[0], cells)
    }

    #[inline(always)]
    fn value(&self, term: &Term<C>, cells: &impl Cells<C>) -> Option<u64> {
        match term {
            Term::Cell(cell) => {
                let (column, row) = cells.find(*cell).filter(|(it, row)| !it.is_null(*row))?;
                Some(match column.values {
                    Values::Boolean(flags) => flags[row].into(),
                    _ => words(column)[row],
                })
            }
            Term::Constant(constant) => *constant,
            _ => self.compute(term, cells),
        }
    }

    #[inline(never)]
    fn compute(&self, term: &Term<C>, cells: &impl Cells<C>) -> Option<u64> {
        match term {
            Term::Cell(_) | Term::Constant(_) => unreachable!("`value` reads these"),
            Term::Leaf(leaf) => word(&cells.other(leaf)),
            Term::Unary(operator, value_type, operand) => {
                unary(*operator, *value_type, self.value(operand, cells))
            }
            Term::Binary(operator, value_type, sides) => {
                let left = self.value(&sides[0], cells);
                let right = self.value(&sides[1], cells);
                match value_type {
                    ValueType::Int => on_ints(*operator, left? as i64, right? as i64),
                    ValueType::Float => {
                        on_floats(*operator, f64::from_bits(left?), f64::from_bits(right?))
                    }
                    _ => {
                        // One true operand settles an `OR`, and one false operand an `AND`.
                        let settled = Some(u64::from(*operator == BinaryOperator::Or));
                        if left == settled || right == settled { settled } else { left.and(right) }
                    }
                }
            }
            Term::Comparison(outcomes, value_type, sides) => {
                let sortable = |bits: u64| match value_type {
                    ValueType::Float => ordinal(f64::from_bits(bits)),
                    _ => bits as i64,
                };
                let left = sortable(self.value(&sides[0], cells)?);
                let right = sortable(self.value(&sides[1], cells)?);
                Some(outcomes.has(left.cmp(&right)).into())
            }
            Term::Coalesce(items) => items.iter().find_map(|item| self.value(item, cells)),
            Term::Other(expr) => self.evaluate(*expr, cells),
        }
    }

    #[inline(never)]
    fn evaluate(&self, expr: Expr, cells: &impl Cells<C>) -> Option<u64> {
        word(&evaluate(&self.nodes, expr, &Rewritten { list: &self.cells, cells }))
    }
}

#[inline(always)]
fn unary(operator: UnaryOperator, value_type: ValueType, operand: Option<u64>) -> Option<u64> {
    const SIGN: u64 = 1 << 63;
    Some(match (operator, value_type) {
        (UnaryOperator::IsNull, _) => operand.is_none().into(),
        (UnaryOperator::Not, _) => operand? ^ 1,
        (UnaryOperator::ToFloat, _) => (operand? as i64 as f64).to_bits(),
        (UnaryOperator::Negate, ValueType::Int) => operand?.wrapping_neg(),
        (UnaryOperator::Negate, _) => operand? ^ SIGN,
        (UnaryOperator::Abs, ValueType::Int) => (operand? as i64).unsigned_abs(),
        (UnaryOperator::Abs, _) => operand? & !SIGN,
        _ => unreachable!("the other operators take a text"),
    })
}

#[inline(always)]
fn on_ints(operator: BinaryOperator, a: i64, b: i64) -> Option<u64> {
    let number = match operator {
        BinaryOperator::Add => a.wrapping_add(b),
        BinaryOperator::Subtract => a.wrapping_sub(b),
        BinaryOperator::Multiply => a.wrapping_mul(b),
        _ if b == 0 => return None,
        BinaryOperator::Divide => a.wrapping_div(b),
        _ => a.wrapping_rem(b),
    };
    Some(number as u64)
}

#[inline(always)]
fn on_floats(operator: BinaryOperator, a: f64, b: f64) -> Option<u64> {
    let number = match operator {
        BinaryOperator::Add => a + b,
        BinaryOperator::Subtract => a - b,
        BinaryOperator::Multiply => a * b,
        BinaryOperator::Divide => a / b,
        _ => a % b,
    };
    number.is_finite().then_some(number.to_bits())
}

/// The scope of the rewritten nodes.
struct Rewritten<'a, C, S> {
    list: &'a [C],
    cells: &'a S,
}

impl<C: Copy, S: Cells<C>> Scope for Rewritten<'_, C, S> {
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Current(Attribute::Field(place)) => {
                let found = self.cells.find(self.list[*place as usize]);
                found.map_or(Value::Null, |(column, row)| column.get(row))
            }
            _ => self.cells.other(leaf),
        }
    }
}
