//! The parts of the language that an engine may or may not support.

use std::fmt;

use super::examine::Outcome;
use crate::model::{Type, Value};
use crate::query::{
    AfterMatch, AggregateFunction as Function, Attribute, BinaryOperator as Binary, Body, Expr,
    Extent, Join, Keep, Link, Operation, Pairing, Pattern, Query, Shape, Source, Span,
    UnaryOperator as Unary, Window,
};

#[derive(Debug)]
pub struct Feature {
    pub area: &'static str,
    pub name: &'static str,
    test: Test,
}

/// Whether a query has the feature: by its whole, its body, or any one of its parts.
#[derive(Debug)]
enum Test {
    Query(fn(&Query) -> bool),
    Window(fn(&Window) -> bool),
    Join(fn(&Join) -> bool),
    Pattern(fn(&Pattern) -> bool),
    Shape(fn(&Shape) -> bool),
    Link(Link),
    Aggregate(&'static [Function]),
    Operators(&'static [Unary], &'static [Binary]),
    Expression(fn(&Expr) -> bool),
}

const fn feature(area: &'static str, name: &'static str, test: Test) -> Feature {
    Feature { area, name, test }
}

#[rustfmt::skip]
pub static FEATURES: &[Feature] = &[
    feature("select", "any select", Test::Query(|q| matches!(q.body, Body::Select(_)))),
    feature("select", "UNION ALL", Test::Query(|q| matches!(&q.body, Body::Select(all) if all.len() > 1))),
    feature("window", "TUMBLING duration", Test::Window(|w| matches!(w.span, Span::Tumbling(Extent::DurationNs(_))))),
    feature("window", "TUMBLING n EVENTS", Test::Window(|w| matches!(w.span, Span::Tumbling(Extent::Events(_))))),
    feature("window", "SLIDING duration", Test::Window(|w| matches!(w.span, Span::Sliding(Extent::DurationNs(_))))),
    feature("window", "SLIDING n EVENTS", Test::Window(|w| matches!(w.span, Span::Sliding(Extent::Events(_))))),
    feature("window", "HOPPING", Test::Window(|w| matches!(w.span, Span::Hopping { .. }))),
    feature("window", "SESSION", Test::Window(|w| matches!(w.span, Span::Session { .. }))),
    feature("window", "GROUP BY", Test::Window(|w| !w.group_by.is_empty())),
    feature("window", "HAVING", Test::Window(|w| w.having.is_some())),
    feature("window", "ORDER BY .. LIMIT", Test::Window(|w| w.top.is_some())),
    feature("window", "window_start, window_end", Test::Expression(|e| matches!(e.operation, Operation::WindowStart | Operation::WindowEnd))),
    feature("join", "WITHIN duration", Test::Join(|j| matches!(j.pairing, Pairing::Within(Extent::DurationNs(_))))),
    feature("join", "WITHIN n EVENTS", Test::Join(|j| matches!(j.pairing, Pairing::Within(Extent::Events(_))))),
    feature("join", "LOOKUP", Test::Join(|j| j.pairing == Pairing::Lookup)),
    feature("join", "self-join", Test::Join(|j| j.left == j.right)),
    feature("join", "ON beyond equalities", Test::Join(|j| !j.relates_by_keys())),
    feature("pattern", "any pattern", Test::Pattern(|_| true)),
    feature("pattern", "STRICT", Test::Link(Link::Strict)),
    feature("pattern", "NEXT", Test::Link(Link::Next)),
    feature("pattern", "ANY", Test::Link(Link::Any)),
    feature("pattern", "repeats", Test::Shape(|s| matches!(s, Shape::Repeat { max, .. } if *max != Some(1)))),
    feature("pattern", "optional steps", Test::Shape(|s| matches!(s, Shape::Repeat { min: 0, .. }))),
    feature("pattern", "AND groups", Test::Shape(|s| matches!(s, Shape::AllOf(_)))),
    feature("pattern", "OR groups", Test::Shape(|s| matches!(s, Shape::OneOf(_)))),
    feature("pattern", "NOT between steps", Test::Pattern(|p| p.steps.iter().any(|step| !step.guards.is_empty()))),
    feature("pattern", "NOT at the end", Test::Pattern(|p| !p.absent.is_empty())),
    feature("pattern", "conditions on earlier steps", Test::Pattern(reads_earlier_steps)),
    feature("pattern", "prev", Test::Expression(|e| matches!(e.operation, Operation::Previous(_)))),
    feature("pattern", "PARTITION BY", Test::Pattern(|p| !p.atoms[0].partition_by.is_empty())),
    feature("pattern", "WITHIN duration", Test::Pattern(|p| matches!(p.within, Some(Extent::DurationNs(_))))),
    feature("pattern", "WITHIN n EVENTS", Test::Pattern(|p| matches!(p.within, Some(Extent::Events(_))))),
    feature("pattern", "KEEP FIRST", Test::Pattern(|p| p.keep == Keep::First)),
    feature("pattern", "KEEP LAST", Test::Pattern(|p| p.keep == Keep::Last)),
    feature("pattern", "AFTER MATCH CONSUME", Test::Pattern(|p| p.after_match == Some(AfterMatch::Consume))),
    feature("pattern", "AFTER MATCH SKIP", Test::Pattern(|p| p.after_match == Some(AfterMatch::Skip))),
    feature("pattern", "AFTER MATCH ONCE", Test::Pattern(|p| p.after_match == Some(AfterMatch::Once))),
    feature("pattern", "AFTER MATCH STOP", Test::Pattern(|p| p.after_match == Some(AfterMatch::Stop))),
    feature("pattern", "TARGET", Test::Pattern(|p| p.target.is_some())),
    feature("pattern", "WHERE", Test::Pattern(|p| p.filter.is_some())),
    feature("aggregate", "count", Test::Aggregate(&[Function::Count])),
    feature("aggregate", "count(DISTINCT)", Test::Aggregate(&[Function::CountDistinct])),
    feature("aggregate", "sum, avg", Test::Aggregate(&[Function::Sum, Function::Avg])),
    feature("aggregate", "min, max", Test::Aggregate(&[Function::Min, Function::Max])),
    feature("aggregate", "first, last", Test::Aggregate(&[Function::First, Function::Last])),
    feature("expression", "= !=", Test::Operators(&[], &[Binary::Equal, Binary::NotEqual])),
    feature("expression", "< <= > >= BETWEEN", Test::Operators(&[], &[Binary::Less, Binary::LessOrEqual, Binary::Greater, Binary::GreaterOrEqual])),
    feature("expression", "AND", Test::Operators(&[], &[Binary::And])),
    feature("expression", "OR, NOT", Test::Operators(&[Unary::Not], &[Binary::Or])),
    feature("expression", "+ - * / % abs", Test::Operators(&[Unary::Negate, Unary::Abs], &[Binary::Add, Binary::Subtract, Binary::Multiply, Binary::Divide, Binary::Remainder])),
    feature("expression", "|| length lower upper", Test::Operators(&[Unary::Length, Unary::Lower, Unary::Upper], &[Binary::Concat])),
    feature("expression", "LIKE", Test::Operators(&[], &[Binary::Like])),
    feature("expression", "IN", Test::Expression(|e| matches!(e.operation, Operation::InList { .. }))),
    feature("expression", "IS NULL", Test::Operators(&[Unary::IsNull], &[])),
    feature("expression", "CASE, coalesce", Test::Expression(|e| matches!(e.operation, Operation::Case { .. } | Operation::Coalesce(_)))),
    feature("expression", "NULL", Test::Expression(|e| e.operation == Operation::Literal(Value::Null))),
    feature("expression", "floats", Test::Expression(|e| e.ty == Type::Float)),
    feature("expression", "event time", Test::Expression(|e| matches!(e.operation, Operation::Current(Attribute::Time) | Operation::Bound { attribute: Attribute::Time, .. }))),
    feature("network", "derived streams", Test::Query(|q| q.sources().into_iter().any(|source| matches!(source, Source::Derived(_))))),
    feature("network", "emit = false", Test::Query(|q| !q.emit)),
    feature("network", "start", Test::Query(|q| q.start_ns.is_some())),
    feature("network", "stop", Test::Query(|q| q.stop_ns.is_some())),
];

fn reads_earlier_steps(pattern: &Pattern) -> bool {
    let mut parts = pattern.atoms.iter().flat_map(|atom| &atom.condition).flat_map(Expr::parts);
    parts.any(|part| matches!(part.operation, Operation::Bound { .. } | Operation::Aggregate(_)))
}

impl Feature {
    /// Those that the query uses.
    pub fn of(query: &Query) -> Vec<&'static Feature> {
        FEATURES.iter().filter(|feature| feature.is_in(query)).collect()
    }

