//! Patterns matched by the `varpulis-sase` crate in event time, with one of its engines a query.

#[cfg(target_family = "wasm")]
mod clock;
mod event;
mod matcher;
mod pattern;
mod predicate;

use std::collections::VecDeque;

use cepbench_sdk::queries::{Body, Query, StreamSchema};
use cepbench_sdk::{Batch, Description, Engine, Results, export_engine};
use varpulis_sase::SharedEvent;

use event::Encoder;
use matcher::Matcher;

/// As pinned in Cargo.toml.
const LIBRARY_VERSION: &str = "0.11.0";

struct Adapter {
    encoder: Encoder,
    matchers: Vec<Matcher>,
    /// The library matches events in the order given, so they wait here for the watermark.
    waiting: VecDeque<Waiting>,
}

struct Waiting {
    time_ns: i64,
    stream: u32,
    event: SharedEvent,
}

impl Adapter {
    fn release(&mut self, watermark_ns: i64, results: &mut Results) {
        while let Some(next) = self.waiting.pop_front_if(|next| next.time_ns <= watermark_ns) {
            for matcher in &mut self.matchers {
                if matcher.sees(next.stream, next.time_ns) {
                    matcher.process(&next.event, &self.encoder, results);
                }
            }
        }
    }
}

impl Engine for Adapter {
    fn describe() -> Description {
        Description {
            name: "varpulis".into(),
            version: LIBRARY_VERSION.into(),
            summary: "The varpulis-sase crate: SASE patterns in event time".into(),
            options: Vec::new(),
            baseline: false,
        }
    }

    fn open(streams: Vec<StreamSchema>, _: Vec<(String, String)>) -> Result<Adapter, String> {
        let encoder = Encoder::new(&streams);
        Ok(Adapter { encoder, matchers: Vec::new(), waiting: VecDeque::new() })
    }

    fn add_query(&mut self, query: Query) -> Result<(), String> {
        let Body::Pattern(body) = &query.body else {
            return Err("varpulis-sase only matches patterns".into());
        };
        let compiled = pattern::compile(&query, body, &mut self.encoder)?;
        if query.emit {
            self.matchers.push(Matcher::new(compiled, body.clone(), query));
        }
        Ok(())
    }

    fn remove_query(&mut self, id: u32, _: &mut Results) {
        self.matchers.retain(|matcher| matcher.query_id() != id);
    }

    fn push(&mut self, batch: &Batch<'_>, results: &mut Results) {
        batch.for_each_row(|row| {
            let (stream, time_ns) = (row.stream(), row.time_ns());
            if self.matchers.iter().any(|matcher| matcher.sees(stream, time_ns)) {
                // After those of the same time, which arrived earlier.
                let place = self.waiting.partition_point(|other| other.time_ns <= time_ns);
                let event = self.encoder.encode(row);
                self.waiting.insert(place, Waiting { time_ns, stream, event });
            }
        });
        self.release(batch.watermark_ns, results);
    }

    fn finish(&mut self, results: &mut Results) {
        self.release(i64::MAX, results);
    }
}

export_engine!(Adapter);
