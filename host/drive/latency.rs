//! Turns the times at which results were due and emitted into histograms.

use std::collections::HashSet;

use anyhow::Result;

use super::frontier::{Cursor, Decidability, Frontier};
use super::histograms::{Histograms, interval_log};
use super::inbox::Stamp;
use super::reader::ResultReader;
use super::schedule::Mark;
use super::snapshot::Recent;
use crate::engine::ResultTable;
use crate::format::{Latency, Paced, Pacing, QUERIES_WITH_DETAIL};
use crate::query::Network;

const INTERVALS: u64 = 25;
const OVERALL_DIGITS: u8 = 3;
const QUERY_DIGITS: u8 = 2;
const MOST_SUPPORT: usize = 10_000;

/// All its times are the schedule's.
pub(super) struct Recorder {
    decidability: Decidability,
    marks: Vec<Mark>,
    batches: Vec<SentBatch>,
    interval_ns: u64,
    intervals: Vec<Histograms>,
    overall: Totals,
    queries: Vec<(Histograms, Totals)>,
    /// These two are of the results that a batch made decidable, and not the end of the input.
    least_system_ns: u64,
    last_emitted_ns: u64,
}

struct SentBatch {
    frontier: Frontier,
    due_ns: u64,
    /// They go into the histograms at the end, since a histogram that grows would delay a batch.
    taken_ns: u64,
    late_ns: u64,
    /// Of the results that it made decidable.
    longest_response_ns: Option<u64>,
}

/// What is kept of some results besides their histograms.
#[derive(Default)]
struct Totals {
    /// The batches that made one decidable.
    support: HashSet<usize>,
    recent: Recent,
}

/// All that a result's latencies depend on, but for when it was emitted.
#[derive(Clone, Copy, PartialEq)]
struct DueTimes {
    trigger_ns: u64,
    target_ns: u64,
    /// None if only the end of the input makes the result decidable.
    deciding_batch: Option<usize>,
}

#[derive(Default)]
struct Cursors {
    trigger: Cursor,
    target: Cursor,
    batch: Cursor,
}

impl Recorder {
    pub fn new(network: &Network, pacing: &Pacing) -> Recorder {
        let detailed = network.queries.iter().take(QUERIES_WITH_DETAIL);
        let batches = pacing.events.div_ceil(pacing.batch_size as u64) as usize;
        Recorder {
            decidability: Decidability::new(network),
            marks: Vec::with_capacity(batches),
            batches: Vec::with_capacity(batches),
            interval_ns: pacing.duration_ns / INTERVALS + 1,
            intervals: (0..INTERVALS).map(|_| Histograms::new(OVERALL_DIGITS)).collect(),
            overall: Totals::default(),
            queries: detailed.map(|_| (Histograms::new(QUERY_DIGITS), Totals::default())).collect(),
            least_system_ns: u64::MAX,
            last_emitted_ns: 0,
        }
    }

    /// Takes note of the next batch, and returns when it is due.
    pub fn expect_batch(&mut self, frontier: Frontier, marks: &[Mark]) -> u64 {
        let due_ns = marks.last().expect("a batch is never empty").due_ns;
        self.marks.extend(marks);
        self.batches.push(SentBatch {
            frontier,
            due_ns,
            taken_ns: 0,
            late_ns: 0,
            longest_response_ns: None,
        });
        due_ns
    }

    /// For the batch last expected.
    pub fn record_batch(&mut self, taken_ns: u64, late_ns: u64) {
        let batch = self.batches.last_mut().expect("it was expected first");
        batch.taken_ns = taken_ns;
        batch.late_ns = late_ns;
    }

    /// A result that only the end of the input completes counts from the last batch's due time.
    fn due_times(&self, table: &ResultTable, row: usize, cursors: &mut Cursors) -> DueTimes {
        let marks = &self.marks;
        let due_ns = |mark: usize| marks[mark.min(marks.len() - 1)].due_ns;
        let trigger = match table.trigger(row) {
            Some(id) => cursors.trigger.first(marks, |mark| mark.events > id),
            None => cursors.trigger.first(marks, |mark| mark.latest_time_ns > table.time_ns(row)),
        };
        let target = cursors.target.first(marks, |mark| mark.events > table.target(row));
        let need = self.decidability.need(table, row);
        let batch = cursors.batch.first(&self.batches, |batch| batch.frontier.covers(need));
        DueTimes {
            trigger_ns: due_ns(trigger),
            target_ns: due_ns(target),
            deciding_batch: (batch < self.batches.len()).then_some(batch),
        }
    }

