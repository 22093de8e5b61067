//! Questions about a checked query that several parts of the host ask.

use super::plan::{
    BinaryOperator, Body, Expr, Extent, Join, Link, Network, Operation, Outer, Pairing, Pattern,
    Query, Ranking, RowPattern, Shape, Source, Span, Top, Window,
};
use crate::model::Field;

impl Source {
    /// The query that it is the results of, if it is derived.
    pub fn query(self) -> Option<usize> {
        match self {
            Source::Raw(_) => None,
            Source::Derived(query) => Some(query as usize),
        }
    }
}

impl Network {
    pub fn name(&self, source: Source) -> &str {
        match source {
            Source::Raw(stream) => &self.streams[stream as usize].name,
            Source::Derived(query) => &self.queries[query as usize].name,
        }
    }

    pub fn fields(&self, source: Source) -> &[Field] {
        match source {
            Source::Raw(stream) => &self.streams[stream as usize].fields,
            Source::Derived(query) => &self.queries[query as usize].columns,
        }
    }

    /// For each query, whether a result with a trigger is decidable before the watermark reaches its
    /// time. That is so where the order of events cannot change it, all the way from the raw streams.
    pub fn order_free_queries(&self) -> Vec<bool> {
        let mut is_order_free: Vec<bool> = Vec::new();
        for query in &self.queries {
            let by_kind = match &query.body {
                Body::Join(join) => matches!(join.pairing, Pairing::Within(Extent::DurationNs(_))),
                _ => query.is_stateless(),
            };
            let mut feeders = query.sources().into_iter().filter_map(Source::query);
            let by_sources = feeders.all(|feeder| is_order_free[feeder]);
            is_order_free.push(by_kind && by_sources);
        }
        is_order_free
    }
}

impl Query {
    pub fn kind(&self) -> &'static str {
        match &self.body {
            Body::Select(_) => "select",
            Body::Window(_) => "window",
            Body::Join(Join { pairing: Pairing::Lookup, .. }) => "lookup",
            Body::Join(_) => "join",
            Body::Pattern(_) => "pattern",
            Body::Ranking(_) => "ranking",
            Body::RowPattern(_) => "row pattern",
        }
    }

    /// Whether each result depends on one event alone.
    pub fn is_stateless(&self) -> bool {
        match &self.body {
            Body::Select(branches) => branches.iter().all(|branch| branch.throttle.is_none()),
            _ => false,
        }
    }

    /// The streams that it reads, each once.
    pub fn sources(&self) -> Vec<Source> {
        let mut sources: Vec<Source> = match &self.body {
            Body::Select(branches) => branches.iter().map(|branch| branch.source).collect(),
            Body::Window(window) => vec![window.source],
            Body::Join(join) => vec![join.left, join.right],
            Body::Pattern(pattern) => pattern.atoms.iter().map(|atom| atom.source).collect(),
            Body::Ranking(ranking) => vec![ranking.source],
            Body::RowPattern(pattern) => vec![pattern.source],
        };
        sources.sort();
        sources.dedup();
        sources
    }

    /// Each of its outermost expressions.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = Vec::new();
        for aggregate in &self.aggregates {
            all.extend(aggregate.arguments.iter().chain(&aggregate.filter));
        }
        match &self.body {
            Body::Select(branches) => {
                for branch in branches {
                    all.extend(branch.filter.iter().chain(&branch.items));
                    all.extend(branch.throttle.iter().flat_map(|throttle| &throttle.by));
                }
            }
            Body::Ranking(Ranking { filter, top, items, .. }) => {
                all.extend(filter.iter().chain(top.expressions()).chain(items));
            }
            Body::RowPattern(RowPattern { variables, measures, filter, items, .. }) => {
                all.extend(variables.iter().flat_map(|variable| &variable.condition));
                all.extend(measures.iter().chain(filter).chain(items));
            }
            Body::Window(Window { filter, group_by, having, top, items, .. }) => {
                all.extend(filter.iter().chain(group_by).chain(having).chain(items));
                all.extend(top.iter().flat_map(Top::expressions));
            }
            Body::Join(Join { on, filter, items, .. }) => {
                all.extend(on.iter().chain(filter).chain(items))
            }
            Body::Pattern(Pattern { atoms, filter, items, .. }) => {
                all.extend(
                    atoms.iter().flat_map(|atom| &atom.condition).chain(filter).chain(items),
                );
            }
        }
        all
    }

    /// The longest duration of a span that the query measures from an event's time.
    pub fn reach_ns(&self) -> i64 {
        let extent = match &self.body {
            Body::Select(branches) => {
                let throttles = branches.iter().flat_map(|branch| &branch.throttle);
                return throttles.map(|throttle| throttle.duration_ns).max().unwrap_or(0);
            }
            Body::Ranking(ranking) => return ranking.length_ns.max(ranking.every_ns),
            Body::RowPattern(pattern) => return pattern.within_ns.unwrap_or(0),
            Body::Join(Join { pairing: Pairing::Lookup, .. }) => None,
            Body::Join(Join { pairing: Pairing::Within(extent), .. }) => Some(*extent),
            Body::Pattern(pattern) => pattern.within,
            Body::Window(window) => match window.span {
                Span::Tumbling(extent) | Span::Sliding(extent) => Some(extent),
                Span::Hopping { length_ns, every_ns } => return length_ns.max(every_ns),
                Span::Session { gap_ns } => return gap_ns,
                Span::Running => None,
            },
        };
        match extent {
            Some(Extent::DurationNs(ns)) => ns,
            Some(Extent::Events(_)) | None => 0,
        }
    }
}

