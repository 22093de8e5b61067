//! Expressions over whole columns, shared by all the queries that read one table.

mod depth;
mod evaluator;
mod graph;
mod kernels;

pub use depth::is_shallow;
pub use evaluator::{Evaluator, Frame, Operand};
pub use graph::{Graph, Id, Op, raw_leaf};
