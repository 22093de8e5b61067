//! What an examination found, and what that says of each feature.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use super::case::Case;
use super::catalog::FEATURES;
use super::feature::{Feature, Kind};
use crate::format::{Difference, Failure, Status};

/// What an engine did with one query.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Right,
    /// With the engine's reason.
    Declined(String),
    /// It was wrong, crashed or met a limit.
    Failed,
    /// It was right alone, or was not tried alone, and failed beside other queries.
    FailedTogether,
}

impl Outcome {
    pub fn is_declined(&self) -> bool {
        matches!(self, Outcome::Declined(_))
    }
}

/// A query that was tried.
#[derive(Clone, Debug)]
pub struct Trial {
    pub kind: Kind,
    pub features: Vec<&'static Feature>,
    pub outcome: Outcome,
    /// The outcome is that of a query that it reads, which was declined or failed.
    pub is_inherited: bool,
}

/// A workload that an engine fails.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub case: Case,
    pub failure: Failure,
    /// Present where the engine ran to the end, and its results differ.
    pub difference: Option<Difference>,
}

#[derive(Default)]
pub struct Report {
    pub cases: usize,
    pub trials: Vec<Trial>,
    /// The right results that were seen at each batch size.
    pub results: usize,
    pub counterexamples: Vec<Counterexample>,
    /// The features that were declined in a query with nothing else that the engine declines.
    pub declined_alone: HashSet<&'static Feature>,
    /// The features that made a query fail which was right without them.
    pub failed_alone: HashSet<&'static Feature>,
}

/// Whether an engine accepts the queries that use a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Yes,
    /// It accepted the feature in some forms or kinds of query, and declined it in others.
    Partly,
    No,
    /// Every query that uses it also uses something else that the engine declines.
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

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub right: usize,
    pub failed: usize,
    pub declined: usize,
}

impl Counts {
    pub fn of<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> Counts {
        let mut counts = Counts::default();
        for trial in trials {
            match trial.outcome {
                Outcome::Right => counts.right += 1,
                Outcome::Failed | Outcome::FailedTogether => counts.failed += 1,
                Outcome::Declined(_) => counts.declined += 1,
            }
        }
        counts
    }
}

impl Report {
    pub fn absorb(&mut self, other: Report) {
        self.cases += other.cases;
        self.trials.extend(other.trials);
        self.results += other.results;
        self.counterexamples.extend(other.counterexamples);
        self.declined_alone.extend(other.declined_alone);
        self.failed_alone.extend(other.failed_alone);
    }

    pub fn has_hung(&self) -> bool {
        self.counterexamples.iter().any(|each| each.failure.status == Status::Timeout)
    }

    /// Every feature in order, with what became of the queries that use it.
    pub fn features(&self) -> impl Iterator<Item = (&'static Feature, Support, Counts)> {
        FEATURES.iter().map(|feature| {
            let counts = Counts::of(self.trials.iter().filter(|t| t.features.contains(&feature)));
            let was_accepted = counts.right + counts.failed > 0;
            let support = match (was_accepted, self.declined_alone.contains(feature)) {
                (true, false) => Support::Yes,
                (true, true) => Support::Partly,
                (false, true) => Support::No,
                (false, false) => Support::Untested,
            };
            (feature, support, counts)
        })
    }

    /// The engine's reasons for declining, from the most frequent.
    pub fn reasons(&self) -> Vec<(&str, usize)> {
        let mut counts = BTreeMap::new();
        for trial in &self.trials {
            if let Outcome::Declined(reason) = &trial.outcome {
                *counts.entry(reason.as_str()).or_insert(0) += 1;
            }
        }
        let mut reasons = Vec::from_iter(counts);
        reasons.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        reasons
    }
}
