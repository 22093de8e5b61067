//! `misfit` is `reference` until its options make it slow, wrong or hostile.

mod fault;
mod options;
mod probe;
mod tap;
mod young;

use std::hint::black_box;

use cepbench_sdk::queries::{Body, Query, StreamSchema};
use cepbench_sdk::snapshot::{Reader, Snapshots, Writer};
use cepbench_sdk::{Batch, Description, Engine, Results, Value, export_engine};
use reference::Reference;
use wasip2::clocks::monotonic_clock;
use wasip2::random::random::get_random_u64;

use options::Options;
use tap::Row;

struct Misfit {
    inner: Reference,
    options: Options,
    pushes: u64,
    /// How many results `inner` has given.
    count: u64,
    held: Vec<Row>,
    /// The window query whose state it is to forget.
    forgotten: Option<Query>,
}

impl Misfit {
    /// Makes a call of the inner engine, and passes its results on as the options say.
    fn relay(&mut self, results: &mut Results, call: impl FnOnce(&mut Reference, &mut Results)) {
        let Options { hold, drop, extra, nudge, .. } = self.options;
        if !hold && drop == 0 && extra == 0 && nudge == 0.0 {
            return call(&mut self.inner, results);
        }
        for mut row in tap::rows(results, |results| call(&mut self.inner, results)) {
            self.count += 1;
            if self.count.is_multiple_of(drop) {
                continue;
            }
            for value in &mut row.values {
                if let Value::Float(number) = value {
                    *number *= 1.0 + nudge;
                }
            }
            if self.count.is_multiple_of(extra) {
                row.add_to(results);
            }
            if hold {
                self.held.push(row);
            } else {
                row.add_to(results);
            }
        }
    }
}

impl Engine for Misfit {
    fn describe() -> Description {
        Description {
            name: "misfit".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: "Right by default, and misbehaves as its options say".into(),
            options: Options::help(),
            baseline: false,
        }
    }

    fn open(streams: Vec<StreamSchema>, options: Vec<(String, String)>) -> Result<Misfit, String> {
        tap::bypass();
        let mut options = Options::parse(&options)?;
        if options.unlucky != 0 && options.unlucky == get_random_u64() {
            options.drop = 1;
        }
        let inner = Reference::open(streams, Vec::new())?;
        Ok(Misfit { inner, options, pushes: 0, count: 0, held: Vec::new(), forgotten: None })
    }

    fn add_query(&mut self, mut query: Query) -> Result<(), String> {
        if self.options.decline {
            return Err("it was told to decline".into());
        }
        self.options.accepts.check(&query)?;
        self.options.flaw.apply(&mut query);
        if self.options.forget && matches!(query.body, Body::Window(_)) {
            self.forgotten.get_or_insert_with(|| query.clone());
        }
        self.inner.add_query(query)
    }

    fn remove_query(&mut self, id: u32, results: &mut Results) {
        self.forgotten.take_if(|query| query.id == id);
        self.relay(results, |inner, results| inner.remove_query(id, results));
    }

    fn push(&mut self, batch: &Batch<'_>, results: &mut Results) {
        self.pushes += 1;
        match self.pushes {
            1 => sleep(self.options.stall_ms * 1_000_000),
            2 => self.options.fault.commit(),
            _ => {}
        }
        sleep(self.options.sleep_us * 1_000);
        spin(self.options.spin * batch.order.len() as u64);
        if self.options.recite > 0 {
            spin(self.options.recite * unknown_events(batch));
        }
        self.relay(results, |inner, results| inner.push(batch, results));
    }

    fn finish(&mut self, results: &mut Results) {
        self.relay(results, Reference::finish);
        self.held.drain(..).for_each(|row| row.add_to(results));
        probe::run(&self.options);
    }
}

impl Snapshots for Misfit {
    fn snapshot(&mut self, state: &mut Writer) {
        state.put(&(self.pushes, self.count, &self.held));
        self.inner.snapshot(state);
    }

    fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        if self.options.refuse {
            return Err("it was told to refuse".into());
        }
        (self.pushes, self.count, self.held) = state.take()?;
        self.inner.restore(state)?;
        // A query that is added again starts empty.
        self.forgotten.clone().map_or(Ok(()), |query| self.inner.add_query(query))
    }
}

/// An engine that recites knows the events of the first day by heart, and has to work on the rest.
fn unknown_events(batch: &Batch<'_>) -> u64 {
    const DAY_NS: i64 = 86_400_000_000_000;
    let times_ns = batch.tables().flat_map(|table| table.times_ns);
    times_ns.filter(|&&time_ns| time_ns >= DAY_NS).count() as u64
}

fn sleep(duration_ns: u64) {
    if duration_ns > 0 {
        monotonic_clock::subscribe_duration(duration_ns).block();
    }
}

/// Each step needs the one before, so that neither compiler nor processor can skip or overlap them.
fn spin(steps: u64) {
    let mix = |state: u64, _| (state ^ state >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    black_box((0..steps).fold(black_box(1), mix));
}

export_engine!(Misfit, snapshots);
