//! Warms an engine up on instances of its own, so that the timed one starts empty.

use anyhow::Result;

use super::bench::Bench;
use super::disguise::disguise;
use super::driver::Driver;
use super::feed::Parcel;
use super::levelling::Levelling;
use crate::model::{Batch, Event, Value};

/// Bounds the events that are held for a warm-up, where they are large.
const MOST_HELD_BYTES: usize = 64 << 20;
/// The rate is judged in spans, of which so many fit into the least time.
const SPANS_IN_LEAST_TIME: u64 = 4;
/// A warm-up ends after so many times its least time, even if the rate still rises.
const MOST_TIMES_THE_LEAST: u64 = 8;

/// Batches that resemble the first ones of the input, but share no event with it.
pub(super) struct WarmUp {
    parcels: Vec<Parcel>,
    earliest_ns: i64,
}

impl WarmUp {
    pub fn new(bench: &Bench) -> Result<WarmUp> {
        let mut batches = first_batches(bench)?;
        let seed = rand::random();
        tracing::info!("the warm-up's events are disguised with the seed {seed}");
        let survey = &bench.feed.input.survey;
        let shift_ns = disguise(&mut batches, survey.latest_ns, seed);

        let mut parcels = Vec::new();
        for batch in &batches {
            let mut parcel = Parcel::default();
            bench.feed.pack(batch, &mut parcel)?;
            parcels.push(parcel);
        }
        Ok(WarmUp { parcels, earliest_ns: survey.earliest_ns.saturating_add(shift_ns) })
    }

    pub fn run(&self, bench: &Bench) -> Result<()> {
        let clock = &*bench.clock;
        let least_ns = bench.method.warm_up_length().least_ns;
        let began_ns = clock.now_ns();
        let mut levelling = Levelling::new(least_ns / SPANS_IN_LEAST_TIME, began_ns);
        let mut flowed_ns = 0;
        loop {
            let (events, pass_ns) = self.one_pass(bench)?;
            levelling.add_pass(events, pass_ns, clock.now_ns());
            flowed_ns += pass_ns;
            let elapsed_ns = clock.now_ns() - began_ns;
            // Only the time with events flowing counts, unless starting a pass takes most of it.
            let has_had_least = flowed_ns >= least_ns || elapsed_ns >= 3 * least_ns;
            if has_had_least && levelling.is_level() {
                return Ok(());
            }
            if elapsed_ns >= MOST_TIMES_THE_LEAST * least_ns {
                return Ok(());
            }
        }
    }

    /// Gives the events that were delivered, and the time for which they flowed.
    fn one_pass(&self, bench: &Bench) -> Result<(u64, u64)> {
        let clock = &*bench.clock;
        let mut driver = Driver::open_from(bench, (), self.earliest_ns)?;
        let began_ns = clock.now_ns();
        for parcel in &self.parcels {
            driver.deliver_and_read(parcel)?;
            if clock.now_ns() - began_ns >= bench.method.warm_up_length().most_pass_ns {
                break;
            }
        }
        let events = driver.finish()?.run.events;
        Ok((events, clock.now_ns() - began_ns))
    }
}

fn first_batches(bench: &Bench) -> Result<Vec<Batch>> {
    let mut lacking_events = bench.method.warm_up_length().events as usize;
    let mut held_bytes = 0;
    let mut batches: Vec<Batch> = Vec::new();
    for batch in bench.feed.batches() {
        let mut batch = batch?;
        batch.events.truncate(lacking_events);
        lacking_events -= batch.events.len();
        held_bytes += batch.events.iter().map(held_bytes_of).sum::<usize>();
        batches.push(batch);
        if lacking_events == 0 || held_bytes >= MOST_HELD_BYTES {
            break;
        }
    }
    Ok(batches)
}

fn held_bytes_of(event: &Event) -> usize {
    let text_bytes = event.values.iter().map(|value| match value {
        Value::String(text) => text.len(),
        _ => 0,
    });
    size_of_val(&event.values[..]) + text_bytes.sum::<usize>()
}
