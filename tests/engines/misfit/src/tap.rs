//! Takes an engine's results on their way to the host.

use std::cell::RefCell;
use std::rc::Rc;

use cepbench_sdk::bindings::cepbench::engine::host::emit;
use cepbench_sdk::{ResultTable, Results, Stamp, Value, host};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Row {
    query: u32,
    stamp: Stamp,
    pub values: Vec<Value<'static>>,
}

impl Row {
    pub fn add_to(&self, results: &mut Results) {
        results.push(self.query, self.stamp, self.values.iter().map(Value::borrowed));
    }
}

/// Sends what is emitted from now on straight to the host.
pub fn bypass() {
    host::set_sink(emit);
}

/// What `call` adds to `results`. None of it reaches the host.
pub fn rows(results: &mut Results, call: impl FnOnce(&mut Results)) -> Vec<Row> {
    let rows = Rc::new(RefCell::new(Vec::new()));
    let shared = Rc::clone(&rows);
    host::set_sink(move |bytes| {
        for table in ResultTable::read_all(bytes) {
            shared.borrow_mut().extend((0..table.times_ns.len()).map(|place| row(&table, place)));
        }
    });
    call(results);
    results.flush();
    bypass();
    rows.take()
}

fn row(table: &ResultTable<'_>, place: usize) -> Row {
    Row {
        query: table.query,
        stamp: table.stamp(place),
        values: table.columns.iter().map(|column| column.get(place).into_owned()).collect(),
    }
}
