//! A pass over the new workload's events, which proves that all can be read and draws some of them.

use anyhow::Result;
use indexmap::IndexMap;

use crate::events::Pass;
use crate::events::random::Random;
use crate::events::source::Source;
use crate::model::{Event, Stream, Value};

const MOST_EVENTS: usize = 2_000;
const MOST_VALUES: usize = 2_000_000;

pub struct Sample {
    /// The count of all events of each stream.
    pub counts: Vec<u64>,
    pub earliest_ns: i64,
    pub latest_ns: i64,
    pub largest_disorder_ns: u64,
    /// Every event was as likely to be drawn.
    pub drawn: Vec<Event>,
}

impl Sample {
    pub fn draw(sources: &[Source], streams: &[Stream]) -> Result<Sample> {
        let widest = streams.iter().map(|stream| stream.fields.len()).max().unwrap_or(0);
        let size = MOST_EVENTS.min(MOST_VALUES / widest.max(1));
        let mut sample = Sample {
            counts: vec![0; streams.len()],
            earliest_ns: i64::MAX,
            latest_ns: i64::MIN,
            largest_disorder_ns: 0,
            drawn: Vec::new(),
        };
        let mut pass = Pass::new(sources, streams, u64::MAX, None);
        let (mut random, mut seen) = (Random::new(0, "sample"), 0);
        while let Some(arrival) = pass.next()? {
            let event = arrival.event;
            sample.counts[event.stream as usize] += 1;
            sample.earliest_ns = sample.earliest_ns.min(event.time_ns);
            sample.latest_ns = sample.latest_ns.max(event.time_ns);
            seen += 1;
            if sample.drawn.len() < size {
                sample.drawn.push(event);
            } else if let Some(replaced) = sample.drawn.get_mut(random.index(seen)) {
                *replaced = event;
            }
        }
        sample.largest_disorder_ns = pass.largest_disorder_ns;
        Ok(sample)
    }

    /// The time that the events would span without their strays, judged by the middle nine tenths.
    pub fn usual_span_ns(&self) -> f64 {
        let mut times_ns: Vec<i64> = self.drawn.iter().map(|event| event.time_ns).collect();
        times_ns.sort_unstable();
        let strays = times_ns.len() / 20;
        let [first, .., last] = times_ns[strays..times_ns.len() - strays] else { return 0.0 };
        last.abs_diff(first) as f64 * times_ns.len() as f64 / (times_ns.len() - 2 * strays) as f64
    }

    pub fn of_stream(&self, stream: usize) -> Vec<&Event> {
        self.drawn.iter().filter(|event| event.stream as usize == stream).collect()
    }
}

/// How often each value of a field occurs, in the order met. Nulls are left out.
pub fn frequencies<'a>(events: &[&'a Event], field: usize) -> IndexMap<&'a Value, usize> {
    let mut counts = IndexMap::new();
    for value in events.iter().map(|event| &event.values[field]).filter(|value| !value.is_null()) {
        *counts.entry(value).or_insert(0) += 1;
    }
    counts
}
