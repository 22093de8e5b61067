use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use bytemuck::cast_slice;
use cepbench_sdk::queries::{UnaryOperator, ValueType};
use cepbench_sdk::{Column, Function, TableWriter, Value, Values};

use super::graph::{Graph, Id, Op};
use super::kernels::{self, Right};
use crate::column::{Vector, gather};

/// Beyond this many values kept for one frame, an expression is computed for each of its users.
const MOST_SHARED_VALUES: usize = 8 << 20;

/// Rows that expressions read: raw events, pairs, windows or matches.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub times_ns: &'a [i64],
    pub triggers: &'a [u64],
    pub targets: &'a [u64],
    /// Each row's place: of a settled event in the order of all, or of a ranked row in its list.
    /// Other rows have none.
    pub places: &'a [u64],
    pub columns: &'a [Column<'a>],
}

/// The values of an expression.
pub enum Operand<'a> {
    Borrowed(Column<'a>),
    Computed(Rc<Vector>),
}

impl Operand<'_> {
    #[inline]
    pub fn view(&self) -> Column<'_> {
        match self {
            Operand::Borrowed(column) => *column,
            Operand::Computed(vector) => vector.view(),
        }
    }
}

/// Evaluates a graph's expressions on one frame, and those that are shared only once.
pub struct Evaluator<'a> {
    graph: &'a Graph,
    pub frame: Frame<'a>,
    shared: RefCell<BTreeMap<Id, Rc<Vector>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(graph: &'a Graph, frame: Frame<'a>) -> Evaluator<'a> {
        Evaluator { graph, frame, shared: RefCell::default() }
    }

    pub fn rows(&self) -> usize {
        self.frame.times_ns.len()
    }

    /// An expression's value on every row.
    #[inline]
    pub fn whole(&self, id: Id) -> Operand<'a> {
        let ints = |ints| Operand::Borrowed(Column { validity: None, values: Values::Int(ints) });
        match self.graph.op(id) {
            Op::Input(place) => Operand::Borrowed(self.frame.columns[*place]),
            Op::Time => ints(self.frame.times_ns),
            Op::Trigger => ints(cast_slice(self.frame.triggers)),
            Op::Place => ints(cast_slice(self.frame.places)),
            Op::Target => ints(cast_slice(self.frame.targets)),
            _ => Operand::Computed(self.compute_whole(id)),
        }
    }

    /// An expression's value on each row of a selection.
    pub fn at(&self, id: Id, selection: &[u32]) -> Operand<'a> {
        if selection.len() == self.rows() {
            return self.whole(id);
        }
        Operand::Computed(Rc::new(if self.is_best_whole(id, selection) {
            Vector::gathered(&self.whole(id).view(), selection)
        } else {
            self.compute(id, selection.len(), &|operand| self.at(operand, selection))
        }))
    }

    /// As [`Evaluator::at`], into a table of results.
    pub fn write(&self, id: Id, selection: &[u32], table: &mut TableWriter<'_>) {
        if selection.len() < self.rows() && self.is_best_whole(id, selection) {
            gather::into_table(&self.whole(id).view(), selection, table);
        } else {
            table.copy_column(&self.at(id, selection).view(), 0);
        }
    }

    /// As [`Evaluator::at`], onto the end of a vector.
    pub fn append(&self, id: Id, selection: &[u32], vector: &mut Vector) {
        if selection.len() < self.rows() && self.is_best_whole(id, selection) {
            vector.gather(&self.whole(id).view(), selection);
        } else {
            vector.extend(&self.at(id, selection).view());
        }
    }

    /// Whether all its users together, if they select as many rows, cover the frame.
    fn is_best_whole(&self, id: Id, selection: &[u32]) -> bool {
        let entry = &self.graph.entries[id as usize];
        match entry.op {
            Op::Input(_) | Op::Time | Op::Trigger | Op::Target | Op::Place => true,
            Op::Literal(_) => false,
            _ => entry.uses.saturating_mul(selection.len()) >= self.rows(),
        }
    }

    fn compute_whole(&self, id: Id) -> Rc<Vector> {
        if let Some(vector) = self.shared.borrow().get(&id) {
            return Rc::clone(vector);
        }
        let vector = Rc::new(self.compute(id, self.rows(), &|operand| self.whole(operand)));
        let mut shared = self.shared.borrow_mut();
        if self.graph.entries[id as usize].uses > 1
            && shared.len() * self.rows() < MOST_SHARED_VALUES
        {
            shared.insert(id, Rc::clone(&vector));
        }
        vector
    }

    fn compute(&self, id: Id, rows: usize, operand: &dyn Fn(Id) -> Operand<'a>) -> Vector {
        let value_type = self.graph.value_type(id);
        match *self.graph.op(id) {
            Op::Literal(ref value) => kernels::repeat(value, value_type, rows),
            Op::Unary(operator, only) => {
                kernels::unary(operator, &operand(only).view(), value_type)
            }
            Op::Binary(operator, left, right) => {
                let column;
                let right = match self.graph.literal(right).filter(|value| !value.is_null()) {
                    Some(value) => Right::Constant(value),
                    None => {
                        column = operand(right);
                        Right::Column(column.view())
                    }
                };
                kernels::binary(operator, &operand(left).view(), right, value_type)
            }
            Op::If(test, then, otherwise) => {
                // The later arms come first, so that a long `CASE` holds only one arm's columns.
                let [otherwise, test, then] = [otherwise, test, then].map(operand);
                kernels::choose(&test.view(), &then.view(), &otherwise.view())
            }
            Op::Coalesce(first, second) => {
                let [second, first] = [second, first].map(operand);
                let is_null =
                    kernels::unary(UnaryOperator::IsNull, &first.view(), ValueType::Boolean);
                kernels::choose(&is_null.view(), &second.view(), &first.view())
            }
            Op::Call(function, ref arguments) => self.call(id, function, arguments, rows, operand),
            Op::Ordinal(number) => kernels::ordinals(&operand(number).view()),
            Op::Input(_) | Op::Time | Op::Trigger | Op::Target | Op::Place => {
                unreachable!("inputs are not computed")
            }
        }
    }

    /// Applies a function row by row. A literal argument is never made into a column.
    #[inline(never)]
    fn call(
        &self,
        id: Id,
        function: Function,
        arguments: &[Id],
        rows: usize,
        operand: &dyn Fn(Id) -> Operand<'a>,
    ) -> Vector {
        let mut operands = Vec::new();
        for (place, &argument) in arguments.iter().enumerate() {
            if self.graph.literal(argument).is_none() {
                operands.push((place, operand(argument)));
            }
        }
        let columns: Vec<_> = operands.iter().map(|(place, it)| (*place, it.view())).collect();
        let literal = |&argument| self.graph.literal(argument).map_or(Value::Null, Value::borrowed);
        let mut values: Vec<Value<'_>> = arguments.iter().map(literal).collect();
        let results = (0..rows).map(|row| {
            for (place, column) in &columns {
                values[*place] = column.get(row);
            }
            function.apply(&values)
        });
        Vector::of_values(self.graph.value_type(id), results)
    }
}