    fn is_in(&self, query: &Query) -> bool {
        let mut parts = query.expressions().into_iter().flat_map(Expr::parts);
        match (&self.test, &query.body) {
            (Test::Query(test), _) => test(query),
            (Test::Window(test), Body::Window(window)) => test(window),
            (Test::Join(test), Body::Join(join)) => test(join),
            (Test::Pattern(test), Body::Pattern(pattern)) => test(pattern),
            (Test::Shape(test), Body::Pattern(pattern)) => {
                pattern.steps.iter().any(|step| test(&step.shape))
            }
            (Test::Link(link), Body::Pattern(pattern)) => pattern.links().contains(link),
            (Test::Aggregate(functions), _) => {
                query.aggregates.iter().any(|each| functions.contains(&each.function))
            }
            (Test::Operators(unary, binary), _) => parts.any(|part| match &part.operation {
                Operation::Unary(operator, _) => unary.contains(operator),
                Operation::Binary(operator, ..) => binary.contains(operator),
                _ => false,
            }),
            (Test::Expression(test), _) => parts.any(test),
            _ => false,
        }
    }
}

impl PartialEq for Feature {
    fn eq(&self, other: &Feature) -> bool {
        (self.area, self.name) == (other.area, other.name)
    }
}

/// Whether an engine accepts the queries that use a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Yes,
    /// It declined some that use nothing which it always declines.
    Partly,
    No,
    Untested,
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Support::Yes => "yes",
            Support::Partly => "partly",
            Support::No => "no",
            Support::Untested => "untested",
        })
    }
}

