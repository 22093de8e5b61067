//! Queries that read only raw streams and the results of earlier stages.

use std::collections::BTreeMap;

use cepbench_sdk::Batch;
use cepbench_sdk::queries::{Body, Branch, Query, ValueType};
use reference::expression::conjuncts;
use smallvec::SmallVec;

use crate::archive::Archive;
use crate::expr::raw_leaf;
use crate::feeds::Feeds;
use crate::operators::Operators;
use crate::reorder::Reorder;
use crate::selects::{Select, Selects};
use crate::sink::{Derived, Sink};
use crate::table::Table;

pub struct Stage {
    /// By stream number. The raw streams come first, and then the derived ones.
    selects: Vec<Selects>,
    /// For each derived stream in turn, its query and that query's stage.
    derived: Vec<(u32, usize)>,
    reorder: Reorder,
    feeds: Feeds,
    operators: Operators,
}

impl Stage {
    pub fn new(raw_types: &[Vec<ValueType>]) -> Stage {
        Stage {
            selects: raw_types.iter().map(|_| Selects::default()).collect(),
            derived: Vec::new(),
            reorder: Reorder::default(),
            feeds: Feeds::new(raw_types),
            operators: Operators::default(),
        }
    }

    /// Makes the results of a query in an earlier stage one of this stage's streams.
    pub fn declare(&mut self, query: u32, stage: usize, types: &[ValueType]) {
        if self.feeds.declare(query, types) {
            self.derived.push((query, stage));
            self.selects.push(Selects::default());
        }
    }

    /// A select is free of order if none of its results has to wait for the watermark.
    pub fn add(&mut self, query: &Query, is_order_free: bool) {
        let Stage { operators, feeds, .. } = self;
        match &query.body {
            Body::Select(branches) => {
                // If one branch has to wait for the watermark, the results of all of them do.
                let all_wait = branches.len() > 1 && !is_order_free;
                for branch in branches {
                    if all_wait || branch.throttle.is_some() {
                        self.operators.add_ordered_branch(&mut self.feeds, query, branch);
                    } else {
                        self.add_branch(query, branch);
                    }
                }
            }
            Body::Window(body) => operators.add_window(feeds, query, body),
            Body::Join(body) => operators.add_join(feeds, query, body),
            Body::Pattern(body) => operators.add_pattern(feeds, query, body),
            Body::Ranking(body) => operators.add_ranking(feeds, query, body),
            Body::RowPattern(body) => operators.add_row_pattern(feeds, query, body),
        }
    }

    fn add_branch(&mut self, query: &Query, branch: &Branch) {
        let parts = conjuncts(&query.nodes, branch.filter);
        let select = Select::new(query, &parts, &branch.items);
        let select = Select { period_ns: [query.start, query.stop], ..select };
        self.selects[self.feeds.stream(branch.source)].add(&select, &mut raw_leaf);
    }

    pub fn remove(&mut self, query: u32) {
        self.selects.iter_mut().for_each(|selects| selects.remove(query));
        self.operators.remove(query);
        self.feeds.remove(query);
    }

    pub fn archive(&mut self, archive: &mut Archive<'_, '_>) {
        archive.keep(&mut self.reorder);
        self.operators.archive(archive);
    }

    /// `batch` is none at the end of the input. `earlier` has the results of the earlier stages.
    pub fn run(
        &mut self,
        batch: Option<&Batch<'_>>,
        raw_tables: &[Table<'_>],
        earlier: &[BTreeMap<u32, Derived>],
        sink: &mut Sink<'_>,
    ) {
        let mut derived_tables = Vec::new();
        let first_derived = self.selects.len() - self.derived.len();
        for (stream, (query, stage)) in (first_derived..).zip(&self.derived) {
            if let Some(output) = earlier[*stage].get(query).filter(|it| it.rows.rows() > 0) {
                derived_tables.push(output.rows.view(stream));
            }
        }
        let tables = raw_tables.iter().chain(&derived_tables);
        for table in tables.clone() {
            let selects = &mut self.selects[table.stream];
            if !selects.is_empty() {
                selects.run(table.frame(&[]), sink);
            }
        }
        if self.feeds.is_empty() {
            return;
        }

        let watermark_ns = batch.map(|batch| batch.watermark_ns);
        let tables: SmallVec<[&Table<'_>; 4]> =
            tables.filter(|it| self.feeds.reads(it.stream)).collect();
        let sorted;
        let settled: SmallVec<[(&Table<'_>, &[u64]); 4]> = if self.derived.is_empty()
            && batch.is_some_and(|batch| self.reorder.passes(batch, raw_tables, &tables))
        {
            // Raw events that are in order have their ids as their places.
            tables.into_iter().map(|table| (table, table.triggers)).collect()
        } else if self.reorder.place_if_in_order(&tables, watermark_ns) {
            tables.into_iter().map(|table| (table, self.reorder.places(table.stream))).collect()
        } else {
            self.reorder.settle(&tables, watermark_ns, &self.feeds);
            sorted = self.reorder.settled();
            sorted.iter().map(|table| (table, self.reorder.places(table.stream))).collect()
        };
        self.operators.run(&self.feeds.run(&settled, watermark_ns), sink);
    }
}
