//! Queries as written: names are not yet resolved, and each part knows its place in the text.

use super::error::Place;
use super::plan::{
    AfterMatch, BinaryOperator, Extent, Keep, Link, Outer, Pairing, Skip, Span, Term, UnaryOperator,
};
use crate::model::{Type, Value};

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub place: Place,
}

pub struct Expr {
    pub form: Form,
    pub place: Place,
    /// The levels of the tree, this one included.
    pub depth: usize,
}

pub enum Form {
    Literal(Value),
    Field { alias: Option<Name>, name: Name },
    Call(Box<Call>),
    Cast(Box<Expr>, Type),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    In { needle: Box<Expr>, items: Vec<Expr> },
    Between { needle: Box<Expr>, low: Box<Expr>, high: Box<Expr> },
    Case { arms: Vec<(Expr, Expr)>, otherwise: Option<Box<Expr>> },
}

pub struct Call {
    pub function: Name,
    pub distinct: bool,
    /// Empty in `count(*)` and `count(variable.*)`.
    pub arguments: Vec<Expr>,
    pub star: Option<Star>,
    pub filter: Option<Expr>,
}

/// `*`, or `variable.*`.
pub struct Star {
    pub variable: Option<Name>,
}

pub struct Item {
    pub expr: Expr,
    pub name: Option<Name>,
}

pub struct Items {
    /// None for `*`.
    pub list: Option<Vec<Item>>,
    pub place: Place,
}

pub struct Source {
    pub stream: Name,
    /// The stream's own name where none is written.
    pub alias: Name,
}

pub enum Query {
    Select(Vec<Select>),
    Window(Box<Window>),
    Join(Box<Join>),
    Pattern(Box<Pattern>),
    RowPattern(Box<RowPattern>),
}

pub struct Select {
    pub items: Items,
    pub source: Source,
    pub filter: Option<Expr>,
    pub throttle: Option<Throttle>,
}

pub struct Throttle {
    pub duration_ns: i64,
    pub by: Vec<Expr>,
}

pub struct Window {
    pub select: Select,
    pub span: Span,
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
    pub top: Option<Top>,
}

pub struct Top {
    pub order_by: Vec<SortKey>,
    pub limit: u64,
    pub with_ties: bool,
    pub by: Vec<Expr>,
}

pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
}

pub struct Join {
    pub items: Items,
    pub left: Source,
    pub right: Source,
    pub outer: Option<Outer>,
    pub on: Option<Expr>,
    pub pairing: Pairing,
    pub filter: Option<Expr>,
}

pub struct Pattern {
    pub items: Items,
    /// In the order written. Steps name them by their places here.
    pub atoms: Vec<Atom>,
    pub steps: Vec<Step>,
    pub absent: Vec<u32>,
    pub partition_by: Vec<Name>,
    pub within: Option<Extent>,
    pub using: Link,
    pub keep: Keep,
    pub after_match: Option<AfterMatch>,
    pub target: Option<Name>,
    pub filter: Option<Expr>,
}

pub struct Atom {
    pub source: Source,
    pub condition: Option<Expr>,
}

pub struct Step {
    pub link: Option<Link>,
    pub guards: Vec<u32>,
    pub shape: Shape,
}

pub enum Shape {
    Repeat(u32, Repeat),
    AllOf(Vec<u32>),
    OneOf(Vec<u32>),
}

#[derive(Clone, Copy)]
pub struct Repeat {
    pub min: u32,
    pub max: Option<u32>,
    pub link: Option<Link>,
}

pub struct RowPattern {
    pub items: Items,
    pub source: Source,
    pub partition_by: Vec<Name>,
    pub order_by: Option<Name>,
    pub measures: Vec<(Name, Expr)>,
    /// In the order in which the pattern first names them. It and `skip` use their places here.
    pub variables: Vec<Variable>,
    pub pattern: Term,
    pub within_ns: Option<i64>,
    pub skip: Skip,
    /// The matches, as `items` and `filter` read them.
    pub matches: Source,
    pub filter: Option<Expr>,
}

pub struct Variable {
    pub name: String,
    pub condition: Option<Expr>,
}

impl Expr {
    /// The name, if it is one with no alias before it.
    pub fn bare_name(&self) -> Option<&Name> {
        match &self.form {
            Form::Field { alias: None, name } => Some(name),
            _ => None,
        }
    }
}

impl Query {
    /// What it reads, in the order written.
    pub fn sources(&self) -> Vec<&Source> {
        match self {
            Query::Select(branches) => branches.iter().map(|branch| &branch.source).collect(),
            Query::Window(window) => vec![&window.select.source],
            Query::Join(join) => vec![&join.left, &join.right],
            Query::Pattern(pattern) => pattern.atoms.iter().map(|atom| &atom.source).collect(),
            Query::RowPattern(pattern) => vec![&pattern.source],
        }
    }
}
