//! The checked form of queries: names resolved, defaults filled in, and types in agreement.
//!
//! The contract's `queries.wit` mirrors it, with lists of nodes in place of trees. A condition
//! holds only if it is true or absent. No expression fails or has an effect.

use super::functions::{AggregateFunction, Function};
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
    /// For some engines by name, the query in that engine's own language.
    pub own_texts: Vec<(String, String)>,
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
    Ranking(Ranking),
    RowPattern(RowPattern),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub operation: Operation,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Literal(Value),
    /// Reads the event in hand: that of a select or a ranking, of a window's filter and keys, of an
    /// aggregate's arguments and filter, or the candidate of a pattern's condition. In the `having`
    /// and `items` of a sliding or running window, it is the event that completes the window. In the
    /// `filter` and `items` of a row pattern, it is the match's row of columns.
    Current(Attribute),
    /// Reads a side of a join, 0 for the left, or the last event bound to a pattern's atom. With no
    /// such event, as on the missing side of an outer join, the value is null. So is the time.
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
    /// Null if any argument is null.
    Call(Function, Vec<Expr>),
    /// `row_number()`: an int, the result's place from 1 among those that its [`Top`] keeps in its
    /// list. Tied results have different numbers. Only in `items`.
    RowNumber,
    /// In a row pattern's conditions and measures, a part of one row.
    Row(Navigation),
    /// `CLASSIFIER()`: a string, the name of the variable that the match's last row is bound to.
    Classifier,
    /// `MATCH_NUMBER()`: an int, 1 more than the number of the partition's earlier matches, whether
    /// or not they passed `filter`.
    MatchNumber,
}

/// Finds a row in three steps, and reads it. If a step finds none, the value is null.
///
/// `FIRST`, `LAST` and `PREV` are moved inwards to the fields, so `PREV(a + b)` arrives as
/// `PREV(a) + PREV(b)`. In a condition, the candidate row is already the match's last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Navigation {
    /// Step 1: take the match's rows that are bound to this variable or, with none, all its rows.
    pub variable: Option<u32>,
    /// Step 2: pick one of those.
    pub position: Position,
    /// Step 3: go back so many rows in the partition, also to before the match.
    pub back: u32,
    pub attribute: Attribute,
}

/// One of a list of rows, by how many lie between it and an end. `Last(0)` is the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    First(u32),
    Last(u32),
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

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub function: AggregateFunction,
    /// Evaluated on each event as `Current`. [`AggregateFunction`] lists them.
    pub arguments: Vec<Expr>,
    /// `FILTER (WHERE ..)`, evaluated likewise. The aggregate skips the events that fail it.
    pub filter: Option<Expr>,
    /// In a pattern, the atom whose events it ranges over. In a row pattern, the variable whose rows
    /// it ranges over, or none for all the match's rows. None in a window.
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
    pub throttle: Option<Throttle>,
    pub items: Vec<Expr>,
}

/// An event that passes the branch's filter gives no result if an earlier event with its keys gave
/// one in this branch, less than `duration_ns` before. A suppressed event does not prolong that.
#[derive(Clone, Debug, PartialEq)]
pub struct Throttle {
    /// Above 0.
    pub duration_ns: i64,
    /// Null is a key like any other.
    pub by: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Tumbling(Extent),
    Sliding(Extent),
    Hopping {
        length_ns: i64,
        every_ns: i64,
    },
    Session {
        gap_ns: i64,
    },
    /// For each event, itself and all earlier ones of its key. That event completes the window, and
    /// the key's first event is the target.
    Running,
}

/// `ORDER BY .. LIMIT`, over the candidates of one tumbling or hopping span of time: a window's
/// groups that pass `having`, or a ranking's events. Its expressions read what `items` read.
///
/// The candidates are divided into lists by `by`, and each list is sorted by `order_by`. What is then
/// still tied goes by the smaller group key, with null smallest, or by the earlier event.
#[derive(Clone, Debug, PartialEq)]
pub struct Top {
    /// At least one. The first that differs decides.
    pub order_by: Vec<SortKey>,
    /// How many of each list give a result. Above 0.
    pub limit: u64,
    /// Whether those that equal the last of these in all of `order_by` do too. Null equals null here.
    pub with_ties: bool,
    /// Null is a key like any other. With no keys, there is one list.
    pub by: Vec<Expr>,
}

