//! Which version of the contract an engine speaks.

use serde::Serialize;

use super::{v0_1, v0_2};
use crate::query::Query;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::engine) enum Contract {
    V0_1,
    #[default]
    V0_2,
}

impl Contract {
    pub const NEWEST_FIRST: [Contract; 2] = [Contract::V0_2, Contract::V0_1];

    pub fn number(self) -> &'static str {
        match self {
            Contract::V0_1 => "0.1.0",
            Contract::V0_2 => "0.2.0",
        }
    }

    /// The full name of one of its interfaces.
    pub fn interface(self, name: &str) -> String {
        format!("cepbench:engine/{name}@{}", self.number())
    }
}

/// How queries are put to one engine.
#[derive(Clone, Default)]
pub(in crate::engine) struct Dialect {
    pub contract: Contract,
    /// The `NAME` of the `own.NAME` keys in a workload that are meant for this engine.
    pub engine_name: String,
}

/// A query in the types of one version of the contract.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Lowered {
    V0_1(v0_1::Query),
    V0_2(v0_2::queries::Query),
}

impl Dialect {
    /// `start` and `stop` count from `earliest_ns`, the time of the workload's earliest event.
    ///
    /// # Errors
    /// With the reason to decline the query, if the engine's version cannot state it.
    pub fn lower(&self, id: u32, query: &Query, earliest_ns: i64) -> Result<Lowered, String> {
        let mut newest = v0_2::lower_query(id, query, earliest_ns);
        match self.contract {
            Contract::V0_2 => {
                let own = query.own_texts.iter().find(|(name, _)| *name == self.engine_name);
                newest.own_text = own.map(|(_, text)| text.clone());
                Ok(Lowered::V0_2(newest))
            }
            Contract::V0_1 => match v0_1::Query::try_from(newest) {
                Ok(query) => Ok(Lowered::V0_1(query)),
                Err(v0_1::Lacks(feature)) => Err(format!(
                    "the engine is built for contract 0.1.0, and {feature} needs 0.2.0"
                )),
            },
        }
    }
}

impl Lowered {
    pub(super) fn own_text(&self) -> Option<&str> {
        match self {
            Lowered::V0_1(_) => None,
            Lowered::V0_2(query) => query.own_text.as_deref(),
        }
    }
}
