use std::cell::RefCell;
use std::collections::BTreeMap;

use cepbench_sdk::queries::{
    Attribute, BinaryOperator, BoundAttribute, Expr, Navigation, Node, Operation, UnaryOperator,
    ValueType,
};
use cepbench_sdk::{Function, Value, binary, unary};

use super::memo::Memo;

/// An expression in a [`Graph`]. Equal expressions have the same id.
pub type Id = u32;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Op {
    /// The column at this place in the frame.
    Input(usize),
    Time,
    /// The frame's triggers and targets, which for raw events are their ids.
    Trigger,
    Target,
    /// The frame's places.
    Place,
    Literal(Value<'static>),
    Unary(UnaryOperator, Id),
    Binary(BinaryOperator, Id, Id),
    /// The second where the first is true, and otherwise the third.
    If(Id, Id, Id),
    /// The first where it is not null, and otherwise the second.
    Coalesce(Id, Id),
    Call(Function, Vec<Id>),
    /// A float as an int that sorts in the same way.
    Ordinal(Id),
}

pub(super) struct Entry {
    pub op: Op,
    pub value_type: ValueType,
    /// How often it was asked for.
    pub uses: usize,
    /// Whether it calls a function, and so is worth computing only on the rows that need it.
    pub is_costly: bool,
    /// Of a slow function, once it has been called.
    pub memo: RefCell<Option<Box<Memo>>>,
}

/// The distinct expressions over one table. Those that no query needs any more cost no time.
#[derive(Default)]
pub struct Graph {
    pub(super) entries: Vec<Entry>,
    ids: BTreeMap<(Op, ValueType), Id>,
}

/// Where a raw stream's frame has what an expression on one event reads.
pub fn raw_leaf(leaf: &Operation, _: ValueType) -> Op {
    match leaf {
        Operation::Current(attribute)
        | Operation::Bound(BoundAttribute { attribute, .. })
        | Operation::Row(Navigation { attribute, .. }) => match attribute {
            Attribute::Field(field) => Op::Input(*field as usize),
            Attribute::Time => Op::Time,
        },
        _ => unreachable!("an expression on one event reads only that event"),
    }
}

impl Graph {
    pub fn op(&self, id: Id) -> &Op {
        &self.entries[id as usize].op
    }

    pub fn value_type(&self, id: Id) -> ValueType {
        self.entries[id as usize].value_type
    }

    pub fn literal(&self, id: Id) -> Option<&Value<'static>> {
        match self.op(id) {
            Op::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_input(&self, id: Id) -> bool {
        matches!(self.op(id), Op::Input(_)) || self.is_stamp(id)
    }

    /// Whether it is one of the ints that every row has, and that are never null.
    pub fn is_stamp(&self, id: Id) -> bool {
        matches!(self.op(id), Op::Time | Op::Trigger | Op::Target | Op::Place)
    }

    pub fn intern(&mut self, op: Op, value_type: ValueType) -> Id {
        let folded = match op {
            Op::Unary(operator, operand) => {
                self.literal(operand).map(|value| unary(operator, value.borrowed()))
            }
            Op::Binary(operator, left, right) => (self.literal(left).zip(self.literal(right)))
                .map(|(left, right)| binary(operator, left, right)),
            _ => None,
        };
        let op = folded.map_or(op, Op::Literal);
        let id = *self.ids.entry((op, value_type)).or_insert_with_key(|(op, _)| {
            let is_costly =
                |operands: &[Id]| operands.iter().any(|&id| self.entries[id as usize].is_costly);
            let is_costly = match *op {
                Op::Call(..) => true,
                Op::Unary(_, only) | Op::Ordinal(only) => is_costly(&[only]),
                Op::Binary(_, first, second) | Op::Coalesce(first, second) => {
                    is_costly(&[first, second])
                }
                Op::If(test, then, otherwise) => is_costly(&[test, then, otherwise]),
                _ => false,
            };
            self.entries.push(Entry {
                op: op.clone(),
                value_type,
                uses: 0,
                is_costly,
                memo: RefCell::default(),
            });
            self.entries.len() as Id - 1
        });
        let uses = &mut self.entries[id as usize].uses;
        *uses = uses.saturating_add(1);
        id
    }

    /// A number as an int that sorts in the same way.
    pub fn sortable(&mut self, id: Id) -> Id {
        match self.value_type(id) {
            ValueType::Float => self.intern(Op::Ordinal(id), ValueType::Int),
            _ => id,
        }
    }

    /// Adds a query's expression. `leaf` says where the frame has each thing that it reads.
    pub fn add(
        &mut self,
        nodes: &[Node],
        expr: Expr,
        leaf: &mut dyn FnMut(&Operation, ValueType) -> Op,
    ) -> Id {
        let Node { operation, value_type } = &nodes[expr as usize];
        let op = match operation {
            Operation::Literal(literal) => Op::Literal(Value::from(literal).into_owned()),
            Operation::Unary(node) => Op::Unary(node.operator, self.add(nodes, node.operand, leaf)),
            Operation::Binary(node) => {
                let [left, right] = [node.left, node.right].map(|side| self.add(nodes, side, leaf));
                Op::Binary(node.operator, left, right)
            }
            Operation::InList(list) => {
                let needle = self.add(nodes, list.needle, leaf);
                // So that it is computed once, and not once for each item.
                self.entries[needle as usize].uses = usize::MAX;
                let items: Vec<Id> = list.items.iter().map(|&i| self.add(nodes, i, leaf)).collect();
                return self.equals_any(needle, &items);
            }
            Operation::CaseWhen(case) => {
                let otherwise = self.add(nodes, case.otherwise, leaf);
                return case.arms.iter().rfold(otherwise, |otherwise, arm| {
                    let [test, then] =
                        [arm.condition, arm.outcome].map(|e| self.add(nodes, e, leaf));
                    self.intern(Op::If(test, then, otherwise), *value_type)
                });
            }
            Operation::Coalesce(items) => {
                let items: Vec<Id> =
                    items.iter().map(|&item| self.add(nodes, item, leaf)).collect();
                let first_of = |rest, item| self.intern(Op::Coalesce(item, rest), *value_type);
                return items.into_iter().rev().reduce(first_of).expect("coalesce has an operand");
            }
            Operation::Call(call) => {
                let function = Function::named(&call.function).expect("its name was checked");
                let arguments = call.arguments.iter().map(|&it| self.add(nodes, it, leaf));
                Op::Call(function, arguments.collect())
            }
            Operation::RowNumber => Op::Place,
            other => leaf(other, *value_type),
        };
        self.intern(op, *value_type)
    }

    /// `IN`, as a balanced tree of `OR`.
    fn equals_any(&mut self, needle: Id, items: &[Id]) -> Id {
        let op = match items {
            [] => Op::Literal(Value::Boolean(false)),
            [item] => Op::Binary(BinaryOperator::Equal, needle, *item),
            _ => {
                let (left, right) = items.split_at(items.len() / 2);
                let [left, right] = [left, right].map(|half| self.equals_any(needle, half));
                Op::Binary(BinaryOperator::Or, left, right)
            }
        };
        self.intern(op, ValueType::Boolean)
    }
}
