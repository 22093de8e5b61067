//! Selects whose `WHERE` the `a-tree` crate decides, with one tree for each stream.

mod condition;
mod decimal;

use std::collections::BTreeSet;

use a_tree::{ATree, AttributeDefinition, Event};
use cepbench_sdk::queries::{
    Attribute, Body, Branch, Expr, Query, Source, StreamSchema, ValueType,
};
use cepbench_sdk::{
    Batch, Description, Engine, Results, Row, Stamp, Value, evaluate, export_engine,
};

use condition::{Condition, attribute_name};

/// As pinned in Cargo.toml.
const LIBRARY_VERSION: &str = "0.6.1";

struct Adapter {
    streams: Vec<Stream>,
    queries: Vec<Query>,
    /// A subscription's id in its tree is its place here.
    subscriptions: Vec<Subscription>,
}

/// One branch of a select.
struct Subscription {
    /// A place in `queries`.
    query: usize,
    stream: usize,
    items: Vec<Expr>,
}

struct Stream {
    tree: ATree<usize>,
    /// By field, what the tree calls it.
    names: Vec<String>,
    /// Only these fields are copied into the tree's events.
    tested: BTreeSet<u32>,
    /// The subscriptions without a `WHERE`, which the tree's language cannot state.
    unfiltered: Vec<usize>,
}

impl Stream {
    fn new(schema: &StreamSchema) -> Result<Stream, String> {
        let names: Vec<String> = (0..schema.fields.len() as u32).map(attribute_name).collect();
        let definitions: Vec<_> = (schema.fields.iter().zip(&names))
            .map(|(field, name)| match field.value_type {
                ValueType::Int => AttributeDefinition::integer(name),
                ValueType::Float => AttributeDefinition::float(name),
                ValueType::Text => AttributeDefinition::string(name),
                ValueType::Boolean => AttributeDefinition::boolean(name),
            })
            .collect();
        let tree = ATree::new(&definitions).map_err(|error| error.to_string())?;
        Ok(Stream { tree, names, tested: BTreeSet::new(), unfiltered: Vec::new() })
    }

    fn event(&self, row: Row<'_>) -> Event {
        let mut event = self.tree.make_event();
        for &field in &self.tested {
            let name = &self.names[field as usize];
            match row.get(Attribute::Field(field)) {
                Value::Null => Ok(()),
                Value::Int(number) => event.with_integer(name, number),
                Value::Text(text) => event.with_string(name, &text),
                Value::Boolean(flag) => event.with_boolean(name, flag),
                Value::Float(number) => {
                    let (digits, scale) = decimal::of_field(number);
                    event.with_float(name, digits, scale)
                }
            }
            .expect("the tree has the stream's fields");
        }
        event.build().expect("fields may be left undefined")
    }
}

impl Adapter {
    fn subscribe(&mut self, query: &Query, branch: &Branch) -> Result<(), String> {
        let Source::Raw(number) = branch.source else {
            return Err("a-tree does not feed one query from another".into());
        };
        let (id, stream) = (self.subscriptions.len(), &mut self.streams[number as usize]);
        match branch.filter {
            None => stream.unfiltered.push(id),
            Some(filter) => {
                let text =
                    Condition { nodes: &query.nodes, tested: &mut stream.tested }.text(filter)?;
                stream.tree.insert(&id, &text).map_err(|error| format!("a-tree says: {error}"))?;
            }
        }
        let (query, items) = (self.queries.len(), branch.items.clone());
        self.subscriptions.push(Subscription { query, stream: number as usize, items });
        Ok(())
    }

    fn deliver(&self, subscription: usize, row: Row<'_>, results: &mut Results) {
        let Subscription { query, items, .. } = &self.subscriptions[subscription];
        let (query, time_ns) = (&self.queries[*query], row.time_ns());
        if query.emit
            && query.start.is_none_or(|start_ns| time_ns >= start_ns)
            && query.stop.is_none_or(|stop_ns| time_ns < stop_ns)
        {
            let stamp = Stamp { time_ns, trigger: Some(row.id()), target: row.id() };
            let values = items.iter().map(|&item| evaluate(&query.nodes, item, &row));
            results.push(query.id, stamp, values);
        }
    }
}

impl Engine for Adapter {
    fn describe() -> Description {
        Description {
            name: "a-tree".into(),
            version: LIBRARY_VERSION.into(),
            summary: "The a-tree crate: an index of many boolean filters".into(),
            options: Vec::new(),
            baseline: false,
        }
    }

    fn open(streams: Vec<StreamSchema>, _: Vec<(String, String)>) -> Result<Adapter, String> {
        let streams = streams.iter().map(Stream::new).collect::<Result<_, _>>()?;
        Ok(Adapter { streams, queries: Vec::new(), subscriptions: Vec::new() })
    }

    fn add_query(&mut self, query: Query) -> Result<(), String> {
        let Body::Select(branches) = &query.body else {
            return Err("a-tree only filters: it has no windows, joins or patterns".into());
        };
        if branches.iter().any(|branch| branch.throttle.is_some()) {
            return Err("a-tree only filters: it has no THROTTLE".into());
        }
        branches.iter().try_for_each(|branch| self.subscribe(&query, branch))?;
        self.queries.push(query);
        Ok(())
    }

    fn remove_query(&mut self, removed: u32, _: &mut Results) {
        for (id, subscription) in self.subscriptions.iter().enumerate() {
            if self.queries[subscription.query].id == removed {
                let stream = &mut self.streams[subscription.stream];
                stream.tree.delete(&id);
                stream.unfiltered.retain(|&other| other != id);
            }
        }
    }

    fn push(&mut self, batch: &Batch<'_>, results: &mut Results) {
        for table in batch.tables() {
            let stream = &self.streams[table.stream as usize];
            for row in table.rows() {
                stream.unfiltered.iter().for_each(|&id| self.deliver(id, row, results));
                if !stream.tested.is_empty() {
                    let report = stream.tree.search(&stream.event(row)).expect("the event fits");
                    report.matches().iter().for_each(|&&id| self.deliver(id, row, results));
                }
            }
        }
    }

    fn finish(&mut self, _: &mut Results) {}
}

export_engine!(Adapter);
