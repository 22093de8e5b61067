//! `columnar` works on whole columns, and shares all that it can between queries.
//!
//! Selects run on each batch as it arrives. Joins, windows and patterns run on the events that the
//! watermark has reached, and each makes rows of its own for more selects to filter and write. A
//! query that none of them can take runs on `reference`'s operators.

mod column;
mod dictionary;
mod expr;
mod feeds;
mod index;
mod join;
mod keys;
mod log;
mod operators;
mod outlet;
mod pattern;
mod reorder;
mod selects;
mod sink;
mod window;

use cepbench_sdk::queries::{Body, Branch, Query, StreamSchema};
use cepbench_sdk::{Batch, Description, Engine, Results, Table, export_engine};
use reference::Network;
use reference::expression::conjuncts;

use crate::expr::{is_shallow, raw_leaf};
use crate::feeds::{Feeds, raw_stream};
use crate::operators::Operators;
use crate::reorder::{Reorder, Settled};
use crate::selects::{Select, Selects};
use crate::sink::Sink;

pub struct Columnar {
    schemas: Vec<StreamSchema>,
    /// By stream number.
    selects: Vec<Selects>,
    reorder: Reorder,
    feeds: Feeds,
    operators: Operators,
    fallback: Network,
    fallback_queries: u64,
}

impl Columnar {
    fn add_select(&mut self, query: &Query, branches: &[Branch]) -> Option<()> {
        if branches.iter().any(|branch| branch.throttle.is_some()) {
            return None;
        }
        let streams = branches.iter().map(|branch| raw_stream(branch.source));
        for (stream, branch) in streams.collect::<Option<Vec<_>>>()?.into_iter().zip(branches) {
            let parts = &conjuncts(&query.nodes, branch.filter);
            let period_ns = [query.start, query.stop];
            let select = Select { query, parts, period_ns, items: &branch.items };
            self.selects[stream].add(&select, &mut raw_leaf);
        }
        self.fallback.classify(query);
        Some(())
    }

    /// `batch` is none at the end of the input.
    fn run(&mut self, batch: Option<&Batch<'_>>, results: &mut Results) {
        let watermark_ns = batch.map_or(i64::MAX, |batch| batch.watermark_ns);
        let mut tables: Vec<Table<'_>> = batch.map_or(Vec::new(), |batch| batch.tables().collect());
        let network = (self.fallback_queries > 0).then_some(&mut self.fallback);
        let mut sink = Sink { results, network };
        for table in &tables {
            let selects = &mut self.selects[table.stream as usize];
            if !selects.is_empty() {
                selects.run(table.into(), &mut sink);
            }
            if let Some(network) = &mut sink.network {
                network.feed_table(table);
            }
        }
        if !self.feeds.is_empty() {
            let is_in_order = batch.is_some_and(|batch| self.reorder.passes(batch, &tables));
            tables.retain(|table| self.feeds.reads(table.stream));
            let settled = if is_in_order {
                tables.into_iter().map(|table| Settled { places: table.ids, table }).collect()
            } else {
                self.reorder.settle(&tables, watermark_ns)
            };
            self.operators.run(&self.feeds.run(&settled, watermark_ns), &mut sink);
        }
        if let Some(network) = sink.network {
            network.run(batch.map(|batch| batch.watermark_ns), sink.results);
        }
    }
}

impl Engine for Columnar {
    fn describe() -> Description {
        Description {
            name: "columnar".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: "The whole language, on columns, with work shared between queries".into(),
            options: Vec::new(),
            baseline: false,
        }
    }

    fn open(schemas: Vec<StreamSchema>, _: Vec<(String, String)>) -> Result<Columnar, String> {
        Ok(Columnar {
            selects: schemas.iter().map(|_| Selects::default()).collect(),
            reorder: Reorder::default(),
            feeds: Feeds::new(schemas.len()),
            operators: Operators::default(),
            fallback: Network::default(),
            fallback_queries: 0,
            schemas,
        })
    }

    fn add_query(&mut self, query: Query) -> Result<(), String> {
        let Columnar { operators, feeds, schemas, .. } = self;
        let taken = match &query.body {
            _ if !is_shallow(&query.nodes) => None,
            Body::Select(branches) => self.add_select(&query, branches),
            Body::Window(body) => operators.add_window(feeds, &query, body),
            Body::Join(body) => operators.add_join(feeds, &query, body),
            Body::Pattern(body) => operators.add_pattern(feeds, schemas, &query, body),
            Body::Ranking(_) | Body::RowPattern(_) => None,
        };
        if taken.is_none() {
            self.fallback_queries += 1;
            self.fallback.add(query);
        }
        Ok(())
    }

    fn remove_query(&mut self, id: u32, _: &mut Results) {
        self.selects.iter_mut().for_each(|selects| selects.remove(id));
        self.operators.remove(id);
        self.feeds.remove(id);
        self.fallback.remove(id);
    }

    fn push(&mut self, batch: &Batch<'_>, results: &mut Results) {
        self.run(Some(batch), results);
    }

    fn finish(&mut self, results: &mut Results) {
        self.run(None, results);
    }

    fn counters(&self) -> Vec<(String, u64)> {
        vec![("fallback_queries".into(), self.fallback_queries)]
    }
}

export_engine!(Columnar);