impl Span {
    /// The length and the hop, if its windows lie at fixed times.
    pub fn hops_ns(self) -> Option<(i64, i64)> {
        match self {
            Span::Tumbling(Extent::DurationNs(length_ns)) => Some((length_ns, length_ns)),
            Span::Hopping { length_ns, every_ns } => Some((length_ns, every_ns)),
            _ => None,
        }
    }
}

impl Top {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.order_by.iter().map(|key| &key.expr).chain(&self.by)
    }
}

impl Pattern {
    /// The links that can count: those that hold between two events of a match.
    pub fn links(&self) -> Vec<Link> {
        let mut links = Vec::new();
        for (place, step) in self.steps.iter().enumerate() {
            if place > 0 || matches!(step.shape, Shape::AllOf(_)) {
                links.push(step.link);
            }
            if let Shape::Repeat { max, link, .. } = step.shape
                && max != Some(1)
            {
                links.push(link);
            }
        }
        links
    }
}

impl Shape {
    /// The atoms that can fill the step.
    pub fn atoms(&self) -> &[u32] {
        match self {
            Shape::Repeat { atom, .. } => std::slice::from_ref(atom),
            Shape::AllOf(atoms) | Shape::OneOf(atoms) => atoms,
        }
    }
}

impl Expr {
    /// The expressions directly below this one.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.operation {
            Operation::Unary(_, operand) => vec![operand],
            Operation::Binary(_, left, right) => vec![left, right],
            Operation::InList { needle, items } => [&**needle].into_iter().chain(items).collect(),
            Operation::Case { arms, otherwise } => {
                arms.iter().flat_map(|(when, then)| [when, then]).chain([&**otherwise]).collect()
            }
            Operation::Coalesce(all) | Operation::Call(_, all) => all.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The conditions that must all hold for this one to hold: the operands of its `AND`s.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match &self.operation {
            Operation::Binary(BinaryOperator::And, left, right) => {
                [left.conjuncts(), right.conjuncts()].concat()
            }
            _ => vec![self],
        }
    }

    /// In a join, whether it reads the left event and whether it reads the right.
    pub fn sides_read(&self) -> [bool; 2] {
        [0, 1].map(|side| {
            self.parts()
                .any(|part| matches!(part.operation, Operation::Bound { slot, .. } if slot == side))
        })
    }

    /// In a join, the left and right halves of an equality between the two events.
    pub fn equated_sides(&self) -> Option<[&Expr; 2]> {
        let Operation::Binary(BinaryOperator::Equal, a, b) = &self.operation else { return None };
        match (a.sides_read(), b.sides_read()) {
            ([true, false], [false, true]) => Some([a, b]),
            ([false, true], [true, false]) => Some([b, a]),
            _ => None,
        }
    }

    /// This expression and all those below it.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.operands());
            Some(part)
        })
    }
}

impl Join {
    /// Whether the unpaired events of the left side give results, and whether those of the right do.
    pub fn outer_sides(&self) -> [bool; 2] {
        match self.outer {
            None => [false, false],
            Some(Outer::Left) => [true, false],
            Some(Outer::Right) => [false, true],
            Some(Outer::Full) => [true, true],
        }
    }

    /// The conditions that `ON` joins with `AND`.
    pub fn conditions(&self) -> Vec<&Expr> {
        self.on.iter().flat_map(Expr::conjuncts).collect()
    }

    /// Whether `ON` relates the two events by equalities alone.
    pub fn relates_by_keys(&self) -> bool {
        let is_key = |condition: &&Expr| {
            condition.sides_read() != [true, true] || condition.equated_sides().is_some()
        };
        self.conditions().iter().all(is_key)
    }
}
