//! Questions about a checked query that several parts of the host ask.

use super::plan::{
    BinaryOperator, Body, Expr, Extent, Join, Link, Network, Operation, Pairing, Pattern, Query,
    Shape, Source, Span, Window,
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
}

impl Query {
    pub fn kind(&self) -> &'static str {
        match &self.body {
            Body::Select(_) => "select",
            Body::Window(_) => "window",
            Body::Join(Join { pairing: Pairing::Lookup, .. }) => "lookup",
            Body::Join(_) => "join",
            Body::Pattern(_) => "pattern",
        }
    }

    /// The streams that it reads, each once.
    pub fn sources(&self) -> Vec<Source> {
        let mut sources: Vec<Source> = match &self.body {
            Body::Select(branches) => branches.iter().map(|branch| branch.source).collect(),
            Body::Window(window) => vec![window.source],
            Body::Join(join) => vec![join.left, join.right],
            Body::Pattern(pattern) => pattern.atoms.iter().map(|atom| atom.source).collect(),
        };
        sources.sort();
        sources.dedup();
        sources
    }

    /// Each of its outermost expressions.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = self.aggregates.iter().flat_map(|each| &each.argument).collect();
        match &self.body {
            Body::Select(branches) => {
                all.extend(
                    branches.iter().flat_map(|branch| branch.filter.iter().chain(&branch.items)),
                );
            }
            Body::Window(Window { filter, group_by, having, top, items, .. }) => {
                all.extend(filter.iter().chain(group_by).chain(having).chain(items));
                all.extend(top.iter().map(|top| &top.order_by));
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
            Body::Select(_) | Body::Join(Join { pairing: Pairing::Lookup, .. }) => None,
            Body::Join(Join { pairing: Pairing::Within(extent), .. }) => Some(*extent),
            Body::Pattern(pattern) => pattern.within,
            Body::Window(window) => match window.span {
                Span::Tumbling(extent) | Span::Sliding(extent) => Some(extent),
                Span::Hopping { length_ns, every_ns } => return length_ns.max(every_ns),
                Span::Session { gap_ns } => return gap_ns,
            },
        };
        match extent {
            Some(Extent::DurationNs(ns)) => ns,
            Some(Extent::Events(_)) | None => 0,
        }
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
            Operation::Coalesce(options) => options.iter().collect(),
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
