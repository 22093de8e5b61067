//! One stream's events as columns, borrowed or owned.

use cepbench_sdk::Column;
use serde::{Deserialize, Serialize};

use crate::column::Vector;
use crate::expr::Frame;

pub struct Table<'a> {
    /// Its number in a stage. Raw streams have their own numbers in every stage.
    pub stream: usize,
    pub times_ns: &'a [i64],
    pub triggers: &'a [u64],
    /// For raw events, the very same slice as `triggers`.
    pub targets: &'a [u64],
    pub columns: Vec<Column<'a>>,
}

impl<'a> From<cepbench_sdk::Table<'a>> for Table<'a> {
    fn from(table: cepbench_sdk::Table<'a>) -> Table<'a> {
        let cepbench_sdk::Table { stream, times_ns, ids, columns } = table;
        Table { stream: stream as usize, times_ns, triggers: ids, targets: ids, columns }
    }
}

impl Table<'_> {
    pub fn frame<'a>(&'a self, places: &'a [u64]) -> Frame<'a> {
        let Table { times_ns, triggers, targets, columns, .. } = self;
        Frame { times_ns, triggers, targets, places, columns }
    }

    fn has_own_targets(&self) -> bool {
        !std::ptr::eq(self.triggers, self.targets)
    }
}

/// Events that are kept beyond the table that they came in.
#[derive(Default, Serialize, Deserialize)]
pub struct OwnedTable {
    times_ns: Vec<i64>,
    triggers: Vec<u64>,
    /// Empty for raw events, which are their own targets.
    targets: Vec<u64>,
    columns: Vec<Vector>,
}

impl OwnedTable {
    pub fn rows(&self) -> usize {
        self.times_ns.len()
    }

    pub fn extend(&mut self, table: &Table<'_>) {
        self.times_ns.extend_from_slice(table.times_ns);
        self.triggers.extend_from_slice(table.triggers);
        if table.has_own_targets() {
            self.targets.extend_from_slice(table.targets);
        }
        self.take_types(table);
        for (own, new) in self.columns.iter_mut().zip(&table.columns) {
            own.extend(new);
        }
    }

    /// Becomes these rows of a table.
    pub fn gather(&mut self, table: &Table<'_>, rows: &[u32]) {
        self.clear();
        self.times_ns.extend(rows.iter().map(|&row| table.times_ns[row as usize]));
        self.triggers.extend(rows.iter().map(|&row| table.triggers[row as usize]));
        if table.has_own_targets() {
            self.targets.extend(rows.iter().map(|&row| table.targets[row as usize]));
        }
        self.take_types(table);
        for (own, new) in self.columns.iter_mut().zip(&table.columns) {
            own.gather(new, rows);
        }
    }

    fn take_types(&mut self, table: &Table<'_>) {
        let missing = table.columns.iter().skip(self.columns.len());
        self.columns.extend(missing.map(|column| Vector::new(column.value_type())));
    }

    pub fn clear(&mut self) {
        self.times_ns.clear();
        self.triggers.clear();
        self.targets.clear();
        self.columns.iter_mut().for_each(Vector::clear);
    }

    pub fn view(&self, stream: usize) -> Table<'_> {
        Table {
            stream,
            times_ns: &self.times_ns,
            triggers: &self.triggers,
            targets: if self.targets.is_empty() { &self.triggers } else { &self.targets },
            columns: self.columns.iter().map(Vector::view).collect(),
        }
    }
}
