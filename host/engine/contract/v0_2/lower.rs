//! Checked queries in the contract's types.

use super::bindings::cepbench::engine::queries as wit;
use crate::model::{Field, Stream, Type, Value};
use crate::query as plan;

/// Converts between two enums whose variants have the same names.
macro_rules! same_variant {
    ($value:expr, $name:ident: $($variant:ident)+) => {
        match $value {
            $(plan::$name::$variant => wit::$name::$variant,)+
        }
    };
}

pub fn lower_streams(streams: &[Stream]) -> Vec<wit::StreamSchema> {
    let lower = |s: &Stream| wit::StreamSchema { name: s.name.clone(), fields: fields(&s.fields) };
    streams.iter().map(lower).collect()
}

/// `earliest_ns` is the time of the workload's earliest event, from which `start` and `stop` count.
pub fn lower_query(id: u32, query: &plan::Query, earliest_ns: i64) -> wit::Query {
    let mut nodes = Nodes::default();
    let aggregates = query.aggregates.iter().map(|aggregate| nodes.aggregate(aggregate)).collect();
    let body = nodes.body(&query.body);
    wit::Query {
        id,
        name: query.name.clone(),
        text: query.text.clone(),
        own_text: None,
        columns: fields(&query.columns),
        nodes: nodes.0,
        aggregates,
        body,
        emit: query.emit,
        start: query.start_ns.map(|ns| earliest_ns.saturating_add(ns)),
        stop: query.stop_ns.map(|ns| earliest_ns.saturating_add(ns)),
    }
}

/// The flat list that a query's expression trees are written into.
#[derive(Default)]
struct Nodes(Vec<wit::Node>);

impl Nodes {
    fn body(&mut self, body: &plan::Body) -> wit::Body {
        match body {
            plan::Body::Select(branches) => {
                wit::Body::Select(branches.iter().map(|branch| self.branch(branch)).collect())
            }
            plan::Body::Window(window) => wit::Body::Window(self.window(window)),
            plan::Body::Join(join) => wit::Body::Join(self.join(join)),
            plan::Body::Pattern(pattern) => wit::Body::Pattern(self.pattern(pattern)),
            plan::Body::Ranking(ranking) => wit::Body::Ranking(self.ranking(ranking)),
            plan::Body::RowPattern(pattern) => wit::Body::RowPattern(self.row_pattern(pattern)),
        }
    }

    fn branch(&mut self, branch: &plan::Branch) -> wit::Branch {
        wit::Branch {
            source: source(branch.source),
            filter: self.optional(&branch.filter),
            throttle: branch.throttle.as_ref().map(|throttle| wit::Throttle {
                duration: throttle.duration_ns,
                by: self.list(&throttle.by),
            }),
            items: self.list(&branch.items),
        }
    }

    fn window(&mut self, window: &plan::Window) -> wit::Window {
        wit::Window {
            source: source(window.source),
            filter: self.optional(&window.filter),
            span: match window.span {
                plan::Span::Tumbling(size) => wit::Span::Tumbling(extent(size)),
                plan::Span::Sliding(size) => wit::Span::Sliding(extent(size)),
                plan::Span::Hopping { length_ns, every_ns } => {
                    wit::Span::Hopping(wit::Hop { length: length_ns, every: every_ns })
                }
                plan::Span::Session { gap_ns } => wit::Span::Session(gap_ns),
                plan::Span::Running => wit::Span::Running,
            },
            group_by: self.list(&window.group_by),
            having: self.optional(&window.having),
            top: window.top.as_ref().map(|top| self.top(top)),
            items: self.list(&window.items),
        }
    }

    fn top(&mut self, top: &plan::Top) -> wit::Top {
        let keys = top.order_by.iter();
        let keys =
            keys.map(|key| wit::SortKey { expr: self.add(&key.expr), descending: key.descending });
        wit::Top {
            order_by: keys.collect(),
            limit: top.limit,
            with_ties: top.with_ties,
            by: self.list(&top.by),
        }
    }

    fn ranking(&mut self, ranking: &plan::Ranking) -> wit::Ranking {
        wit::Ranking {
            source: source(ranking.source),
            filter: self.optional(&ranking.filter),
            span: wit::Hop { length: ranking.length_ns, every: ranking.every_ns },
            top: self.top(&ranking.top),
            items: self.list(&ranking.items),
        }
    }

