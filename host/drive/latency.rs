//! Turns the times at which results were due and emitted into histograms.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::V2DeflateSerializer;
use hdrhistogram::serialization::interval_log::{IntervalLogWriterBuilder, Tag};

use super::frontier::{Decidability, Finger, Frontier};
use super::schedule::Mark;
use super::snapshot::Recent;
use crate::engine::ResultTable;
use crate::format::{Latency, Paced, QUERIES_WITH_DETAIL};
use crate::query::Network;

const INTERVALS: u64 = 25;
const OVERALL_DIGITS: u8 = 3;
const QUERY_DIGITS: u8 = 2;
const MOST_SUPPORT: usize = 10_000;

pub(crate) struct Recorder {
    /// The clock's reading when the schedule started.
    pub origin_ns: u64,
    decidability: Decidability,
    marks: Vec<Mark>,
    /// Each batch's frontier, and when it was due.
    batches: Vec<(Frontier, u64)>,
    duration_ns: u64,
    intervals: Vec<Histograms>,
    overall: Tab,
    queries: Vec<(Histograms, Tab)>,
}

/// What is kept of some results besides their histograms.
#[derive(Default)]
struct Tab {
    /// The batches that made one decidable.
    support: HashSet<usize>,
    recent: Recent,
}

/// All that a result's latencies depend on, but for when it was emitted.
#[derive(Clone, Copy, PartialEq)]
struct Dues {
    trigger_ns: u64,
    target_ns: u64,
    deciding_batch: usize,
}

impl Recorder {
    pub fn new(network: &Network, duration_ns: u64) -> Recorder {
        let detailed = network.queries.iter().take(QUERIES_WITH_DETAIL);
        Recorder {
            origin_ns: 0,
            decidability: Decidability::new(network),
            marks: Vec::new(),
            batches: Vec::new(),
            duration_ns,
            intervals: (0..INTERVALS).map(|_| Histograms::new(OVERALL_DIGITS)).collect(),
            overall: Tab::default(),
            queries: detailed.map(|_| (Histograms::new(QUERY_DIGITS), Tab::default())).collect(),
        }
    }

    /// Takes note of the next batch, and returns when it is due.
    pub fn expect(&mut self, frontier: Frontier, marks: &[Mark]) -> u64 {
        let due_ns = marks.last().expect("a batch is never empty").due_ns;
        self.marks.extend(marks);
        self.batches.push((frontier, due_ns));
        due_ns
    }

    /// For the batch last expected.
    pub fn record_batch(&mut self, taken_ns: u64, late_ns: u64) {
        let interval = self.interval_of(self.batches.len() - 1);
        self.intervals[interval].record(Latency::Batch, taken_ns, 1);
        self.intervals[interval].record(Latency::Lateness, late_ns, 1);
    }

    pub fn record_results(&mut self, table: &ResultTable, at_ns: u64) {
        if self.marks.is_empty() {
            return;
        }
        let emitted_ns = at_ns.saturating_sub(self.origin_ns);
        let mut fingers = Default::default();
        let dues: Vec<Dues> =
            (0..table.rows()).map(|row| self.dues(table, row, &mut fingers)).collect();
        for alike in dues.chunk_by(|a, b| a == b) {
            self.record_alike(table.query as usize, alike[0], emitted_ns, alike.len() as u64);
        }
    }

    /// What no event or batch brought about, the end of the input did, and that is due with the last.
    fn dues(&self, table: &ResultTable, row: usize, fingers: &mut [Finger; 3]) -> Dues {
        let [for_trigger, for_target, for_batch] = fingers;
        let due_ns = |mark: usize| self.marks[mark.min(self.marks.len() - 1)].due_ns;
        let trigger = match table.trigger(row) {
            Some(id) => for_trigger.first(&self.marks, |mark| mark.events > id),
            None => for_trigger.first(&self.marks, |mark| mark.latest_time_ns > table.time_ns(row)),
        };
        let target = for_target.first(&self.marks, |mark| mark.events > table.target(row));
        let need = self.decidability.need(table, row);
        let batch = for_batch.first(&self.batches, |(frontier, _)| frontier.covers(need));
        Dues {
            trigger_ns: due_ns(trigger),
            target_ns: due_ns(target),
            deciding_batch: batch.min(self.batches.len() - 1),
        }
    }

