//! `limit` takes delivery and emits ready-made results of each query's shape. No engine that has
//! to work out the same number of results can be faster.

use cepbench_sdk::queries::{Query, StreamSchema, ValueType};
use cepbench_sdk::{Batch, Description, Engine, OptionHelp, Results, export_engine, host};

/// Rows beyond these go in another table, to stay within what one `emit` may carry.
const TABLE_ROWS: usize = 20_000;

#[derive(Default)]
struct Limit {
    results_per_event: f64,
    text_bytes: usize,
    copies: bool,
    queries: Vec<(u32, Vec<ValueType>)>,
    /// The tables for a batch of `ready_events` events, made once.
    ready: Vec<Vec<u8>>,
    ready_events: usize,
    copy: Vec<u8>,
}

impl Limit {
    fn prepare(&mut self, events: usize) {
        let total = (events as f64 * self.results_per_event).round() as usize;
        self.ready_events = events;
        self.ready.clear();
        for (place, (query, types)) in self.queries.iter().enumerate() {
            let mut left = (total + place) / self.queries.len();
            while left > 0 {
                let rows = left.min(TABLE_ROWS);
                self.ready.push(table(*query, types, rows, self.text_bytes));
                left -= rows;
            }
        }
    }
}

/// A table whose every number is zero, and whose every text has `text_bytes` bytes.
fn table(query: u32, types: &[ValueType], rows: usize, text_bytes: usize) -> Vec<u8> {
    let mut bytes = [query, rows as u32, types.len() as u32, 0].map(u32::to_le_bytes).concat();
    let pad = |bytes: &mut Vec<u8>, zeros: usize| {
        bytes.resize((bytes.len() + zeros).next_multiple_of(8), 0);
    };
    pad(&mut bytes, 3 * 8 * rows);
    for &value_type in types {
        bytes.extend((value_type as u64).to_le_bytes());
        let value_bytes = match value_type {
            ValueType::Int | ValueType::Float => 8,
            ValueType::Boolean => 1,
            ValueType::Text => {
                bytes.extend((0..=rows).flat_map(|row| ((row * text_bytes) as u32).to_le_bytes()));
                pad(&mut bytes, 0);
                text_bytes
            }
        };
        pad(&mut bytes, value_bytes * rows);
    }
    let size = bytes.len() as u32;
    bytes[12..16].copy_from_slice(&size.to_le_bytes());
    bytes
}

impl Engine for Limit {
    fn describe() -> Description {
        let options = [
            ("results", "results for each event, over all queries (default 0)"),
            ("text", "bytes in each text value (default 0)"),
            ("copy", "true to write each table once before emitting it (default false)"),
        ];
        Description {
            name: "limit".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: "Takes delivery and emits ready-made results".into(),
            options: options.map(|(k, h)| OptionHelp { key: k.into(), help: h.into() }).into(),
            baseline: true,
        }
    }

    fn open(_: Vec<StreamSchema>, options: Vec<(String, String)>) -> Result<Limit, String> {
        let mut limit = Limit::default();
        for (key, value) in options {
            let refuse = |expected: &str| format!("`{key}` takes {expected}, not `{value}`");
            match key.as_str() {
                "results" => {
                    limit.results_per_event = value.parse().map_err(|_| refuse("a number"))?;
                }
                "text" => limit.text_bytes = value.parse().map_err(|_| refuse("a whole number"))?,
                _ => limit.copies = value.parse().map_err(|_| refuse("true or false"))?,
            }
        }
        Ok(limit)
    }

    fn add_query(&mut self, query: Query) -> Result<(), String> {
        if query.emit {
            let types = query.columns.iter().map(|column| column.value_type);
            self.queries.push((query.id, types.collect()));
            self.ready_events = 0;
        }
        Ok(())
    }

    fn remove_query(&mut self, id: u32, _: &mut Results) {
        self.queries.retain(|(query, _)| *query != id);
        self.ready_events = 0;
    }

    fn push(&mut self, batch: &Batch<'_>, _: &mut Results) {
        if batch.order.len() != self.ready_events {
            self.prepare(batch.order.len());
        }
        for table in &self.ready {
            if self.copies {
                self.copy.clone_from(table);
            }
            host::emit(if self.copies { &self.copy } else { table });
        }
    }

    fn finish(&mut self, _: &mut Results) {}
}

export_engine!(Limit);