    fn join(&mut self, join: &plan::Join) -> wit::Join {
        wit::Join {
            left: source(join.left),
            right: source(join.right),
            outer: join.outer.map(|outer| same_variant!(outer, Outer: Left Right Full)),
            on: self.optional(&join.on),
            pairing: match join.pairing {
                plan::Pairing::Within(size) => wit::Pairing::Within(extent(size)),
                plan::Pairing::Lookup => wit::Pairing::Lookup,
            },
            filter: self.optional(&join.filter),
            items: self.list(&join.items),
        }
    }

    fn pattern(&mut self, pattern: &plan::Pattern) -> wit::Pattern {
        let atoms = pattern.atoms.iter().map(|atom| wit::Atom {
            source: source(atom.source),
            condition: self.optional(&atom.condition),
            partition_by: atom.partition_by.clone(),
        });
        wit::Pattern {
            atoms: atoms.collect(),
            steps: pattern.steps.iter().map(step).collect(),
            absent: pattern.absent.clone(),
            within: pattern.within.map(extent),
            keep: same_variant!(pattern.keep, Keep: All First Last),
            after_match: (pattern.after_match)
                .map(|clause| same_variant!(clause, AfterMatch: Consume Skip Once Stop)),
            target: pattern.target,
            filter: self.optional(&pattern.filter),
            items: self.list(&pattern.items),
        }
    }

    fn row_pattern(&mut self, pattern: &plan::RowPattern) -> wit::RowPattern {
        let variables = pattern.variables.iter().map(|variable| wit::Variable {
            name: variable.name.clone(),
            condition: self.optional(&variable.condition),
        });
        let mut terms = Vec::new();
        add_term(&mut terms, &pattern.pattern);
        wit::RowPattern {
            source: source(pattern.source),
            partition_by: pattern.partition_by.clone(),
            variables: variables.collect(),
            terms,
            within: pattern.within_ns,
            skip: match pattern.skip {
                plan::Skip::PastLastRow => wit::Skip::PastLastRow,
                plan::Skip::ToNextRow => wit::Skip::ToNextRow,
                plan::Skip::ToFirst(variable) => wit::Skip::ToFirst(variable),
                plan::Skip::ToLast(variable) => wit::Skip::ToLast(variable),
            },
            measures: self.list(&pattern.measures),
            filter: self.optional(&pattern.filter),
            items: self.list(&pattern.items),
        }
    }

    fn aggregate(&mut self, aggregate: &plan::Aggregate) -> wit::Aggregate {
        wit::Aggregate {
            function: aggregate.function.name().to_string(),
            arguments: self.list(&aggregate.arguments),
            filter: self.optional(&aggregate.filter),
            atom: aggregate.atom,
        }
    }

    fn optional(&mut self, expr: &Option<plan::Expr>) -> Option<wit::Expr> {
        expr.as_ref().map(|expr| self.add(expr))
    }

    fn list(&mut self, exprs: &[plan::Expr]) -> Vec<wit::Expr> {
        exprs.iter().map(|expr| self.add(expr)).collect()
    }

    fn add(&mut self, expr: &plan::Expr) -> wit::Expr {
        let operation = self.operation(&expr.operation);
        self.0.push(wit::Node { operation, value_type: value_type(expr.ty) });
        self.0.len() as u32 - 1
    }

    fn operation(&mut self, operation: &plan::Operation) -> wit::Operation {
        use plan::Operation as From;
        use wit::Operation as To;
        match operation {
            From::Literal(literal) => To::Literal(value(literal)),
            From::Current(part) => To::Current(attribute(*part)),
            From::Bound { slot, attribute: part } => {
                To::Bound(wit::BoundAttribute { slot: *slot, attribute: attribute(*part) })
            }
            From::Previous(parts) => To::Previous(parts.iter().map(|p| p.map(attribute)).collect()),
            From::Aggregate(place) => To::Aggregate(*place),
            From::GroupKey(place) => To::GroupKey(*place),
            From::WindowStart => To::WindowStart,
            From::WindowEnd => To::WindowEnd,
            From::Unary(operator, operand) => To::Unary(wit::Unary {
                operator: unary_operator(*operator),
                operand: self.add(operand),
            }),
            From::Binary(operator, left, right) => To::Binary(wit::Binary {
                operator: same_variant!(operator, BinaryOperator:
                    Add Subtract Multiply Divide Remainder Concat
                    Equal NotEqual Less LessOrEqual Greater GreaterOrEqual And Or Like),
                left: self.add(left),
                right: self.add(right),
            }),
            From::InList { needle, items } => {
                To::InList(wit::InList { needle: self.add(needle), items: self.list(items) })
            }
            From::Case { arms, otherwise } => {
                let arms = arms.iter().map(|(condition, outcome)| wit::CaseArm {
                    condition: self.add(condition),
                    outcome: self.add(outcome),
                });
                To::CaseWhen(wit::CaseWhen { arms: arms.collect(), otherwise: self.add(otherwise) })
            }
            From::Coalesce(items) => To::Coalesce(self.list(items)),
            From::Call(function, arguments) => To::Call(wit::Call {
                function: function.name().to_string(),
                arguments: self.list(arguments),
            }),
            From::RowNumber => To::RowNumber,
            From::Row(row) => To::Row(navigation(row)),
            From::Classifier => To::Classifier,
            From::MatchNumber => To::MatchNumber,
        }
    }
}

