//! Reads a condition as a primitive profile: for each attribute, the values that it accepts.

use cepbench_sdk::queries::{
    Attribute, Binary, BinaryOperator, Expr, InList, Node, Operation, Unary, UnaryOperator,
    ValueType,
};
use cepbench_sdk::{Scope, Value, evaluate};

use crate::value_set::{Cut, ValueSet, successor};

const NOT_A_PREDICATE: &str =
    "a profile compares attributes with constants, and does not compute on them or use LIKE";
const TWO_ATTRIBUTES: &str = "a profile joins predicates on different attributes only by AND";
const CORRELATED: &str = "a step's condition cannot read the events of other steps";

/// An attribute that is not listed may have any value.
pub type Predicates = Vec<(Attribute, ValueSet)>;

/// Reads the conditions of one query.
pub struct Reader<'a> {
    nodes: &'a [Node],
    is_constant: Vec<bool>,
}

/// The values of one attribute that make an expression true, and false. The rest make it null.
struct Truth {
    /// None for a constant.
    attribute: Option<Attribute>,
    when_true: ValueSet,
    when_false: ValueSet,
}

/// The attribute in a comparison.
struct Subject {
    attribute: Attribute,
    value_type: ValueType,
}

struct NoEvent;

impl Scope for NoEvent {
    fn read(&self, _: &Operation) -> Value<'_> {
        unreachable!("a constant reads nothing")
    }
}

impl<'a> Reader<'a> {
    pub fn new(nodes: &'a [Node]) -> Reader<'a> {
        let mut is_constant: Vec<bool> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let known = |expr: &Expr| is_constant[*expr as usize];
            is_constant.push(match &node.operation {
                Operation::Literal(_) => true,
                Operation::Unary(unary) => known(&unary.operand),
                Operation::Binary(binary) => known(&binary.left) && known(&binary.right),
                Operation::InList(list) => known(&list.needle) && list.items.iter().all(known),
                Operation::Coalesce(items) => items.iter().all(known),
                Operation::CaseWhen(case) => {
                    known(&case.otherwise)
                        && case.arms.iter().all(|arm| known(&arm.condition) && known(&arm.outcome))
                }
                _ => false,
            });
        }
        Reader { nodes, is_constant }
    }

