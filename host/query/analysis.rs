//! What can be said of a network without running it: parts that do nothing, and state with no bound.

use super::functions::AggregateFunction;
use super::plan::{
    AfterMatch, Aggregate, Body, Expr, Extent, Keep, Link, Network, Operation, Pairing, Pattern,
    Query, RowPattern, Shape, Source, Span, Term,
};
use crate::model::Type;

/// Something valid that the author may not intend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remark {
    pub concern: Concern,
    pub subject: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    UnreadStream,
    Unreachable,
    DeadEnd,
    EndlessAttempts,
    EndlessLookup,
    EndlessValues,
    Combinations,
    StatePerKey,
}

impl Concern {
    /// Whether it is most likely a mistake, rather than a cost to know of.
    pub fn is_warning(self) -> bool {
        !matches!(self, Concern::Combinations | Concern::StatePerKey)
    }

    pub fn title(self) -> &'static str {
        match self {
            Concern::UnreadStream => "streams that nothing reads",
            Concern::Unreachable => "unreachable queries",
            Concern::DeadEnd => "dead ends",
            Concern::EndlessAttempts => "unbounded state in patterns",
            Concern::EndlessLookup => "unbounded state in lookups",
            Concern::EndlessValues => "unbounded state in running windows",
            Concern::Combinations => "patterns whose attempts can double with each event",
            Concern::StatePerKey => "state bounded only by the number of keys",
        }
    }

    /// The cause and the remedy.
    pub fn advice(self) -> &'static str {
        match self {
            Concern::UnreadStream => {
                "their events are delivered for nothing; read them, or remove them"
            }
            Concern::Unreachable => {
                "a stream that they need has no events, or none by their `start`; check the sources"
            }
            Concern::DeadEnd => {
                "they have `emit = false` and feed no query that emits; emit or remove them"
            }
            Concern::EndlessAttempts => "attempts may wait or grow for ever; add WITHIN",
            Concern::EndlessLookup => {
                "any right event may match later, so all are kept; relate the sides by `=` alone, \
                 or use JOIN .. WITHIN"
            }
            Concern::EndlessValues => {
                "count(DISTINCT), median and percentile keep every different value; \
                 use a SLIDING window"
            }
            Concern::Combinations => {
                "ANY between repeats keeps every subset; keep WITHIN short, or use NEXT"
            }
            Concern::StatePerKey => {
                "no time limit frees a key's state, which matters if new keys keep coming"
            }
        }
    }
}

/// The remarks on a network, by concern and then in the order declared. `has_events` has a flag for
/// each raw stream, and `span_ns` is from the input's earliest event to its latest.
pub fn analyse(network: &Network, has_events: &[bool], span_ns: i64) -> Vec<Remark> {
    let queries = &network.queries;
    let mut is_read = vec![false; network.streams.len()];
    let mut is_useful: Vec<bool> = queries.iter().map(|query| query.emit).collect();
    for (id, query) in queries.iter().enumerate().rev() {
        for source in query.sources() {
            match source {
                Source::Raw(stream) => is_read[stream as usize] = true,
                Source::Derived(feeder) => is_useful[feeder as usize] |= is_useful[id],
            }
        }
    }
    let unread = (0..).zip(is_read).filter(|(_, is_read)| !is_read);
    let mut remarks: Vec<Remark> = unread
        .map(|(stream, _)| Remark { concern: Concern::UnreadStream, subject: Source::Raw(stream) })
        .collect();

    // For each query that can have results, a bound on their times, from the earliest event.
    let mut latest_ns: Vec<Option<i64>> = Vec::new();
    for (query, id) in queries.iter().zip(0..) {
        let seen_until_ns = |source: Source| {
            let until_ns = match source {
                Source::Raw(stream) => has_events[stream as usize].then_some(span_ns),
                Source::Derived(feeder) => latest_ns[feeder as usize],
            };
            until_ns.filter(|&until_ns| query.start_ns.is_none_or(|start_ns| start_ns <= until_ns))
        };
        let is_reachable = can_complete(query, |source| seen_until_ns(source).is_some());
        let until_ns =
            query.sources().into_iter().filter_map(seen_until_ns).max().filter(|_| is_reachable);
        latest_ns.push(
            until_ns.map(|ns| ns.min(query.stop_ns.unwrap_or(ns)).saturating_add(query.reach_ns())),
        );

        let concerns = [
            (!is_reachable).then_some(Concern::Unreachable),
            (!is_useful[id as usize]).then_some(Concern::DeadEnd),
            // `stop` bounds all state.
            growth(network, query)
                .filter(|&concern| query.stop_ns.is_none() || concern == Concern::Combinations),
        ];
        remarks.extend(
            concerns
                .into_iter()
                .flatten()
                .map(|concern| Remark { concern, subject: Source::Derived(id) }),
        );
    }
    remarks.sort_by_key(|remark| remark.concern);
    remarks
}