/// Writes a term after those that it is made of, and gives its place.
fn add_term(terms: &mut Vec<wit::Term>, term: &plan::Term) -> u32 {
    let mut add_all =
        |parts: &[plan::Term]| parts.iter().map(|part| add_term(terms, part)).collect();
    let lowered = match term {
        plan::Term::Variable(variable) => wit::Term::Variable(*variable),
        plan::Term::Sequence(parts) => wit::Term::Sequence(add_all(parts)),
        plan::Term::Alternatives(parts) => wit::Term::Alternatives(add_all(parts)),
        plan::Term::Repeat { term, min, max, greedy } => wit::Term::Repeat(wit::Quantified {
            term: add_term(terms, term),
            min: *min,
            max: *max,
            greedy: *greedy,
        }),
    };
    terms.push(lowered);
    terms.len() as u32 - 1
}

fn navigation(row: &plan::Navigation) -> wit::Navigation {
    wit::Navigation {
        variable: row.variable,
        position: match row.position {
            plan::Position::First(offset) => wit::Position::First(offset),
            plan::Position::Last(offset) => wit::Position::Last(offset),
        },
        back: row.back,
        attribute: attribute(row.attribute),
    }
}

fn unary_operator(operator: plan::UnaryOperator) -> wit::UnaryOperator {
    use plan::UnaryOperator as From;
    use wit::UnaryOperator as To;
    match operator {
        From::Negate => To::Negate,
        From::Not => To::Not,
        From::IsNull => To::IsNull,
        From::ToFloat => To::ToFloat,
        From::Abs => To::Abs,
        From::Length => To::Length,
        From::Lower => To::AsciiLower,
        From::Upper => To::AsciiUpper,
    }
}

fn step(step: &plan::Step) -> wit::Step {
    let lower_link = |link| same_variant!(link, Link: Strict Next Any);
    wit::Step {
        link: lower_link(step.link),
        guards: step.guards.clone(),
        shape: match &step.shape {
            &plan::Shape::Repeat { atom, min, max, link } => {
                wit::Shape::Repeat(wit::Repeat { atom, min, max, link: lower_link(link) })
            }
            plan::Shape::AllOf(atoms) => wit::Shape::AllOf(atoms.clone()),
            plan::Shape::OneOf(atoms) => wit::Shape::OneOf(atoms.clone()),
        },
    }
}

fn fields(fields: &[Field]) -> Vec<wit::Field> {
    let lower = |f: &Field| wit::Field { name: f.name.clone(), value_type: value_type(f.ty) };
    fields.iter().map(lower).collect()
}

fn value_type(ty: Type) -> wit::ValueType {
    match ty {
        Type::Int => wit::ValueType::Int,
        Type::Float => wit::ValueType::Float,
        Type::String => wit::ValueType::Text,
        Type::Bool => wit::ValueType::Boolean,
    }
}

fn value(value: &Value) -> wit::Value {
    match value {
        Value::Null => wit::Value::Null,
        Value::Bool(flag) => wit::Value::Boolean(*flag),
        Value::Int(number) => wit::Value::Int(*number),
        Value::Float(number) => wit::Value::Float(*number),
        Value::String(text) => wit::Value::Text(text.to_string()),
    }
}

fn source(source: plan::Source) -> wit::Source {
    match source {
        plan::Source::Raw(stream) => wit::Source::Raw(stream),
        plan::Source::Derived(query) => wit::Source::Derived(query),
    }
}

fn attribute(attribute: plan::Attribute) -> wit::Attribute {
    match attribute {
        plan::Attribute::Field(place) => wit::Attribute::Field(place),
        plan::Attribute::Time => wit::Attribute::Time,
    }
}

fn extent(extent: plan::Extent) -> wit::Extent {
    match extent {
        plan::Extent::DurationNs(ns) => wit::Extent::Duration(ns),
        plan::Extent::Events(count) => wit::Extent::Events(count),
    }
}
