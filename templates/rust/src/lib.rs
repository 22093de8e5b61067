//! Answers selects over raw streams, one event at a time, and declines the rest.

use cepbench_sdk::queries::{Body, Branch, Node, Query, Source, StreamSchema};
use cepbench_sdk::{Batch, Description, Engine, Results, Stamp, Table, evaluate, holds};

const NAME: &str = "my-engine";

#[derive(Default)]
struct Selects {
    selects: Vec<Select>,
    filter_steps: u64,
}

struct Select {
    id: u32,
    nodes: Vec<Node>,
    branches: Vec<Branch>,
    start_ns: Option<i64>,
    stop_ns: Option<i64>,
}

impl Engine for Selects {
    fn describe() -> Description {
        Description {
            name: NAME.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: "Selects over raw streams, in Rust".into(),
            options: Vec::new(),
            baseline: false,
        }
    }

    fn open(_: Vec<StreamSchema>, _: Vec<(String, String)>) -> Result<Selects, String> {
        Ok(Selects::default())
    }

    fn add_query(&mut self, query: Query) -> Result<(), String> {
        let Query { id, nodes, body, emit, start, stop, .. } = query;
        let Body::Select(branches) = body else {
            return Err("it answers only selects".into());
        };
        if branches.iter().any(|branch| matches!(branch.source, Source::Derived(_))) {
            return Err("it reads only raw streams".into());
        }
        if branches.iter().any(|branch| branch.throttle.is_some()) {
            return Err("it has no THROTTLE".into());
        }
        if emit {
            self.selects.push(Select { id, nodes, branches, start_ns: start, stop_ns: stop });
        }
        Ok(())
    }

    fn remove_query(&mut self, id: u32, _: &mut Results) {
        self.selects.retain(|select| select.id != id);
    }

    /// Order cannot change what a select gives, so nothing waits for the watermark.
    fn push(&mut self, batch: &Batch<'_>, results: &mut Results) {
        for table in batch.tables() {
            for select in &self.selects {
                for branch in &select.branches {
                    if branch.source == Source::Raw(table.stream) {
                        select.answer(branch, &table, results);
                        self.filter_steps += table.ids.len() as u64;
                    }
                }
            }
        }
    }

    fn finish(&mut self, _: &mut Results) {}

    fn counters(&self) -> Vec<(String, u64)> {
        vec![("filter_steps".into(), self.filter_steps)]
    }
}

impl Select {
    fn answer(&self, branch: &Branch, table: &Table<'_>, results: &mut Results) {
        for row in table.rows().filter(|row| self.sees(row.time_ns())) {
            if holds(&self.nodes, branch.filter, &row) {
                let stamp =
                    Stamp { time_ns: row.time_ns(), trigger: Some(row.id()), target: row.id() };
                let values = branch.items.iter().map(|&item| evaluate(&self.nodes, item, &row));
                results.push(self.id, stamp, values);
            }
        }
    }

    fn sees(&self, time_ns: i64) -> bool {
        self.start_ns.is_none_or(|start_ns| start_ns <= time_ns)
            && self.stop_ns.is_none_or(|stop_ns| time_ns < stop_ns)
    }
}

cepbench_sdk::export_engine!(Selects);
