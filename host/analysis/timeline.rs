//! What happened in the course of a flat-out run.

use crate::format::{Run, Sample};

/// The part of a run between two samples. A figure is None where the samples cannot support it.
pub struct Stretch {
    /// The events that had been sent by its end.
    pub events: u64,
    pub throughput: Option<f64>,
    pub output_throughput: Option<f64>,
    pub cpu_ns: f64,
    /// This and the next two are as they stood at its end.
    pub memory_bytes: f64,
    pub live_heap_bytes: Option<f64>,
    pub live_ratio: Option<f64>,
}

pub fn stretches(run: &Run) -> Vec<Stretch> {
    let starts = [Sample::default()].into_iter().chain(run.trace.iter().copied());
    starts.zip(&run.trace).map(|(start, end)| Stretch::between(&start, end)).collect()
}

impl Stretch {
    fn between(start: &Sample, end: &Sample) -> Stretch {
        let gain = |from: u64, to: u64| to as f64 - from as f64;
        let quotient = |over: f64, under: f64| Some(over / under).filter(|q| q.is_finite());
        let seconds = gain(start.engine_ns, end.engine_ns) / 1e9;
        Stretch {
            events: end.events,
            throughput: quotient(gain(start.events, end.events), seconds),
            output_throughput: quotient(gain(start.results, end.results), seconds),
            cpu_ns: gain(start.cpu_ns, end.cpu_ns),
            memory_bytes: end.memory_bytes as f64,
            live_heap_bytes: end.heap.map(|heap| heap.live_bytes as f64),
            live_ratio: end
                .heap
                .and_then(|heap| quotient(heap.live_bytes as f64, heap.used_bytes as f64)),
        }
    }
}
