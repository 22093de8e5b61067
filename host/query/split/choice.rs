//! Chooses how to split a network, and says why.

use indexmap::IndexSet;

use super::groups::independent_groups;
use super::keys::{field_name, key_fields};
use crate::model::{Event, Value};
use crate::query::plan::Network;
use crate::text::some_of;

const MOST_FIELDS_NAMED: usize = 6;

/// Each `obstacle` is a clause that says why the events cannot be split.
#[derive(Clone, Debug, PartialEq)]
pub enum Split {
    /// Every instance has all the queries, and some of the events.
    Events(Router),
    /// Every instance has all the events, and some of these groups of queries.
    Queries {
        groups: Vec<Vec<usize>>,
        obstacle: String,
    },
    Impossible {
        obstacle: String,
    },
}

/// Chooses the instance for each event.
#[derive(Clone, Debug, PartialEq)]
pub struct Router {
    /// For each stream, the fields of its key. Events without one go to the instances in turn.
    key_fields: Vec<Vec<u32>>,
    /// How many events of each stream have gone in turn.
    turns: Vec<usize>,
}

impl Split {
    pub fn of(network: &Network) -> Split {
        let obstacle = match key_fields(network) {
            Ok(key_fields) => {
                return Split::Events(Router { turns: vec![0; key_fields.len()], key_fields });
            }
            Err(obstacle) => obstacle,
        };
        let groups = independent_groups(network);
        if groups.len() > 1 {
            Split::Queries { groups, obstacle }
        } else {
            Split::Impossible { obstacle }
        }
    }

    /// Printable words that follow "the workload".
    pub fn explain(&self, network: &Network) -> String {
        match self {
            Split::Events(router) => {
                let names = (0..).zip(&router.key_fields).flat_map(|(stream, fields)| {
                    fields.iter().map(move |&field| field_name(network, stream, field))
                });
                let names: IndexSet<String> = names.collect();
                if names.is_empty() {
                    return "splits by event, since no query relates one event to another".into();
                }
                let names = some_of(names, MOST_FIELDS_NAMED);
                format!("splits by key, since no query relates events that differ in {names}")
            }
            Split::Queries { groups, obstacle } => {
                let count = groups.len();
                format!("splits by query, into at most {count} parts; not by key, since {obstacle}")
            }
            Split::Impossible { obstacle } if network.queries.len() == 1 => {
                format!("cannot be split, since {obstacle}, and it is the only query")
            }
            Split::Impossible { obstacle } => {
                format!("cannot be split, since {obstacle}, and all the queries are connected")
            }
        }
    }
}

impl Router {
    /// A number below `instances`. It is the same in every run.
    pub fn instance_for(&mut self, event: &Event, instances: usize) -> usize {
        let stream = event.stream as usize;
        if self.key_fields[stream].is_empty() {
            self.turns[stream] += 1;
            return (self.turns[stream] + stream) % instances;
        }
        let values = self.key_fields[stream].iter().map(|&field| &event.values[field as usize]);
        (values.fold(0, hash) % instances as u64) as usize
    }
}

/// The standard library's hashes may change from one release to the next. Fuel and memory would
/// change with them, and a result set could then not be reproduced.
fn hash(state: u64, value: &Value) -> u64 {
    match value {
        Value::Null => mix(state, u64::MAX),
        Value::Bool(flag) => mix(state, (*flag).into()),
        Value::Int(number) => mix(state, number.cast_unsigned()),
        // Adding zero turns -0.0 into 0.0.
        Value::Float(number) => mix(state, (number + 0.0).to_bits()),
        Value::String(text) => text.bytes().map(u64::from).fold(state, mix),
    }
}

/// One step of SplitMix64.
fn mix(state: u64, word: u64) -> u64 {
    let mut bits = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
