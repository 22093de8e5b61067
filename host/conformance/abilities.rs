//! What an engine accepts, as its probes showed.

use std::collections::HashSet;

use super::catalog::features_of;
use super::feature::{Feature, Kind};
use crate::query::Query;

/// The default is an engine that declines nothing.
#[derive(Debug, Default)]
pub struct Abilities {
    pub(super) declined_kinds: HashSet<Kind>,
    /// Each was in probes of that kind that the engine declined, and in none that it accepted.
    pub(super) declined_features: HashSet<(Kind, &'static Feature)>,
}

impl Abilities {
    pub(super) fn has_kind(&self, kind: Kind) -> bool {
        !self.declined_kinds.contains(&kind)
    }

    pub(super) fn is_complete(&self) -> bool {
        self.declined_features.is_empty()
    }

    /// Whether the query uses nothing that the engine is known to decline.
    pub(super) fn covers(&self, query: &Query) -> bool {
        let kind = Kind::of(query);
        let is_declined = |feature| self.declined_features.contains(&(kind, feature));
        !features_of(query).into_iter().any(is_declined)
    }
}
