//! A part of the language that an engine may or may not support.

use std::hash::{Hash, Hasher};

use crate::query::{
    AggregateFunction, BinaryOperator, Body, Expr, Function, Join, Link, Operation, Pattern, Query,
    RowPattern, Shape, Term, Top, UnaryOperator, Window,
};

/// The kinds of query. An engine often supports a feature in some of them only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Select,
    Window,
    Ranking,
    Join,
    Pattern,
    RowPattern,
}

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::Select, Kind::Window, Kind::Ranking, Kind::Join, Kind::Pattern, Kind::RowPattern];

    pub fn of(query: &Query) -> Kind {
        match query.body {
            Body::Select(_) => Kind::Select,
            Body::Window(_) => Kind::Window,
            Body::Ranking(_) => Kind::Ranking,
            Body::Join(_) => Kind::Join,
            Body::Pattern(_) => Kind::Pattern,
            Body::RowPattern(_) => Kind::RowPattern,
        }
    }

    /// The area of the features that only this kind has.
    pub fn area(self) -> &'static str {
        match self {
            Kind::Select => "select",
            Kind::Window => "window",
            Kind::Ranking => "ranking",
            Kind::Join => "join",
            Kind::Pattern => "pattern",
            Kind::RowPattern => "row pattern",
        }
    }
}

#[derive(Debug)]
pub struct Feature {
    pub area: &'static str,
    pub name: &'static str,
    pub(super) test: Test,
    pub(super) examples: Examples,
}

/// Whether a query has the feature: by its whole, its body, or any one of its parts.
#[derive(Debug)]
pub(super) enum Test {
    Query(fn(&Query) -> bool),
    Window(fn(&Window) -> bool),
    Top(fn(&Top) -> bool),
    Join(fn(&Join) -> bool),
    Pattern(fn(&Pattern) -> bool),
    Shape(fn(&Shape) -> bool),
    Link(Link),
    RowPattern(fn(&RowPattern) -> bool),
    Term(fn(&Term) -> bool),
    Aggregate(&'static [AggregateFunction]),
    Operators(&'static [UnaryOperator], &'static [BinaryOperator]),
    Call(&'static [Function]),
    Expression(fn(&Expr) -> bool),
}

/// A hole of a kind's template in `probe.rs`, and the text that goes there.
pub(super) type Fill = (&'static str, &'static str);

/// How to try the feature with as little else as can be.
#[derive(Debug)]
pub(super) enum Examples {
    /// A plainest query of its kind. Those that the engine accepts carry all the other examples.
    Form(&'static [Fill]),
    /// Each is added to an accepted form of every kind that has its holes.
    Parts(&'static [&'static [Fill]]),
    /// Each is an expression, and what to write after it to make a condition.
    Expressions(&'static [(&'static str, &'static str)]),
    Aggregates(&'static [&'static str]),
}

impl Feature {
    pub fn is_in(&self, query: &Query) -> bool {
        let parts = || query.expressions().into_iter().flat_map(Expr::parts);
        match (&self.test, &query.body) {
            (Test::Query(test), _) => test(query),
            (Test::Window(test), Body::Window(window)) => test(window),
            (Test::Top(test), Body::Window(window)) => window.top.as_ref().is_some_and(test),
            (Test::Top(test), Body::Ranking(ranking)) => test(&ranking.top),
            (Test::Join(test), Body::Join(join)) => test(join),
            (Test::Pattern(test), Body::Pattern(pattern)) => test(pattern),
            (Test::Shape(test), Body::Pattern(pattern)) => {
                pattern.steps.iter().any(|step| test(&step.shape))
            }
            (Test::Link(link), Body::Pattern(pattern)) => pattern.links().contains(link),
            (Test::RowPattern(test), Body::RowPattern(rows)) => test(rows),
            (Test::Term(test), Body::RowPattern(rows)) => has_term(&rows.pattern, *test),
            (Test::Aggregate(functions), _) => {
                query.aggregates.iter().any(|each| functions.contains(&each.function))
            }
            (Test::Operators(unary, binary), _) => parts().any(|part| match &part.operation {
                Operation::Unary(operator, _) => unary.contains(operator),
                Operation::Binary(operator, ..) => binary.contains(operator),
                _ => false,
            }),
            (Test::Call(functions), _) => parts().any(|part| match &part.operation {
                Operation::Call(function, _) => functions.contains(function),
                _ => false,
            }),
            (Test::Expression(test), _) => parts().any(test),
            _ => false,
        }
    }
}

fn has_term(term: &Term, test: fn(&Term) -> bool) -> bool {
    let is_inside = match term {
        Term::Variable(_) => false,
        Term::Sequence(terms) | Term::Alternatives(terms) => {
            terms.iter().any(|each| has_term(each, test))
        }
        Term::Repeat { term, .. } => has_term(term, test),
    };
    is_inside || test(term)
}

impl PartialEq for Feature {
    fn eq(&self, other: &Feature) -> bool {
        (self.area, self.name) == (other.area, other.name)
    }
}

impl Eq for Feature {}

impl Hash for Feature {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.area, self.name).hash(state);
    }
}
