use cepbench_sdk::queries::Source;
use cepbench_sdk::{Event, Results, TableWriter};
use reference::Network;

/// Where results go: to the host, and to the queries that read them.
pub struct Sink<'a> {
    pub results: &'a mut Results,
    /// None while no query has fallen back to `reference`'s operators, as every reader does.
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
        if let Some(network) = &mut self.network {
            emitting.iter().chain(silent).for_each(|&query| feed(network, query, &mut table));
        }
        table.finish(emitting);
    }
}

/// Hands a query's results to its readers, if it has any.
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
