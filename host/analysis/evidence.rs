//! What one round measured, as the formulas of the metrics see it.

use super::distribution::Distribution;
use super::latency_log::Latencies;
use crate::format::{Difference, Latency, Promptness, Run};

#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence<'a> {
    pub flat_out: Option<&'a Run>,
    pub paced: Option<&'a Run>,
    pub fuel: Option<&'a Run>,
    pub recovery: Option<&'a Run>,
    /// The run whose memory counts: the flat-out one or, in a set that has none, the paced one.
    pub for_memory: Option<&'a Run>,
    pub latencies: Option<&'a Latencies>,
    /// How a wrong answer differs from the oracle's.
    pub difference: Option<&'a Difference>,
    pub compile_ns: Option<u64>,
    pub deadline_ns: u64,
    /// The id of the query that is asked about. None asks about all of them together.
    pub query: Option<usize>,
}

impl<'a> Evidence<'a> {
    /// A run, for a formula that cannot tell one query's part of it from another's.
    pub fn whole(&self, run: Option<&'a Run>) -> Option<&'a Run> {
        run.filter(|_| self.query.is_none())
    }

    pub fn promptness(&self) -> Option<&'a Promptness> {
        let information = self.flat_out?.information.as_ref()?;
        match self.query {
            Some(id) => information.by_query.get(id),
            None => Some(&information.overall),
        }
    }

    pub fn latency(&self, kind: Latency) -> Option<&'a Distribution> {
        self.latencies?.of(kind, self.query)
    }
}