/// Whether the query can have a result when only the streams that are `live` have events.
fn can_complete(query: &Query, live: impl Fn(Source) -> bool) -> bool {
    match &query.body {
        Body::Select(_) | Body::Window(_) | Body::Ranking(_) | Body::RowPattern(_) => {
            query.sources().into_iter().any(live)
        }
        Body::Join(join) => {
            let (left, right) = (live(join.left), live(join.right));
            let [keeps_left, keeps_right] = join.outer_sides();
            left && (right || keeps_left) || right && keeps_right
        }
        Body::Pattern(pattern) => {
            let live = |atom: &u32| live(pattern.atoms[*atom as usize].source);
            pattern.steps.iter().all(|step| match &step.shape {
                Shape::Repeat { atom, min, .. } => *min == 0 || live(atom),
                Shape::AllOf(atoms) => atoms.iter().all(live),
                Shape::OneOf(atoms) => atoms.iter().any(live),
            })
        }
    }
}

/// The worst way in which the query's state can grow.
fn growth(network: &Network, query: &Query) -> Option<Concern> {
    let key_types: Vec<Type> = match &query.body {
        Body::Window(window) => match window.span {
            Span::Running if query.aggregates.iter().any(keeps_values) => {
                return Some(Concern::EndlessValues);
            }
            Span::Sliding(Extent::Events(2..))
            | Span::Tumbling(Extent::Events(2..))
            | Span::Running => window.group_by.iter().map(|key| key.ty).collect(),
            _ => return None,
        },
        Body::Join(join) if join.pairing == Pairing::Lookup => {
            if !join.relates_by_keys() {
                return Some(Concern::EndlessLookup);
            }
            join.conditions()
                .iter()
                .filter_map(|each| each.equated_sides())
                .map(|[key, _]| key.ty)
                .collect()
        }
        Body::Select(_) | Body::Join(_) | Body::Ranking(_) => return None,
        Body::RowPattern(pattern) => {
            if pattern.within_ns.is_none() && can_grow_for_ever(&pattern.pattern) {
                return Some(Concern::EndlessAttempts);
            }
            if frees_its_partitions(query, pattern) {
                return None;
            }
            let fields = network.fields(pattern.source);
            pattern.partition_by.iter().map(|&field| fields[field as usize].ty).collect()
        }
        Body::Pattern(pattern) => {
            if pattern.within.is_none() && !bounds_its_attempts(pattern) {
                return Some(Concern::EndlessAttempts);
            }
            let takes_subsets =
                |shape: &Shape| matches!(shape, Shape::Repeat { max: None, link: Link::Any, .. });
            if pattern.steps.iter().any(|step| takes_subsets(&step.shape)) {
                return Some(Concern::Combinations);
            }
            let expires =
                matches!(pattern.within, Some(Extent::DurationNs(_))) || pattern.links().is_empty();
            if expires && pattern.after_match != Some(AfterMatch::Stop) {
                return None;
            }
            let first = &pattern.atoms[0];
            first
                .partition_by
                .iter()
                .map(|&field| network.fields(first.source)[field as usize].ty)
                .collect()
        }
    };
    key_types.iter().any(|&ty| ty != Type::Bool).then_some(Concern::StatePerKey)
}

/// Whether an aggregate has to keep the values that it has seen, and they can be many.
fn keeps_values(aggregate: &Aggregate) -> bool {
    use AggregateFunction::{CountDistinct, Median, Percentile};
    matches!(aggregate.function, CountDistinct | Median | Percentile)
        && aggregate.arguments[0].ty != Type::Bool
}

fn can_grow_for_ever(term: &Term) -> bool {
    match term {
        Term::Variable(_) => false,
        Term::Sequence(parts) | Term::Alternatives(parts) => parts.iter().any(can_grow_for_ever),
        Term::Repeat { term, max, .. } => max.is_none() || can_grow_for_ever(term),
    }
}

/// Whether a partition that gets no more rows is forgotten.
fn frees_its_partitions(query: &Query, pattern: &RowPattern) -> bool {
    let outlives_a_match = |part: &Expr| match part.operation {
        Operation::Row(navigation) => navigation.back > 0,
        Operation::MatchNumber => true,
        _ => false,
    };
    let expires = pattern.within_ns.is_some() || matches!(pattern.pattern, Term::Variable(_));
    expires && !query.expressions().into_iter().flat_map(Expr::parts).any(outlives_a_match)
}

/// Whether a partition's attempts are bounded in number and in length, even with no `WITHIN`.
fn bounds_its_attempts(pattern: &Pattern) -> bool {
    // The most events in a match.
    let length = pattern.steps.iter().try_fold(0, |length: u64, step| match &step.shape {
        Shape::Repeat { max, .. } => Some(length + u64::from((*max)?)),
        Shape::AllOf(atoms) => Some(length + atoms.len() as u64),
        Shape::OneOf(_) => Some(length + 1),
    });
    let Some(length) = length else { return false };
    let links = pattern.links();
    links.iter().all(|&link| link == Link::Strict)
        || pattern.keep == Keep::First && !links.contains(&Link::Any)
        || pattern.keep != Keep::All && length <= 2
}
