//! Every feature: how to tell that a query has it, and the examples that try it alone.

use super::feature::Examples::{Aggregates, Expressions, Form, Parts};
use super::feature::{Examples, Feature, Test};
use crate::model::{Type, Value};
use crate::query::{
    AfterMatch, AggregateFunction as Aggregate, Attribute, BinaryOperator as Binary, Body, Expr,
    Extent, Function, Keep, Link, Navigation, Operation, Outer, Pairing, Pattern, Position, Query,
    Shape, Skip, Source, Span, Term, UnaryOperator as Unary, Window,
};

pub fn features_of(query: &Query) -> Vec<&'static Feature> {
    FEATURES.iter().filter(|feature| feature.is_in(query)).collect()
}

const fn row(area: &'static str, name: &'static str, test: Test, examples: Examples) -> Feature {
    Feature { area, name, test, examples }
}

#[rustfmt::skip]
pub static FEATURES: &[Feature] = &[
    row("select", "any select", Test::Query(|q| matches!(q.body, Body::Select(_))),
        Form(&[])),
    row("select", "UNION ALL", Test::Query(|q| matches!(&q.body, Body::Select(all) if all.len() > 1)),
        Parts(&[&[("after", "UNION ALL SELECT v FROM B")]])),
    row("select", "THROTTLE", Test::Query(|q| matches!(&q.body, Body::Select(all) if all.iter().any(|b| b.throttle.is_some()))),
        Parts(&[&[("after", "THROTTLE 6ms")], &[("after", "THROTTLE 9ms BY a.k")]])),

    row("window", "TUMBLING duration", Test::Window(|w| matches!(w.span, Span::Tumbling(Extent::DurationNs(_)))),
        Form(&[("span", "TUMBLING 15ms")])),
    row("window", "TUMBLING n EVENTS", Test::Window(|w| matches!(w.span, Span::Tumbling(Extent::Events(_)))),
        Form(&[("span", "TUMBLING 4 EVENTS")])),
    row("window", "SLIDING duration", Test::Window(|w| matches!(w.span, Span::Sliding(Extent::DurationNs(_)))),
        Form(&[("span", "SLIDING 12ms")])),
    row("window", "SLIDING n EVENTS", Test::Window(|w| matches!(w.span, Span::Sliding(Extent::Events(_)))),
        Form(&[("span", "SLIDING 4 EVENTS")])),
    row("window", "HOPPING", Test::Window(|w| matches!(w.span, Span::Hopping { .. })),
        Form(&[("span", "HOPPING 15ms EVERY 6ms")])),
    row("window", "SESSION", Test::Window(|w| matches!(w.span, Span::Session { .. })),
        Form(&[("span", "SESSION 4ms")])),
    row("window", "RUNNING", Test::Window(|w| w.span == Span::Running),
        Form(&[("span", "RUNNING")])),
    row("window", "GROUP BY", Test::Window(|w| !w.group_by.is_empty()),
        Parts(&[&[("key", "a.k"), ("column", "a.k")]])),
    row("window", "HAVING", Test::Window(|w| w.having.is_some()),
        Parts(&[&[("after", "HAVING count(*) > 2")]])),
    row("window", "ORDER BY .. LIMIT", Test::Window(|w| w.top.is_some()),
        Parts(&[&[("span", "TUMBLING 15ms"), ("key", "a.k"), ("top", "count(*) DESC LIMIT 2")]])),
    row("window", "window_start, window_end", Test::Expression(|e| matches!(e.operation, Operation::WindowStart | Operation::WindowEnd)),
        Parts(&[&[("span", "TUMBLING 15ms"), ("column", "window_start, window_end")]])),
    row("window", "fields of the last event", Test::Window(reads_last_event),
        Parts(&[&[("span", "SLIDING 12ms"), ("column", "a.n")]])),

    row("ranking", "top events of a window", Test::Query(|q| matches!(q.body, Body::Ranking(_))),
        Form(&[])),
    row("top", "several sort keys", Test::Top(|t| t.order_by.len() > 1),
        Parts(&[&[("order", "a.v DESC, a.k LIMIT 2")], &[("span", "TUMBLING 15ms"), ("key", "a.v"), ("top", "count(*), a.v DESC LIMIT 2")]])),
    row("top", "WITH TIES", Test::Top(|t| t.with_ties),
        Parts(&[&[("order", "a.v LIMIT 1 WITH TIES")], &[("span", "TUMBLING 15ms"), ("key", "a.v"), ("top", "count(*) LIMIT 1 WITH TIES")]])),
    row("top", "LIMIT .. BY", Test::Top(|t| !t.by.is_empty()),
        Parts(&[&[("order", "a.v LIMIT 1 BY a.k")], &[("span", "TUMBLING 15ms"), ("key", "a.k, a.v"), ("top", "count(*) LIMIT 1 BY a.k")]])),
    row("top", "row_number", Test::Expression(|e| e.operation == Operation::RowNumber),
        Parts(&[&[("order", "a.v LIMIT 3"), ("column", "row_number()")], &[("span", "TUMBLING 15ms"), ("key", "a.k"), ("top", "count(*) LIMIT 2"), ("column", "row_number()")]])),

    row("join", "WITHIN duration", Test::Join(|j| matches!(j.pairing, Pairing::Within(Extent::DurationNs(_)))),
        Form(&[("join", "JOIN"), ("within", "6ms")])),
    row("join", "WITHIN n EVENTS", Test::Join(|j| matches!(j.pairing, Pairing::Within(Extent::Events(_)))),
        Form(&[("join", "JOIN"), ("within", "3 EVENTS")])),
    row("join", "LOOKUP", Test::Join(|j| j.pairing == Pairing::Lookup),
        Form(&[("join", "LOOKUP")])),
    row("join", "LEFT JOIN", Test::Join(|j| j.outer == Some(Outer::Left) && j.pairing != Pairing::Lookup),
        Parts(&[&[("join", "LEFT JOIN"), ("within", "4ms")]])),
    row("join", "RIGHT JOIN", Test::Join(|j| j.outer == Some(Outer::Right)),
        Parts(&[&[("join", "RIGHT JOIN"), ("within", "4ms")]])),
    row("join", "FULL JOIN", Test::Join(|j| j.outer == Some(Outer::Full)),
        Parts(&[&[("join", "FULL JOIN"), ("within", "4ms")]])),
    row("join", "LEFT LOOKUP", Test::Join(|j| j.outer.is_some() && j.pairing == Pairing::Lookup),
        Parts(&[&[("join", "LEFT LOOKUP"), ("within", "")]])),
    row("join", "self-join", Test::Join(|j| j.left == j.right),
        Parts(&[&[("right", "A")]])),
    row("join", "ON beyond equalities", Test::Join(|j| !j.relates_by_keys()),
        Parts(&[&[("test", "a.v < b.v")]])),

    row("pattern", "any pattern", Test::Pattern(|_| true),
        Form(&[])),
    row("pattern", "STRICT", Test::Link(Link::Strict),
        Parts(&[&[("link", "STRICT")]])),
    row("pattern", "NEXT", Test::Link(Link::Next),
        Parts(&[&[("link", "NEXT")]])),
    row("pattern", "ANY", Test::Link(Link::Any),
        Parts(&[&[("link", "ANY"), ("within", "8ms")]])),
    row("pattern", "three or more steps", Test::Pattern(|p| p.steps.len() > 2),
        Parts(&[&[("steps", "A c -> B b")]])),
    row("pattern", "repeats", Test::Shape(|s| matches!(s, Shape::Repeat { max, .. } if *max != Some(1))),
        Parts(&[&[("steps", "B b{1,3}")]])),
    row("pattern", "optional steps", Test::Shape(|s| matches!(s, Shape::Repeat { min: 0, .. })),
        Parts(&[&[("steps", "A c? -> B b")]])),
    row("pattern", "AND groups", Test::Shape(|s| matches!(s, Shape::AllOf(_))),
        Parts(&[&[("steps", "(B b AND A c)")]])),
    row("pattern", "OR groups", Test::Shape(|s| matches!(s, Shape::OneOf(_))),
        Parts(&[&[("steps", "(B b OR A c)")]])),
    row("pattern", "NOT between steps", Test::Pattern(|p| p.steps.iter().any(|step| !step.guards.is_empty())),
        Parts(&[&[("steps", "NOT A c -> B b")]])),
    row("pattern", "NOT at the end", Test::Pattern(|p| !p.absent.is_empty()),
        Parts(&[&[("steps", "B b -> NOT A c"), ("within", "4ms")]])),
    row("pattern", "conditions on earlier steps", Test::Pattern(reads_earlier_steps),
        Parts(&[&[("steps", "B b[v > a.v]")]])),
    row("pattern", "prev", Test::Expression(|e| matches!(e.operation, Operation::Previous(_))),
        Parts(&[
            &[("steps", "B b[v > prev(v)]")],
            &[("steps", "A b[v > prev(v)]")],
            &[("steps", "A c -> B b[v > prev(v)]")],
        ])),
    row("pattern", "PARTITION BY", Test::Pattern(|p| !p.atoms[0].partition_by.is_empty()),
        Parts(&[&[("key", "k")]])),
    row("pattern", "WITHIN duration", Test::Pattern(|p| matches!(p.within, Some(Extent::DurationNs(_)))),
        Parts(&[&[("within", "3ms")]])),
    row("pattern", "WITHIN n EVENTS", Test::Pattern(|p| matches!(p.within, Some(Extent::Events(_)))),
        Parts(&[&[("within", "3 EVENTS")]])),
    row("pattern", "no WITHIN", Test::Pattern(|p| p.within.is_none()),
        Parts(&[&[("within", "")]])),
    row("pattern", "KEEP FIRST", Test::Pattern(|p| p.keep == Keep::First),
        Parts(&[&[("after", "KEEP FIRST")]])),
    row("pattern", "KEEP LAST", Test::Pattern(|p| p.keep == Keep::Last),
        Parts(&[&[("after", "KEEP LAST")]])),
    row("pattern", "AFTER MATCH CONSUME", Test::Pattern(|p| p.after_match == Some(AfterMatch::Consume)),
        Parts(&[&[("after", "AFTER MATCH CONSUME")]])),
    row("pattern", "AFTER MATCH SKIP", Test::Pattern(|p| p.after_match == Some(AfterMatch::Skip)),
        Parts(&[&[("after", "AFTER MATCH SKIP")]])),
    row("pattern", "AFTER MATCH ONCE", Test::Pattern(|p| p.after_match == Some(AfterMatch::Once)),
        Parts(&[&[("after", "AFTER MATCH ONCE")]])),
    row("pattern", "AFTER MATCH STOP", Test::Pattern(|p| p.after_match == Some(AfterMatch::Stop)),
        Parts(&[&[("after", "AFTER MATCH STOP")]])),
    row("pattern", "TARGET", Test::Pattern(|p| p.target.is_some()),
        Parts(&[&[("after", "TARGET b")]])),
    row("pattern", "WHERE", Test::Pattern(|p| p.filter.is_some()),
        Parts(&[&[("after", "WHERE b.v > a.v")]])),

    row("row pattern", "any MATCH_RECOGNIZE", Test::RowPattern(|_| true),
        Form(&[])),
    row("row pattern", "PARTITION BY", Test::RowPattern(|r| !r.partition_by.is_empty()),
        Parts(&[&[("key", "k")]])),
    row("row pattern", "greedy quantifiers", Test::Term(|t| matches!(t, Term::Repeat { greedy: true, .. })),
        Parts(&[&[("term", "a{1,3} b")], &[("term", "a b+")]])),
    row("row pattern", "reluctant quantifiers", Test::Term(|t| matches!(t, Term::Repeat { greedy: false, .. })),
        Parts(&[&[("term", "a+? b")]])),
    row("row pattern", "quantified groups", Test::Term(|t| matches!(t, Term::Repeat { term, .. } if !matches!(**term, Term::Variable(_)))),
        Parts(&[&[("term", "(a b)+")]])),
    row("row pattern", "|, PERMUTE", Test::Term(|t| matches!(t, Term::Alternatives(_))),
        Parts(&[&[("term", "a (b | c c)")], &[("term", "PERMUTE(a, b)")]])),
    row("row pattern", "WITHIN", Test::RowPattern(|r| r.within_ns.is_some()),
        Parts(&[&[("within", "3ms")]])),
    row("row pattern", "SKIP TO NEXT ROW", Test::RowPattern(|r| r.skip == Skip::ToNextRow),
        Parts(&[&[("skip", "TO NEXT ROW")]])),
    row("row pattern", "SKIP TO a variable", Test::RowPattern(|r| matches!(r.skip, Skip::ToFirst(_) | Skip::ToLast(_))),
        Parts(&[&[("term", "a b b"), ("skip", "TO FIRST b")], &[("term", "a b b"), ("skip", "TO LAST b")]])),
    row("row pattern", "FIRST, LAST", Test::Expression(|e| matches!(e.operation, Operation::Row(row) if row.position != Position::Last(0))),
        Parts(&[&[("term", "a a b"), ("measure", "FIRST(a.v)")], &[("term", "a a b"), ("measure", "LAST(a.v, 1)")]])),
    row("row pattern", "PREV", Test::Expression(|e| matches!(e.operation, Operation::Row(Navigation { back: 1.., .. }))),
        Parts(&[&[("test", "a.v > PREV(a.v)")]])),
    row("row pattern", "CLASSIFIER", Test::Expression(|e| e.operation == Operation::Classifier),
        Parts(&[&[("measure", "CLASSIFIER()")]])),
    row("row pattern", "MATCH_NUMBER", Test::Expression(|e| e.operation == Operation::MatchNumber),
        Parts(&[&[("measure", "MATCH_NUMBER()")]])),
    row("row pattern", "WHERE", Test::RowPattern(|r| r.filter.is_some()),
        Parts(&[&[("after", "WHERE n > 30")]])),

    row("aggregate", "count", Test::Aggregate(&[Aggregate::Count]),
        Aggregates(&["count(a.v)"])),
    row("aggregate", "count(DISTINCT)", Test::Aggregate(&[Aggregate::CountDistinct]),
        Aggregates(&["count(DISTINCT a.v)"])),
    row("aggregate", "sum, avg", Test::Aggregate(&[Aggregate::Sum, Aggregate::Avg]),
        Aggregates(&["sum(a.v)", "avg(a.v)"])),
    row("aggregate", "min, max", Test::Aggregate(&[Aggregate::Min, Aggregate::Max]),
        Aggregates(&["min(a.v)", "max(a.v)"])),
    row("aggregate", "first, last", Test::Aggregate(&[Aggregate::First, Aggregate::Last]),
        Parts(&[&[("count", "first(a.v), last(a.v)")], &[("steps", "B b"), ("aggregate", "first(a.v), last(a.v)")]])),
    row("aggregate", "stddev, var", Test::Aggregate(&[Aggregate::StddevSamp, Aggregate::StddevPop, Aggregate::VarSamp, Aggregate::VarPop]),
        Aggregates(&["stddev_samp(a.x)", "stddev_pop(a.x)", "var_samp(a.x)", "var_pop(a.x)"])),
    row("aggregate", "percentile, median", Test::Aggregate(&[Aggregate::Percentile, Aggregate::Median]),
        Aggregates(&["percentile(a.v, 0.75)", "median(a.x)"])),
    row("aggregate", "min_by, max_by", Test::Aggregate(&[Aggregate::MinBy, Aggregate::MaxBy]),
        Aggregates(&["min_by(a.n, a.v)", "max_by(a.k, a.v)"])),
    row("aggregate", "ema", Test::Aggregate(&[Aggregate::Ema]),
        Aggregates(&["ema(a.x, 0.25)"])),
    row("aggregate", "FILTER", Test::Query(|q| q.aggregates.iter().any(|each| each.filter.is_some())),
        Aggregates(&["count(a.v) FILTER (WHERE a.v > 2)"])),

    row("expression", "= !=", Test::Operators(&[], &[Binary::Equal, Binary::NotEqual]),
        Expressions(&[("a.k = 'p'", ""), ("a.v != 2", "")])),
    row("expression", "< <= > >= BETWEEN", Test::Operators(&[], &[Binary::Less, Binary::LessOrEqual, Binary::Greater, Binary::GreaterOrEqual]),
        Expressions(&[("a.v < 3", ""), ("a.v <= 3", ""), ("a.v > 2", ""), ("a.v >= 2", "")])),
    row("expression", "AND", Test::Operators(&[], &[Binary::And]),
        Expressions(&[("a.v > 1 AND a.n > 20", "")])),
    row("expression", "OR, NOT", Test::Operators(&[Unary::Not], &[Binary::Or]),
        Expressions(&[("(a.v > 3 OR a.n > 60)", ""), ("NOT a.v > 3", "")])),
    row("expression", "+ - *", Test::Operators(&[Unary::Negate], &[Binary::Add, Binary::Subtract, Binary::Multiply]),
        Expressions(&[("-a.v * 3 + a.n - 1", " > 30")])),
    row("expression", "/ %", Test::Operators(&[], &[Binary::Divide, Binary::Remainder]),
        Expressions(&[("a.n / a.v", " > 9"), ("a.n % a.v", " > 0")])),
    row("expression", "abs", Test::Operators(&[Unary::Abs], &[]),
        Expressions(&[("abs(a.v)", " > 1")])),
    row("expression", "|| length lower upper", Test::Operators(&[Unary::Length, Unary::Lower, Unary::Upper], &[Binary::Concat]),
        Expressions(&[("a.k || 'q'", " = 'pq'"), ("length(a.k)", " = 2"), ("lower(a.k)", " = 'p'"), ("upper(a.k)", " = 'P'")])),
    row("expression", "LIKE", Test::Operators(&[], &[Binary::Like]),
        Expressions(&[("a.k LIKE 'p%'", "")])),
    row("expression", "IN", Test::Expression(|e| matches!(e.operation, Operation::InList { .. })),
        Expressions(&[("a.v IN (1, 2, 5)", "")])),
    row("expression", "IS NULL", Test::Operators(&[Unary::IsNull], &[]),
        Expressions(&[("a.v IS NULL", "")])),
    row("expression", "CASE, coalesce", Test::Expression(|e| matches!(e.operation, Operation::Case { .. } | Operation::Coalesce(_))),
        Expressions(&[("CASE WHEN a.v > 2 THEN a.n ELSE a.v END", " > 1"), ("coalesce(a.v, 9)", " > 2")])),
    row("expression", "NULL", Test::Expression(|e| e.operation == Operation::Literal(Value::Null)),
        Expressions(&[("(a.v > 2 OR NULL)", "")])),
    row("expression", "floats", Test::Expression(|e| e.ty == Type::Float),
        Expressions(&[("a.x", " > 0.5"), ("a.x > a.v", "")])),
    row("expression", "event time", Test::Expression(reads_time),
        Expressions(&[("a.time", " > 40ms")])),

    row("function", "CAST", Test::Call(&[Function::ToInt, Function::ToFloat, Function::ToString, Function::ToBool]),
        Expressions(&[("CAST(a.x AS int)", " = 1"), ("CAST(a.s AS float)", " > 2.0"), ("CAST(a.v AS string)", " = '2'"), ("CAST(a.v AS bool)", "")])),
    row("function", "floor, ceil, round", Test::Call(&[Function::Floor, Function::Ceil, Function::Round]),
        Expressions(&[("floor(a.x)", " = 1.0"), ("ceil(a.x)", " = 1.0"), ("round(a.x, 1)", " > 0.75")])),
    row("function", "sqrt, exp, ln, pow", Test::Call(&[Function::Sqrt, Function::Exp, Function::Ln, Function::Pow]),
        Expressions(&[("sqrt(a.x)", " > 1.1"), ("exp(a.x)", " > 2.0"), ("ln(a.x)", " > 0.1"), ("pow(a.x, 3.0)", " > 1.1")])),
    row("function", "trigonometry", Test::Call(&[Function::Sin, Function::Cos, Function::Asin, Function::Atan2, Function::Radians]),
        Expressions(&[("sin(a.x)", " > 0.4"), ("cos(a.x)", " > 0.4"), ("asin(a.x)", " > 0.1"), ("atan2(a.x, -1.0)", " > 0.4"), ("radians(a.x)", " > 0.01")])),
    row("function", "least, greatest", Test::Call(&[Function::Least, Function::Greatest]),
        Expressions(&[("least(a.v, 3)", " = 3"), ("greatest(a.v, 3)", " = 3")])),
    row("function", "substr, strpos, split_part", Test::Call(&[Function::Substr, Function::Strpos, Function::SplitPart]),
        Expressions(&[("substr(a.s, 2, 2)", " = '0.'"), ("strpos(a.s, '.')", " = 3"), ("split_part(a.s, '.', 1)", " = '10'")])),
    row("function", "regular expressions", Test::Call(&[Function::RegexpLike, Function::RegexpExtract]),
        Expressions(&[("regexp_like(a.s, '^1[0-9]+[.]')", ""), ("regexp_extract(a.s, '([0-9]+)[.]', 1)", " = '10'")])),
    row("function", "cidr_match", Test::Call(&[Function::CidrMatch]),
        Expressions(&[("cidr_match(a.s, '10.0.0.0/16', '2001:db8::/32')", "")])),
    row("function", "array_contains", Test::Call(&[Function::ArrayContains]),
        Expressions(&[("array_contains(a.s, 3)", "")])),
    row("function", "parts of a date", Test::Call(&[Function::Year, Function::Month, Function::Day, Function::Hour, Function::Minute, Function::DayOfWeek]),
        Expressions(&[("year(a.date)", " > 1975"), ("month(a.date)", " > 6"), ("day(a.date)", " > 15"), ("hour(a.date)", " > 11"), ("minute(a.date)", " > 29"), ("day_of_week(a.date)", " > 3")])),

    row("network", "derived streams", Test::Query(|q| q.sources().into_iter().any(|source| matches!(source, Source::Derived(_)))),
        Parts(&[&[("source", "feed")]])),
    row("network", "emit = false", Test::Query(|q| !q.emit),
        Parts(&[&[("emit", "false")]])),
    row("network", "start", Test::Query(|q| q.start_ns.is_some()),
        Parts(&[&[("start", "41ms")]])),
    row("network", "stop", Test::Query(|q| q.stop_ns.is_some()),
        Parts(&[&[("stop", "67ms")]])),
];

fn reads_last_event(window: &Window) -> bool {
    let mut parts = window.items.iter().chain(&window.having).flat_map(Expr::parts);
    parts.any(|part| matches!(part.operation, Operation::Current(_)))
}

fn reads_earlier_steps(pattern: &Pattern) -> bool {
    let mut parts = pattern.atoms.iter().flat_map(|atom| &atom.condition).flat_map(Expr::parts);
    parts.any(|part| matches!(part.operation, Operation::Bound { .. } | Operation::Aggregate(_)))
}

fn reads_time(expr: &Expr) -> bool {
    match expr.operation {
        Operation::Current(attribute)
        | Operation::Bound { attribute, .. }
        | Operation::Row(Navigation { attribute, .. }) => attribute == Attribute::Time,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_function_and_aggregate_belongs_to_a_feature() {
        let (mut functions, mut aggregates) = (Vec::new(), Vec::new());
        for feature in FEATURES {
            match feature.test {
                Test::Call(some) => functions.extend_from_slice(some),
                Test::Aggregate(some) => aggregates.extend_from_slice(some),
                _ => {}
            }
        }
        functions.sort();
        aggregates.sort();
        assert_eq!((&functions[..], &aggregates[..]), (Function::ALL, Aggregate::ALL));
    }
}
