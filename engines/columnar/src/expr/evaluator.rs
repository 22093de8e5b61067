use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use bytemuck::cast_slice;
use cepbench_sdk::queries::{BinaryOperator, UnaryOperator, ValueType};
use cepbench_sdk::{Column, Function, TableWriter, Values};
use smallvec::SmallVec;

use super::functions;
use super::graph::{Graph, Id, Op};
use super::kernels::{self, Right};
use super::memo::Memo;
use crate::column::{NO_ROW, Vector, flags, gather, length};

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
            self.compute(id, Some(selection))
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
        let vector = Rc::new(self.compute(id, None));
        let mut shared = self.shared.borrow_mut();
        if self.graph.entries[id as usize].uses > 1
            && shared.len() * self.rows() < MOST_SHARED_VALUES
        {
            shared.insert(id, Rc::clone(&vector));
        }
        vector
    }

    /// Without a selection, on every row.
    fn on(&self, id: Id, selection: Option<&[u32]>) -> Operand<'a> {
        match selection {
            None => self.whole(id),
            Some(selection) => self.at(id, selection),
        }
    }

    fn compute(&self, id: Id, selection: Option<&[u32]>) -> Vector {
        let value_type = self.graph.value_type(id);
        let rows = selection.map_or(self.rows(), <[u32]>::len);
        let operand = |id: Id| self.on(id, selection);
        let is_costly = |id: Id| self.graph.entries[id as usize].is_costly;
        match *self.graph.op(id) {
            Op::Literal(ref value) => kernels::repeat(value, value_type, rows),
            Op::Unary(operator, only) => {
                kernels::unary(operator, &operand(only).view(), value_type)
            }
            Op::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), left, right)
                if is_costly(right) =>
            {
                self.short_circuit(operator, [left, right], selection)
            }
            Op::If(test, then, otherwise) if is_costly(then) || is_costly(otherwise) => {
                self.branch([test, then, otherwise], selection)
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
            Op::Call(function, ref arguments) => self.call(id, function, arguments, selection),
            Op::Ordinal(number) => kernels::ordinals(&operand(number).view()),
            Op::Input(_) | Op::Time | Op::Trigger | Op::Target | Op::Place => {
                unreachable!("inputs are not computed")
            }
        }
    }

    /// An expression's values, of which only those at the places that are `needed` are of any use.
    #[inline(never)]
    fn only_where(
        &self,
        id: Id,
        selection: Option<&[u32]>,
        needed: &dyn Fn(usize) -> bool,
    ) -> Operand<'a> {
        if !self.graph.entries[id as usize].is_costly {
            return self.on(id, selection);
        }
        let mut rows = Vec::new();
        let places = (0..selection.map_or(self.rows(), <[u32]>::len)).map(|place| {
            if !needed(place) {
                return NO_ROW;
            }
            rows.push(selection.map_or(place as u32, |selection| selection[place]));
            rows.len() as u32 - 1
        });
        let places: Vec<u32> = places.collect();
        if rows.len() == places.len() {
            return self.on(id, selection);
        }
        let value_type = self.graph.value_type(id);
        if rows.is_empty() {
            return Operand::Computed(Rc::new(Vector::of_nulls(value_type, places.len())));
        }
        let mut spread = Vector::new(value_type);
        spread.gather_or_null(&self.at(id, &rows).view(), &places);
        Operand::Computed(Rc::new(spread))
    }

    /// `AND` or `OR`, whose right side is computed only where the left leaves it open.
    #[inline(never)]
    fn short_circuit(
        &self,
        operator: BinaryOperator,
        [left, right]: [Id; 2],
        selection: Option<&[u32]>,
    ) -> Vector {
        let left = self.on(left, selection);
        let (left, settling) = (left.view(), u8::from(operator == BinaryOperator::Or));
        let is_open = |place| left.is_null(place) || flags(&left)[place] != settling;
        let right = self.only_where(right, selection, &is_open);
        kernels::binary(operator, &left, Right::Column(right.view()), ValueType::Boolean)
    }

    /// An arm of a `CASE`, whose sides are computed only where they are chosen.
    #[inline(never)]
    fn branch(&self, [test, then, otherwise]: [Id; 3], selection: Option<&[u32]>) -> Vector {
        let test = self.on(test, selection);
        let test = test.view();
        let holds = |place| !test.is_null(place) && flags(&test)[place] != 0;
        let otherwise = self.only_where(otherwise, selection, &|place| !holds(place));
        let then = self.only_where(then, selection, &holds);
        kernels::choose(&test, &then.view(), &otherwise.view())
    }

    /// A literal argument is never made into a column.
    #[inline(never)]
    fn call(
        &self,
        id: Id,
        function: Function,
        arguments: &[Id],
        selection: Option<&[u32]>,
    ) -> Vector {
        let computed = arguments.iter().filter(|&&argument| self.graph.literal(argument).is_none());
        let operands: Vec<Operand<'a>> = computed.map(|&it| self.on(it, selection)).collect();
        self.apply(id, function, arguments, &operands, selection.map_or(self.rows(), <[u32]>::len))
    }

    /// It stands apart so that its room is not on the stack at every level.
    #[inline(never)]
    fn apply(
        &self,
        id: Id,
        function: Function,
        arguments: &[Id],
        operands: &[Operand<'a>],
        rows: usize,
    ) -> Vector {
        let mut columns = operands.iter().map(|operand| Right::Column(operand.view()));
        let argument =
            |&id: &Id| self.graph.literal(id).map(Right::Constant).or_else(|| columns.next());
        let arguments: SmallVec<[Right<'_>; 3]> = arguments.iter().filter_map(argument).collect();
        let value_type = self.graph.value_type(id);
        let is_slow = matches!(
            function,
            Function::RegexpLike | Function::RegexpExtract | Function::ArrayContains
        );
        match arguments[0] {
            Right::Column(texts) if is_slow && operands.len() == 1 => {
                let mut memo = self.graph.entries[id as usize].memo.borrow_mut();
                memo.get_or_insert_with(|| Box::new(Memo::new(value_type))).apply(
                    texts,
                    |new_texts| {
                        let arguments = [&[Right::Column(new_texts)], &arguments[1..]].concat();
                        functions::call(function, &arguments, length(&new_texts), value_type)
                    },
                )
            }
            _ => functions::call(function, &arguments, rows, value_type),
        }
    }
}
