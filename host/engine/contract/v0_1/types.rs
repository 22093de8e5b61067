//! The types of `wit/0.1.0/queries.wit` that 0.2.0 changed. The others are the same in both, and
//! the component model compares types by their shape. wasmtime checks these against each engine.

use serde::Serialize;
use wasmtime::component::{ComponentType, Lower};

use crate::engine::contract::v0_2::queries::{
    Attribute, Binary, BoundAttribute, CaseWhen, Expr, Extent, Field, Hop, InList, Pairing,
    Pattern, Source, Unary, Value, ValueType,
};

#[derive(ComponentType, Lower, Serialize)]
#[component(record)]
pub struct Query {
    pub id: u32,
    pub name: String,
    pub text: String,
    pub columns: Vec<Field>,
    pub nodes: Vec<Node>,
    pub aggregates: Vec<Aggregate>,
    pub body: Body,
    pub emit: bool,
    pub start: Option<i64>,
    pub stop: Option<i64>,
}

#[derive(ComponentType, Lower, Serialize)]
#[component(record)]
pub struct Node {
    pub operation: Operation,
    #[component(name = "value-type")]
    pub value_type: ValueType,
}

#[derive(ComponentType, Lower, Serialize)]
#[component(variant)]
pub enum Operation {
    #[component(name = "literal")]
    Literal(Value),
    #[component(name = "current")]
    Current(Attribute),
    #[component(name = "bound")]
    Bound(BoundAttribute),
    #[component(name = "previous")]
    Previous(Vec<Option<Attribute>>),
    #[component(name = "aggregate")]
    Aggregate(u32),
    #[component(name = "group-key")]
    GroupKey(u32),
    #[component(name = "window-start")]
    WindowStart,
    #[component(name = "window-end")]
    WindowEnd,
    #[component(name = "unary")]
    Unary(Unary),
    #[component(name = "binary")]
    Binary(Binary),
    #[component(name = "in-list")]
    InList(InList),
    #[component(name = "case-when")]
    CaseWhen(CaseWhen),
    #[component(name = "coalesce")]
    Coalesce(Vec<Expr>),
}

#[derive(Clone, Copy, ComponentType, Lower, Serialize)]
#[component(enum)]
#[repr(u8)]
pub enum AggregateFunction {
    #[component(name = "count")]
    Count,
    #[component(name = "count-distinct")]
    CountDistinct,
    #[component(name = "sum")]
    Sum,
    #[component(name = "avg")]
    Avg,
    #[component(name = "min")]
    Min,
    #[component(name = "max")]
    Max,
    #[component(name = "first")]
    First,
    #[component(name = "last")]
    Last,
}

#[derive(ComponentType, Lower, Serialize)]
#[component(record)]
pub struct Aggregate {
    pub function: AggregateFunction,
    pub argument: Option<Expr>,
    pub atom: Option<u32>,
}

#[derive(ComponentType, Lower, Serialize)]
#[component(variant)]
pub enum Body {
    #[component(name = "select")]
    Select(Vec<Branch>),
    #[component(name = "window")]
    Window(Window),
    #[component(name = "join")]
    Join(Join),
    #[component(name = "pattern")]
    Pattern(Pattern),
}

#[derive(ComponentType, Lower, Serialize)]
#[component(record)]
pub struct Branch {
    pub source: Source,
    pub filter: Option<Expr>,
    pub items: Vec<Expr>,
}

#[derive(ComponentType, Lower, Serialize)]
#[component(record)]
pub struct Window {
    pub source: Source,
    pub filter: Option<Expr>,
    pub span: Span,
    #[component(name = "group-by")]
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
    pub top: Option<Top>,
    pub items: Vec<Expr>,
}

#[derive(ComponentType, Lower, Serialize)]
#[component(variant)]
pub enum Span {
    #[component(name = "tumbling")]
    Tumbling(Extent),
    #[component(name = "sliding")]
    Sliding(Extent),
    #[component(name = "hopping")]
    Hopping(Hop),
    #[component(name = "session")]
    Session(i64),
}

#[derive(ComponentType, Lower, Serialize)]
#[component(record)]
pub struct Top {
    #[component(name = "order-by")]
    pub order_by: Expr,
    pub descending: bool,
    pub limit: u64,
}

#[derive(ComponentType, Lower, Serialize)]
#[component(record)]
pub struct Join {
    pub left: Source,
    pub right: Source,
    pub on: Option<Expr>,
    pub pairing: Pairing,
    pub filter: Option<Expr>,
    pub items: Vec<Expr>,
}
