//! `reference` answers the whole query language, one event and one query at a time.
//!
//! A [`Network`] puts events in order and carries them from query to query. Each query is one
//! operator: `select`, `window`, `join`, `pattern` or `row_pattern`. Queries share nothing.

pub mod expression;
mod join;
mod keyed;
mod network;
mod operator;
mod pattern;
pub mod row_pattern;
mod select;
mod stream;
mod window;

use cepbench_sdk::queries::{Query, StreamSchema};
use cepbench_sdk::snapshot::{Reader, Snapshots, Writer};
use cepbench_sdk::{Batch, Description, Engine, Results};

pub use join::{Conditions, LEFT, RIGHT};
pub use network::Network;
pub use window::{first_start_ns, keep_best};

pub struct Reference(Network);

impl Engine for Reference {
    fn describe() -> Description {
        Description {
            name: "reference".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: "The whole language, one event and one query at a time".into(),
            options: Vec::new(),
            baseline: false,
        }
    }

    fn open(_: Vec<StreamSchema>, _: Vec<(String, String)>) -> Result<Reference, String> {
        Ok(Reference(Network::default()))
    }

    fn add_query(&mut self, query: Query) -> Result<(), String> {
        self.0.add(query);
        Ok(())
    }

    fn remove_query(&mut self, id: u32, _: &mut Results) {
        self.0.remove(id);
    }

    fn push(&mut self, batch: &Batch<'_>, results: &mut Results) {
        batch.tables().for_each(|table| self.0.feed_table(&table));
        self.0.run(Some(batch.watermark_ns), results);
    }

    fn finish(&mut self, results: &mut Results) {
        self.0.run(None, results);
    }
}

impl Snapshots for Reference {
    fn snapshot(&mut self, state: &mut Writer) {
        self.0.snapshot(state);
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        self.0.restore(state)
    }
}

#[cfg(feature = "export")]
cepbench_sdk::export_engine!(Reference, snapshots);
