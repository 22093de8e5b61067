//! Expressions over whole columns, shared by all the queries that read one table.

mod depth;
mod evaluator;
mod functions;
mod graph;
mod kernels;
mod memo;
mod texts;

pub use depth::is_shallow;
pub use evaluator::{Evaluator, Frame, Operand};
pub use graph::{Graph, Id, Op, raw_leaf};