/// What became of the queries that use one feature.
pub struct Tally {
    pub feature: &'static Feature,
    pub support: Support,
    pub right: usize,
    pub failed: usize,
    pub declined: usize,
}

pub(super) fn tally(queries: &[(Vec<&'static Feature>, Outcome)]) -> Vec<Tally> {
    let users = |feature| queries.iter().filter(move |(features, _)| features.contains(&feature));
    let is_declined = |outcome: &Outcome| matches!(outcome, Outcome::Declined(_));
    let refused: Vec<&Feature> = FEATURES
        .iter()
        .filter(|&feature| users(feature).all(|(_, outcome)| is_declined(outcome)))
        .collect();
    let tally_of = |feature| {
        let count =
            |wanted: Outcome| users(feature).filter(|(_, outcome)| *outcome == wanted).count();
        let (right, failed) = (count(Outcome::Right), count(Outcome::Failed));
        let declined = users(feature).count() - right - failed;
        let has_unexplained = users(feature).any(|(features, outcome)| {
            is_declined(outcome) && !features.iter().any(|each| refused.contains(each))
        });
        let support = match (right + failed, declined) {
            (0, 0) => Support::Untested,
            (0, _) => Support::No,
            _ if has_unexplained => Support::Partly,
            _ => Support::Yes,
        };
        Tally { feature, support, right, failed, declined }
    };
    FEATURES.iter().map(tally_of).collect()
}