    fn record_results(&mut self, query: usize, due: DueTimes, emitted_ns: u64, count: u64) {
        let batch = due.deciding_batch.unwrap_or(self.batches.len() - 1);
        // Only a premature result comes before it was due, and that makes the run wrong anyway.
        let response_ns = emitted_ns.saturating_sub(due.trigger_ns);
        let system_ns = emitted_ns.saturating_sub(self.batches[batch].due_ns);
        let wait =
            if due.target_ns <= due.trigger_ns { Latency::Wait } else { Latency::NegativeWait };
        let latencies = [
            (Latency::Response, response_ns),
            (Latency::System, system_ns),
            (Latency::Targeted, emitted_ns.saturating_sub(due.target_ns)),
            (wait, due.trigger_ns.abs_diff(due.target_ns)),
        ];
        let record = |histograms: &mut Histograms, totals: &mut Totals| {
            for (kind, ns) in latencies {
                histograms.record(kind, ns, count);
            }
            if totals.support.len() < MOST_SUPPORT {
                totals.support.insert(batch);
            }
            totals.recent.add(response_ns, count);
        };
        let interval = self.interval_of(batch);
        record(&mut self.intervals[interval], &mut self.overall);
        if let Some((histograms, totals)) = self.queries.get_mut(query) {
            record(histograms, totals);
        }
        if due.deciding_batch.is_some() {
            let longest_ns = &mut self.batches[batch].longest_response_ns;
            *longest_ns = Some(response_ns).max(*longest_ns);
            self.least_system_ns = self.least_system_ns.min(system_ns);
            self.last_emitted_ns = self.last_emitted_ns.max(emitted_ns);
        }
    }

    /// Overall, and by query.
    pub fn take_recent(&mut self) -> (Recent, Vec<Recent>) {
        let by_query =
            self.queries.iter_mut().map(|(_, totals)| std::mem::take(&mut totals.recent));
        (std::mem::take(&mut self.overall.recent), by_query.collect())
    }

    /// How long results still came after the last batch was due, beyond the engine's least latency.
    pub fn last_results_delay_ns(&self) -> u64 {
        self.last_emitted_ns.saturating_sub(self.duration_ns()).saturating_sub(self.least_system_ns)
    }

    /// For each stretch of batches that had results, when it began and its longest response time.
    pub fn longest_responses_ns(&self, most_stretches: usize) -> Vec<(u64, u64)> {
        let stretches = self.batches.chunks(self.batches.len().div_ceil(most_stretches).max(1));
        let point = |stretch: &[SentBatch]| {
            let longest_ns = stretch.iter().filter_map(|batch| batch.longest_response_ns).max()?;
            Some((stretch[0].due_ns, longest_ns))
        };
        stretches.filter_map(point).collect()
    }

    fn duration_ns(&self) -> u64 {
        self.batches.last().map_or(0, |batch| batch.due_ns)
    }

    /// The schedule begins when the first mark is due, so the time in which that mark's events
    /// arrived is added, at the rate of the others.
    fn offered_ns(&self) -> f64 {
        match &self.marks[..] {
            [first, .., last] => {
                last.due_ns as f64 * last.events as f64 / (last.events - first.events) as f64
            }
            _ => 0.0,
        }
    }

    fn interval_of(&self, batch: usize) -> usize {
        (self.batches[batch].due_ns / self.interval_ns).min(INTERVALS - 1) as usize
    }

    /// With only the fields that come from due times and results.
    pub fn report(mut self) -> Result<Paced> {
        for (place, batch) in self.batches.iter().enumerate() {
            let interval = self.interval_of(place);
            self.intervals[interval].record(Latency::Batch, batch.taken_ns, 1);
            self.intervals[interval].record(Latency::Lateness, batch.late_ns, 1);
        }
        let support = |totals: &Totals| totals.support.len() as u64;
        let by_query = self.queries.iter().map(|(histograms, _)| histograms);
        Ok(Paced {
            duration_ns: self.duration_ns(),
            offered_ns: self.offered_ns(),
            support: support(&self.overall),
            support_by_query: self.queries.iter().map(|(_, totals)| support(totals)).collect(),
            histograms: interval_log(&self.intervals, self.interval_ns, by_query)?,
            ..Paced::default()
        })
    }
}

impl ResultReader for Recorder {
    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<()> {
        if self.marks.is_empty() || table.is_values_only {
            return Ok(());
        }
        let mut cursors = Cursors::default();
        let due_times: Vec<DueTimes> =
            (0..table.rows()).map(|row| self.due_times(table, row, &mut cursors)).collect();
        for alike in due_times.chunk_by(|a, b| a == b) {
            self.record_results(table.query as usize, alike[0], stamp.at_ns, alike.len() as u64);
        }
        Ok(())
    }
}