    fn record_alike(&mut self, query: usize, dues: Dues, emitted_ns: u64, count: u64) {
        // Only a premature result comes before it was due, and that makes the run wrong anyway.
        let since = |due_ns: u64| emitted_ns.saturating_sub(due_ns);
        let wait =
            if dues.target_ns <= dues.trigger_ns { Latency::Wait } else { Latency::NegativeWait };
        let latencies = [
            (Latency::Response, since(dues.trigger_ns)),
            (Latency::System, since(self.batches[dues.deciding_batch].1)),
            (Latency::Targeted, since(dues.target_ns)),
            (wait, dues.trigger_ns.abs_diff(dues.target_ns)),
        ];
        let interval = self.interval_of(dues.deciding_batch);
        let overall = (&mut self.intervals[interval], &mut self.overall);
        let own = self.queries.get_mut(query).map(|(histograms, tab)| (histograms, tab));
        for (histograms, Tab { support, recent }) in [overall].into_iter().chain(own) {
            latencies.iter().for_each(|&(kind, ns)| histograms.record(kind, ns, count));
            if support.len() < MOST_SUPPORT {
                support.insert(dues.deciding_batch);
            }
            recent.results += count;
            recent.total_response_ns += since(dues.trigger_ns) as f64 * count as f64;
            recent.most_response_ns = recent.most_response_ns.max(since(dues.trigger_ns));
        }
    }

    /// Overall, and by query.
    pub fn take_recent(&mut self) -> (Recent, Vec<Recent>) {
        let by_query = self.queries.iter_mut().map(|(_, tab)| std::mem::take(&mut tab.recent));
        (std::mem::take(&mut self.overall.recent), by_query.collect())
    }

    fn interval_ns(&self) -> u64 {
        self.duration_ns / INTERVALS + 1
    }

    fn interval_of(&self, batch: usize) -> usize {
        (self.batches[batch].1 / self.interval_ns()).min(INTERVALS - 1) as usize
    }

    pub fn report(&self) -> Result<Paced> {
        let mut log = Vec::new();
        let mut serializer = V2DeflateSerializer::new();
        let mut writer = IntervalLogWriterBuilder::new()
            .add_comment("[Histogram log format version 1.3]")
            .add_comment(
                "Values are nanoseconds. A tag that ends in a number is for that query alone.",
            )
            .begin_log_with(&mut log, &mut serializer)?;
        let each_ns = self.interval_ns();
        let intervals =
            self.intervals.iter().zip(0..).map(|(h, n)| (h, None, n * each_ns, each_ns));
        let queries =
            self.queries.iter().zip(0..).map(|((h, _), id)| (h, Some(id), 0, self.duration_ns));
        for (histograms, query, start_ns, length_ns) in intervals.chain(queries) {
            for (kind, histogram) in Latency::ALL.iter().zip(&histograms.0) {
                if !histogram.is_empty() {
                    let [start, length] = [start_ns, length_ns].map(Duration::from_nanos);
                    writer.write_histogram(histogram, start, length, Tag::new(&kind.tag(query)))?;
                }
            }
        }
        Ok(Paced {
            duration_ns: self.batches.last().map_or(0, |(_, due_ns)| *due_ns),
            steering: Vec::new(),
            offered_ns: match &self.marks[..] {
                [first, .., last] => {
                    last.due_ns as f64 * last.events as f64 / (last.events - first.events) as f64
                }
                _ => 0.0,
            },
            busy_ns: 0,
            backlog_ns: 0,
            stalled_ns: 0,
            support: self.overall.support.len() as u64,
            support_by_query: self
                .queries
                .iter()
                .map(|(_, tab)| tab.support.len() as u64)
                .collect(),
            histograms: String::from_utf8(log)?,
        })
    }
}

/// One for each kind of latency. They grow to hold any value, so nothing is clamped.
struct Histograms([Histogram<u64>; Latency::ALL.len()]);

impl Histograms {
    fn new(digits: u8) -> Histograms {
        Histograms(Latency::ALL.map(|_| Histogram::new(digits).expect("at most 5 digits")))
    }

    fn record(&mut self, kind: Latency, ns: u64, count: u64) {
        self.0[kind as usize].record_n(ns, count).expect("the histogram resizes itself");
    }
}
