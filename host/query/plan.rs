//! The checked form of queries: names resolved, defaults filled in, and types in agreement.
//!
//! It mirrors `wit/0.1.0/queries.wit`, which documents each part, with trees for expressions.

use crate::model::{Field, Stream, Type, Value};

/// A workload's raw streams and its queries, in the order declared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    pub streams: Vec<Stream>,
    pub queries: Vec<Query>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub name: String,
    pub text: String,
    pub columns: Vec<Field>,
    pub aggregates: Vec<Aggregate>,
    pub body: Body,
    pub emit: bool,
    /// Counted from the workload's earliest event, as is `stop_ns`.
    pub start_ns: Option<i64>,
    pub stop_ns: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    Raw(u32),
    /// The results of an earlier query.
    Derived(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Select(Vec<Branch>),
    Window(Window),
    Join(Join),
    Pattern(Pattern),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub operation: Operation,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Literal(Value),
    Current(Attribute),
    Bound {
        slot: u32,
        attribute: Attribute,
    },
    Previous(Vec<Option<Attribute>>),
    Aggregate(u32),
    GroupKey(u32),
    WindowStart,
    WindowEnd,
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    InList {
        needle: Box<Expr>,
        items: Vec<Expr>,
    },
    /// Each arm is a condition and its outcome.
    Case {
        arms: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Coalesce(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Field(u32),
    Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    IsNull,
    ToFloat,
    Abs,
    Length,
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Concat,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Like,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateFunction {
    Count,
    CountDistinct,
    Sum,
    Avg,
    Min,
    Max,
    First,
    Last,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub function: AggregateFunction,
    pub argument: Option<Expr>,
    pub atom: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    DurationNs(i64),
    Events(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub source: Source,
    pub filter: Option<Expr>,
    pub items: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Tumbling(Extent),
    Sliding(Extent),
    Hopping { length_ns: i64, every_ns: i64 },
    Session { gap_ns: i64 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Top {
    pub order_by: Expr,
    pub descending: bool,
    pub limit: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub source: Source,
    pub filter: Option<Expr>,
    pub span: Span,
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
    pub top: Option<Top>,
    pub items: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Within(Extent),
    Lookup,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub left: Source,
    pub right: Source,
    pub on: Option<Expr>,
    pub pairing: Pairing,
    pub filter: Option<Expr>,
    pub items: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Strict,
    Next,
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    pub source: Source,
    pub condition: Option<Expr>,
    pub partition_by: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Repeat { atom: u32, min: u32, max: Option<u32>, link: Link },
    AllOf(Vec<u32>),
    OneOf(Vec<u32>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub link: Link,
    pub guards: Vec<u32>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    All,
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterMatch {
    Consume,
    Skip,
    Once,
    Stop,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub atoms: Vec<Atom>,
    pub steps: Vec<Step>,
    pub absent: Vec<u32>,
    pub within: Option<Extent>,
    pub keep: Keep,
    pub after_match: Option<AfterMatch>,
    pub target: Option<u32>,
    pub filter: Option<Expr>,
    pub items: Vec<Expr>,
}