    /// # Errors
    /// With the reason, if the condition is not a primitive profile.
    pub fn profile(&self, condition: Option<Expr>) -> Result<Predicates, &'static str> {
        let mut predicates = Predicates::new();
        let mut conjuncts = Vec::from_iter(condition);
        while let Some(expr) = conjuncts.pop() {
            if let Operation::Binary(Binary { operator: BinaryOperator::And, left, right }) =
                self.operation(expr)
            {
                conjuncts.extend([*right, *left]);
                continue;
            }
            let Truth { attribute, when_true, .. } = self.truth(expr)?;
            // A constant accepts all values or none, so any attribute can carry it.
            let attribute = attribute.unwrap_or(Attribute::Time);
            match predicates.iter_mut().find(|(known, _)| *known == attribute) {
                Some((_, accepted)) => *accepted = accepted.and(&when_true),
                None => predicates.push((attribute, when_true)),
            }
        }
        predicates.retain(|(_, accepted)| *accepted != ValueSet::everything());
        Ok(predicates)
    }

    fn operation(&self, expr: Expr) -> &'a Operation {
        &self.nodes[expr as usize].operation
    }

    fn truth(&self, expr: Expr) -> Result<Truth, &'static str> {
        if let Ok(constant) = self.constant(expr) {
            let when = |flag| match constant == Value::Boolean(flag) {
                true => ValueSet::everything(),
                false => ValueSet::default(),
            };
            return Ok(Truth { attribute: None, when_true: when(true), when_false: when(false) });
        }
        match self.operation(expr) {
            Operation::Unary(Unary { operator: UnaryOperator::Not, operand }) => {
                Ok(self.truth(*operand)?.not())
            }
            Operation::Unary(Unary { operator: UnaryOperator::IsNull, operand }) => {
                let subject = self.subject(*operand)?;
                Ok(subject.truth(ValueSet::range(Some(Value::Null), subject.least())))
            }
            Operation::Binary(Binary { operator: BinaryOperator::And, left, right }) => {
                self.truth(*left)?.and(&self.truth(*right)?)
            }
            Operation::Binary(Binary { operator: BinaryOperator::Or, left, right }) => {
                Ok(self.truth(*left)?.not().and(&self.truth(*right)?.not())?.not())
            }
            Operation::Binary(comparison) => self.comparison(comparison),
            Operation::InList(list) => self.membership(list),
            _ => {
                let subject = self.subject(expr)?;
                Ok(subject.truth(ValueSet::range(Some(Value::Boolean(true)), None)))
            }
        }
    }

    fn comparison(&self, comparison: &Binary) -> Result<Truth, &'static str> {
        use BinaryOperator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let &Binary { operator, left, right } = comparison;
        let is_mirrored = self.is_constant[left as usize];
        let (subject, constant) = if is_mirrored { (right, left) } else { (left, right) };
        let (subject, constant) = (self.subject(subject)?, self.constant(constant)?);
        if constant.is_null() {
            let (when_true, when_false) = Default::default();
            return Ok(Truth { attribute: None, when_true, when_false });
        }
        let (equal, above) = subject.place_of(&constant);
        let (low, high) = match (operator, is_mirrored) {
            (Equal | NotEqual, _) => (equal, above),
            (Less, false) | (Greater, true) => (subject.least(), equal),
            (LessOrEqual, false) | (GreaterOrEqual, true) => (subject.least(), above),
            (Greater, false) | (Less, true) => (above, None),
            (GreaterOrEqual, false) | (LessOrEqual, true) => (equal, None),
            _ => return Err(NOT_A_PREDICATE),
        };
        let truth = subject.truth(ValueSet::range(low, high));
        Ok(if operator == NotEqual { truth.not() } else { truth })
    }

    fn membership(&self, list: &InList) -> Result<Truth, &'static str> {
        let subject = self.subject(list.needle)?;
        let items: Result<Vec<_>, _> = list.items.iter().map(|&item| self.constant(item)).collect();
        let (nulls, items): (Vec<_>, Vec<_>) = items?.into_iter().partition(Value::is_null);
        let ranges = items.iter().map(|item| subject.place_of(item)).collect();
        let mut truth = subject.truth(ValueSet::union_of(ranges));
        if !nulls.is_empty() {
            truth.when_false = ValueSet::default();
        }
        Ok(truth)
    }

    fn constant(&self, expr: Expr) -> Result<Value<'a>, &'static str> {
        match self.is_constant[expr as usize] {
            true => Ok(evaluate(self.nodes, expr, &NoEvent)),
            false => Err(self.objection(expr)),
        }
    }

    fn subject(&self, expr: Expr) -> Result<Subject, &'static str> {
        match self.operation(expr) {
            &Operation::Current(attribute) => {
                Ok(Subject { attribute, value_type: self.nodes[expr as usize].value_type })
            }
            Operation::Unary(Unary { operator: UnaryOperator::ToFloat, operand }) => {
                self.subject(*operand)
            }
            _ => Err(self.objection(expr)),
        }
    }

    fn objection(&self, expr: Expr) -> &'static str {
        match self.operation(expr) {
            Operation::Bound(_) | Operation::Previous(_) => CORRELATED,
            _ => NOT_A_PREDICATE,
        }
    }
}

impl Truth {
    fn not(self) -> Truth {
        Truth { when_true: self.when_false, when_false: self.when_true, ..self }
    }

    fn and(&self, other: &Truth) -> Result<Truth, &'static str> {
        if self.attribute.zip(other.attribute).is_some_and(|(a, b)| a != b) {
            return Err(TWO_ATTRIBUTES);
        }
        Ok(Truth {
            attribute: self.attribute.or(other.attribute),
            when_true: self.when_true.and(&other.when_true),
            when_false: self.when_false.or(&other.when_false),
        })
    }
}

impl Subject {
    /// The least value that is not null.
    fn least(&self) -> Cut {
        Some(match self.value_type {
            ValueType::Int => Value::Int(i64::MIN),
            ValueType::Float => Value::Float(f64::MIN),
            ValueType::Text => Value::Text("".into()),
            ValueType::Boolean => Value::Boolean(false),
        })
    }

    /// True for these values, and false for all others but null.
    fn truth(&self, when_true: ValueSet) -> Truth {
        let when_false = ValueSet::range(self.least(), None).without(&when_true);
        Truth { attribute: Some(self.attribute), when_true, when_false }
    }

    /// The range of the attribute's values that equal a constant. It may be empty.
    fn place_of(&self, constant: &Value<'_>) -> (Cut, Cut) {
        match (self.value_type, constant) {
            (ValueType::Int, &Value::Float(number)) => {
                (first_int(|int| int as f64 >= number), first_int(|int| int as f64 > number))
            }
            _ => (Some(constant.clone().into_owned()), successor(constant)),
        }
    }
}

/// Found by bisection, since above 2^53 many ints become the same float.
fn first_int(holds: impl Fn(i64) -> bool) -> Cut {
    let (mut low, mut high) = (i64::MIN, i64::MAX);
    while low < high {
        let middle = low + (high.abs_diff(low) / 2) as i64;
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    holds(low).then_some(Value::Int(low))
}
