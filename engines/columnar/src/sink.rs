use std::collections::BTreeMap;

use cepbench_sdk::queries::Source;
use cepbench_sdk::{Event, ResultTable, Results, TableWriter};
use reference::Network;

use crate::table::{OwnedTable, Table};

/// One query's results in this call, for the queries of later stages that read them.
#[derive(Default)]
pub struct Derived {
    pub rows: OwnedTable,
    pub readers: usize,
}

/// Where a stage's results go: to the host, and to the queries that read them.
pub struct Sink<'a> {
    pub results: &'a mut Results,
    /// By query.
    pub derived: &'a mut BTreeMap<u32, Derived>,
    /// None while no query has fallen back to `reference`'s operators.
    pub network: Option<&'a mut Network>,
}

impl Sink<'_> {
    /// Has `write` fill a table, which is then the results of each of the queries. Only those of
    /// the `emitting` ones reach the host.
    #[inline]
    pub fn table(
        &mut self,
        rows: usize,
        (emitting, silent): (&[u32], &[u32]),
        write: impl FnOnce(&mut TableWriter<'_>),
    ) {
        let mut table = self.results.table(rows);
        write(&mut table);
        if !self.derived.is_empty() || self.network.is_some() {
            for &query in emitting.iter().chain(silent) {
                if let Some(derived) = self.derived.get_mut(&query) {
                    let ResultTable { times_ns, triggers, targets, columns, .. } = table.view();
                    derived.rows.extend(&Table { stream: 0, times_ns, triggers, targets, columns });
                }
                if let Some(network) = &mut self.network {
                    feed(network, query, &mut table);
                }
            }
        }
        table.finish(emitting);
    }
}

/// Hands a query's results to its readers among `reference`'s operators, if it has any.
fn feed(network: &mut Network, query: u32, table: &mut TableWriter<'_>) {
    if !network.reads(Source::Derived(query)) {
        return;
    }
    let table = table.view();
    for row in 0..table.times_ns.len() {
        let values = table.columns.iter().map(|column| column.get(row));
        network.feed(Event::derived(query, table.stamp(row), values));
    }
}
