//! Methods on the contract's queries.

use std::cmp::Ordering;

use crate::queries::{Body, Query, Source};

impl Query {
    /// Whether an event with this time is between the query's `start` and `stop`.
    #[inline]
    pub fn sees(&self, time_ns: i64) -> bool {
        self.start.is_none_or(|start_ns| start_ns <= time_ns)
            && self.stop.is_none_or(|stop_ns| time_ns < stop_ns)
    }

    /// The streams that the query reads, each once and in order.
    pub fn sources(&self) -> Vec<Source> {
        let mut sources = match &self.body {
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
}

impl Eq for Source {}

/// The order in which streams are seen at one time and trigger: raw ones, and then derived ones.
impl Ord for Source {
    #[inline]
    fn cmp(&self, other: &Source) -> Ordering {
        match (self, other) {
            (Source::Raw(a), Source::Raw(b)) | (Source::Derived(a), Source::Derived(b)) => a.cmp(b),
            (Source::Raw(_), Source::Derived(_)) => Ordering::Less,
            (Source::Derived(_), Source::Raw(_)) => Ordering::Greater,
        }
    }
}

impl PartialOrd for Source {
    #[inline]
    fn partial_cmp(&self, other: &Source) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
