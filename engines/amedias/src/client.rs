//! What selects and sequences have in common.

use cepbench_sdk::queries::{Expr, Node, Query, Source};
use cepbench_sdk::{Results, Scope, Stamp, evaluate};

use crate::condition::Reader;
use crate::filter::{Filter, Subscription};

/// The parts of a query that matter once its profiles are in the trees.
pub struct Client {
    pub id: u32,
    pub nodes: Vec<Node>,
    emits: bool,
    start_ns: Option<i64>,
    stop_ns: Option<i64>,
}

impl Client {
    /// Takes the query's nodes.
    pub fn new(query: &mut Query) -> Client {
        let &mut Query { id, emit, start, stop, .. } = query;
        let nodes = std::mem::take(&mut query.nodes);
        Client { id, nodes, emits: emit, start_ns: start, stop_ns: stop }
    }

    /// Subscribes to a primitive profile for each source and condition.
    ///
    /// # Errors
    /// With the reason, if one is outside the model.
    pub fn subscribe(
        &self,
        conditions: impl Iterator<Item = (Source, Option<Expr>)>,
        filters: &mut [Filter],
    ) -> Result<Vec<Subscription>, String> {
        let reader = Reader::new(&self.nodes);
        let subscribe = |(source, condition)| {
            let Source::Raw(stream) = source else {
                return Err("a profile reads raw streams, not the results of another query".into());
            };
            let stream = stream as usize;
            let profile = filters[stream].subscribe(reader.profile(condition)?)?;
            Ok(Subscription { stream, profile })
        };
        conditions.map(subscribe).collect()
    }

    #[inline]
    pub fn sees(&self, time_ns: i64) -> bool {
        self.start_ns.is_none_or(|start_ns| time_ns >= start_ns)
            && self.stop_ns.is_none_or(|stop_ns| time_ns < stop_ns)
    }

    #[inline]
    pub fn notify(&self, stamp: Stamp, items: &[Expr], scope: &impl Scope, results: &mut Results) {
        if self.emits {
            let values = items.iter().map(|&item| evaluate(&self.nodes, item, scope));
            results.push(self.id, stamp, values);
        }
    }
}