/// Null is last in either direction.
#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
}

/// The top events of each span `[k * every_ns, k * every_ns + length_ns)`, among those that pass
/// `filter`. The clock completes their results, and each event is its own result's target.
///
/// `top` and `items` read `Current`, `WindowStart` and `WindowEnd`. There are no aggregates.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    pub source: Source,
    pub filter: Option<Expr>,
    pub length_ns: i64,
    /// For a tumbling window, the same as `length_ns`.
    pub every_ns: i64,
    pub top: Top,
    pub items: Vec<Expr>,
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

/// The sides whose unpaired events give a result too, with nulls for the other side.
///
/// With `Within`, the extent is then a duration `d`. An event at time `t` is unpaired on a side if,
/// standing on that side, it satisfies `on` with no earlier or later event within `d`. Whether a pair
/// passes `filter` does not matter. The clock completes the result, at time `t + d - 1`, and the event
/// is its target. If both sides are one stream, an event is judged on each side apart.
///
/// With `Lookup` it can only be `Left`. A left event that finds no row completes its result at once.
///
/// In both cases `filter` then applies to the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outer {
    Left,
    Right,
    Full,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub left: Source,
    pub right: Source,
    /// None for an inner join or a plain lookup.
    pub outer: Option<Outer>,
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

/// SQL's `MATCH_RECOGNIZE`. A partition's events are its rows, and a match is a run of them.
///
/// The search tries each row in turn as the start. The match from a start is the first that a
/// backtracking matcher finds, seeing only the rows within `within_ns` of that start. After a match,
/// the search resumes as `skip` says.
///
/// A result has the time and trigger of the match's last row, and the target of its first. It is
/// decided once no row to come could change it or an earlier match of its partition. That is so, at
/// the latest, when the watermark reaches the first row's time plus `within_ns` or the query's `stop`,
/// or when the input ends. The result can thus come after events with later times. So the only
/// queries that read a row pattern, directly or through others, are selects with no throttle and no
/// `stop`, to which the order of events does not matter.
#[derive(Clone, Debug, PartialEq)]
pub struct RowPattern {
    pub source: Source,
    /// Places of fields. Null is a key like any other.
    pub partition_by: Vec<u32>,
    /// In the order in which the pattern first names them.
    pub variables: Vec<Variable>,
    /// Matches at least one row.
    pub pattern: Term,
    pub within_ns: Option<i64>,
    pub skip: Skip,
    /// These and the conditions read `Row`, `Aggregate`, `Classifier` and `MatchNumber`.
    pub measures: Vec<Expr>,
    /// `WHERE`, which drops results and has no effect on the search. It and `items` read only
    /// `Current`: a row whose fields are the partition's and then the measures, at the result's time.
    pub filter: Option<Expr>,
    pub items: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    /// Evaluated on the match so far, with the candidate row already bound to this variable.
    pub condition: Option<Expr>,
}

/// A part of a row pattern. `PERMUTE` arrives as the alternatives of its orders.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// One row that meets this variable's condition.
    Variable(u32),
    /// Two or more, one after another.
    Sequence(Vec<Term>),
    /// Two or more, of which an earlier one is preferred.
    Alternatives(Vec<Term>),
    /// `term` matches at least one row, and `max` is at least 1 and at least `min`. Once it has `min`
    /// repeats, a greedy one prefers another repeat to going on, and a reluctant one the reverse.
    Repeat { term: Box<Term>, min: u32, max: Option<u32>, greedy: bool },
}

/// The next start after a match. Where this names the match's first row, or a variable that has no
/// row, it is the row after the match's first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    PastLastRow,
    /// The row after the match's first.
    ToNextRow,
    /// The first row bound to this variable.
    ToFirst(u32),
    ToLast(u32),
}
