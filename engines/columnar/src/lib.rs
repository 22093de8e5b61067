//! `columnar` works on whole columns, and shares all that it can between queries.
//!
//! Queries run in stages, each after the queries that it reads. In a stage, selects run on events as
//! they arrive. The other operators run on the events that the watermark has reached, and each makes
//! rows of its own for more selects to filter and write. A query that is too large for them runs on
//! `reference`'s operators.

mod archive;
mod bits;
mod column;
mod expr;
mod feeds;
mod index;
mod join;
mod keys;
mod log;
mod operators;
mod ordered_branch;
mod outlet;
mod pattern;
mod ranking;
mod reorder;
mod row_pattern;
mod row_test;
mod selects;
mod sequence;
mod sink;
mod stage;
mod table;
mod top;
mod window;

use std::collections::BTreeMap;

use cepbench_sdk::queries::{Body, Field, Query, Source, StreamSchema, ValueType};
use cepbench_sdk::snapshot::{Reader, Snapshots, Writer};
use cepbench_sdk::{Batch, Description, Engine, Results, export_engine};
use reference::Network;
use smallvec::SmallVec;

use crate::archive::Archive;
use crate::expr::is_shallow;
use crate::sink::{Derived, Sink};
use crate::stage::Stage;
use crate::table::Table;

pub struct Columnar {
    /// The types of each raw stream's fields.
    raw_types: Vec<Vec<ValueType>>,
    stages: Vec<Stage>,
    /// For each stage, by query, the results that later stages read.
    derived: Vec<BTreeMap<u32, Derived>>,
    /// The queries that run in a stage, by id.
    placed: Vec<Option<Placed>>,
    fallback: Network,
    fallback_queries: u64,
}

struct Placed {
    stage: usize,
    types: Box<[ValueType]>,
    /// The queries that it reads.
    sources: Box<[u32]>,
}

fn types_of(fields: &[Field]) -> Vec<ValueType> {
    fields.iter().map(|field| field.value_type).collect()
}

impl Columnar {
    fn placed(&self, query: u32) -> Option<&Placed> {
        self.placed.get(query as usize)?.as_ref()
    }

    /// None if the query is too large for a stage, or reads one that is.
    fn place(&self, query: &Query) -> Option<Placed> {
        let has_too_many_atoms = matches!(&query.body, Body::Pattern(body)
            if body.atoms.len() > pattern::MOST_ATOMS && !sequence::is_plain(query, body));
        if has_too_many_atoms || !is_shallow(query) {
            return None;
        }
        let mut stage = 0;
        let mut sources = Vec::new();
        for source in query.sources() {
            if let Source::Derived(id) = source {
                stage = stage.max(self.placed(id)?.stage + 1);
                sources.push(id);
            }
        }
        Some(Placed { stage, types: types_of(&query.columns).into(), sources: sources.into() })
    }

    fn add_to_stage(&mut self, query: &Query, placed: Placed) {
        if placed.stage == self.stages.len() {
            self.stages.push(Stage::new(&self.raw_types));
            self.derived.push(BTreeMap::new());
        }
        let stage = &mut self.stages[placed.stage];
        for &id in &placed.sources {
            let source = self.placed[id as usize].as_ref().expect("it reads placed queries");
            self.derived[source.stage].entry(id).or_default().readers += 1;
            stage.declare(id, source.stage, &source.types);
        }
        let is_order_free = matches!(query.body, Body::Select(_)) && self.fallback.classify(query);
        stage.add(query, is_order_free);
        if self.placed.len() <= query.id as usize {
            self.placed.resize_with(query.id as usize + 1, || None);
        }
        self.placed[query.id as usize] = Some(placed);
    }

    /// `batch` is none at the end of the input.
    fn run(&mut self, batch: Option<&Batch<'_>>, results: &mut Results) {
        let mut network = (self.fallback_queries > 0).then_some(&mut self.fallback);
        let mut raw_tables: SmallVec<[Table<'_>; 4]> = SmallVec::new();
        for table in batch.into_iter().flat_map(Batch::tables) {
            if let Some(network) = &mut network {
                network.feed_table(&table);
            }
            raw_tables.push(Table::from(table));
        }
        for (place, stage) in self.stages.iter_mut().enumerate() {
            let (earlier, later) = self.derived.split_at_mut(place);
            let derived = &mut later[0];
            for output in derived.values_mut() {
                output.rows.clear();
            }
            let mut sink = Sink { results, derived, network: network.as_deref_mut() };
            stage.run(batch, &raw_tables, earlier, &mut sink);
        }
        if let Some(network) = network {
            network.run(batch.map(|batch| batch.watermark_ns), results);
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
            raw_types: schemas.iter().map(|schema| types_of(&schema.fields)).collect(),
            stages: Vec::new(),
            derived: Vec::new(),
            placed: Vec::new(),
            fallback: Network::default(),
            fallback_queries: 0,
        })
    }

    fn add_query(&mut self, query: Query) -> Result<(), String> {
        if let Some(placed) = self.place(&query) {
            self.add_to_stage(&query, placed);
        } else {
            self.fallback_queries += 1;
            self.fallback.add(query);
        }
        Ok(())
    }

    fn remove_query(&mut self, id: u32, _: &mut Results) {
        let Some(placed) = self.placed.get(id as usize).and_then(Option::as_ref) else {
            return self.fallback.remove(id);
        };
        self.stages[placed.stage].remove(id);
        for source in &placed.sources {
            let stage = self.placed[*source as usize].as_ref().expect("it stays placed").stage;
            let output = self.derived[stage].get_mut(source).expect("it has this reader");
            output.readers -= 1;
            if output.readers == 0 {
                self.derived[stage].remove(source);
            }
        }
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

impl Snapshots for Columnar {
    fn snapshot(&mut self, state: &mut Writer) {
        let mut archive = Archive::Saving(state);
        self.stages.iter_mut().for_each(|stage| stage.archive(&mut archive));
        self.fallback.snapshot(state);
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        let mut archive = Archive::Restoring(state);
        self.stages.iter_mut().for_each(|stage| stage.archive(&mut archive));
        if let Archive::Failed(reason) = archive {
            return Err(reason);
        }
        self.fallback.restore(state)
    }
}

export_engine!(Columnar, snapshots);
