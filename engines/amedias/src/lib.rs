//! `amedias` is the filter engine of the A-MEDIAS event notification service.
//!
//! A select is a primitive profile, and a sequence is a composite of several. Each stream's
//! `Filter` finds the primitive profiles that an event matches. `Selects` notifies their clients at
//! once, and the `Composer` moves sequences on when the watermark allows. docs/amedias.md gives the
//! model and the measures.

mod backlog;
mod client;
mod composer;
mod condition;
mod cover;
mod filter;
mod options;
mod planner;
mod pool;
mod selectivity;
mod selects;
mod sequence;
mod slot;
mod subranges;
mod tree;
mod value_set;

use cepbench_sdk::queries::{Body, Operation, Query, StreamSchema};
use cepbench_sdk::{Batch, Description, Engine, Results};

use client::Client;
use composer::Composer;
use filter::Filter;
use options::Options;
use selects::Selects;
use sequence::Sequence;

pub struct Amedias {
    /// By stream.
    filters: Vec<Filter>,
    selects: Selects,
    composer: Composer,
}

impl Engine for Amedias {
    fn describe() -> Description {
        Description {
            name: "amedias".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: "A-MEDIAS's adaptive profile tree, for filters and plain sequences".into(),
            options: Options::help(),
            baseline: false,
        }
    }

    fn open(streams: Vec<StreamSchema>, options: Vec<(String, String)>) -> Result<Amedias, String> {
        let options = Options::parse(&options)?;
        Ok(Amedias {
            filters: streams.iter().map(|_| Filter::new(options)).collect(),
            selects: Selects::default(),
            composer: Composer::new(options.composite, streams.len()),
        })
    }

    fn add_query(&mut self, mut query: Query) -> Result<(), String> {
        let refuse =
            |what| Err(format!("profiles filter events and find sequences, without {what}"));
        let calls_function =
            query.nodes.iter().any(|it| matches!(it.operation, Operation::Call(_)));
        let client = Client::new(&mut query);
        match query.body {
            _ if calls_function => refuse("functions"),
            Body::Window(_) | Body::Ranking(_) => refuse("windows"),
            Body::RowPattern(_) => refuse("MATCH_RECOGNIZE"),
            Body::Select(branches) if branches.iter().any(|branch| branch.throttle.is_some()) => {
                refuse("THROTTLE")
            }
            Body::Join(_) => refuse("joins or lookups"),
            Body::Pattern(_) if !query.aggregates.is_empty() => refuse("aggregates"),
            Body::Pattern(pattern) => {
                self.composer.add(Sequence::new(client, pattern, &mut self.filters)?);
                Ok(())
            }
            Body::Select(branches) => self.selects.add(client, branches, &mut self.filters),
        }
    }

    fn remove_query(&mut self, id: u32, _: &mut Results) {
        self.selects.remove(id, &mut self.filters);
        self.composer.remove(id, &mut self.filters);
    }

    fn push(&mut self, batch: &Batch<'_>, results: &mut Results) {
        let mut matched = Vec::new();
        batch.for_each_row(|event| {
            self.filters[event.stream() as usize].run(event, &mut matched);
            if !matched.is_empty() {
                self.selects.notify(event, &matched, results);
                self.composer.hold(event, &matched);
            }
        });
        self.composer.run(batch.watermark_ns, &mut self.filters, results);
    }

    fn finish(&mut self, results: &mut Results) {
        self.composer.run(i64::MAX, &mut self.filters, results);
    }

    fn counters(&self) -> Vec<(String, u64)> {
        let counters = [
            ("filter_steps", self.filters.iter().map(|filter| filter.steps).sum()),
            ("composite_steps", self.composer.steps),
            ("filter_reorderings", self.filters.iter().map(|filter| filter.reorderings).sum()),
            ("composite_switches", self.composer.switches),
        ];
        counters.map(|(name, count)| (name.into(), count)).into()
    }
}

cepbench_sdk::export_engine!(Amedias);
