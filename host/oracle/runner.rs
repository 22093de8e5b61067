//! Runs a network: takes items from the agenda, and gives each to the queries that need it.

use std::ops::Range;

use super::agenda::{Agenda, Item};
use super::memory::{Account, Exhausted};
use super::occurrence::Occurrence;
use super::operator::{Operator, Output, Sink};
use super::readers::Readers;
use super::select::Select;
use super::{functions, join, pattern, row_pattern, window};
use crate::model::{Batch, QueryResult};
use crate::query::{Body, Network, Query, Source};
use crate::text::excerpt;

/// The most state that the oracle holds, as it estimates it.
const MOST_STATE_BYTES: usize = 1 << 30;

/// The oracle's state grew beyond its bound, so the right answer is unknown.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the oracle's state passed {most_mib} MiB, {culprit}")]
pub struct OracleLimit {
    most_mib: usize,
    culprit: String,
}

/// Computes a network's results from its batches.
pub struct Oracle {
    pub(super) queries: Vec<RunningQuery>,
    readers: Readers,
    agenda: Agenda,
    /// Pays for events, which queries share.
    events: Account,
    pub(super) tracing: bool,
}

pub(super) struct RunningQuery {
    name: String,
    operator: Box<dyn Operator>,
    account: Account,
    pub emit: bool,
    /// The times of the events that it sees.
    pub active_ns: Range<i128>,
    /// The earliest of its deadlines that is on the agenda.
    alarm_ns: Option<i64>,
}

impl Oracle {
    /// `earliest_ns` is the time of the workload's earliest event, from which `start` and `stop` count.
    pub fn new(network: &Network, earliest_ns: i64) -> Oracle {
        Oracle::with_limit(network, earliest_ns, MOST_STATE_BYTES)
    }

    /// An oracle that gives up when its state passes `most_bytes`.
    pub fn with_limit(network: &Network, earliest_ns: i64, most_bytes: usize) -> Oracle {
        let events = Account::new(most_bytes);
        let absolute = |offset_ns: i64| i128::from(earliest_ns) + i128::from(offset_ns);
        functions::forget_regexes();
        let queries = network.queries.iter().map(|query| {
            let account = events.sibling();
            RunningQuery {
                name: query.name.clone(),
                operator: operator(query, &account),
                account,
                emit: query.emit,
                active_ns: query.start_ns.map_or(i128::MIN, absolute)
                    ..query.stop_ns.map_or(i128::MAX, absolute),
                alarm_ns: None,
            }
        });
        let (queries, readers) = (queries.collect(), Readers::new(network));
        Oracle { queries, readers, agenda: Agenda::default(), events, tracing: false }
    }

    /// Takes the next batch, and gives every result that its watermark settles.
    ///
    /// # Errors
    /// If the state passes its bound. The oracle is of no use afterwards.
    pub fn push(
        &mut self,
        batch: &Batch,
        sink: &mut dyn FnMut(QueryResult),
    ) -> Result<(), OracleLimit> {
        self.advance(Some(batch), &mut |expected, _| sink(expected.result))
    }

    /// Ends the input, and gives the remaining results.
    ///
    /// # Errors
    /// If the state passes its bound.
    pub fn finish(mut self, sink: &mut dyn FnMut(QueryResult)) -> Result<(), OracleLimit> {
        self.advance(None, &mut |expected, _| sink(expected.result))
    }

    /// Takes a batch or, with none, the end of the input.
    pub(super) fn advance(
        &mut self,
        batch: Option<&Batch>,
        sink: &mut Sink,
    ) -> Result<(), OracleLimit> {
        self.try_advance(batch, sink).map_err(|Exhausted| self.limit())
    }

    fn try_advance(&mut self, batch: Option<&Batch>, sink: &mut Sink) -> Result<(), Exhausted> {
        for event in batch.iter().flat_map(|batch| &batch.events) {
            if self.readers.any(Source::Raw(event.stream)) {
                self.agenda.add_event(Occurrence::raw(event, &self.events)?);
            }
        }
        let mut readers = Vec::new();
        while let Some(item) = self.agenda.next(batch.map(|batch| batch.watermark_ns)) {
            match item {
                Item::Event(event) => {
                    self.readers.find(&event, &mut readers);
                    for &id in &readers {
                        if self.queries[id as usize].active_ns.contains(&event.time_ns.into()) {
                            self.run(id, sink, |operator, out| operator.see(&event, out))?;
                        }
                    }
                }
                Item::Deadline { last_ns, query } => {
                    self.queries[query as usize].alarm_ns = None;
                    self.run(query, sink, |operator, out| operator.close(last_ns, out))?;
                }
            }
        }
        Ok(())
    }

    /// Lets a query take a step, and puts its next deadline on the agenda.
    fn run(
        &mut self,
        id: u32,
        sink: &mut Sink,
        step: impl FnOnce(&mut dyn Operator, &mut Output) -> Result<(), Exhausted>,
    ) -> Result<(), Exhausted> {
        let query = &mut self.queries[id as usize];
        let mut out = Output {
            query: id,
            account: &query.account,
            tracing: self.tracing,
            sink: query.emit.then_some(sink),
            agenda: self.readers.any(Source::Derived(id)).then_some(&mut self.agenda),
        };
        step(&mut *query.operator, &mut out)?;
        if let Some(last_ns) = query.operator.next_deadline_ns()
            && query.alarm_ns.is_none_or(|alarm_ns| last_ns < alarm_ns)
        {
            query.alarm_ns = Some(last_ns);
            self.agenda.add_deadline(last_ns, id);
        }
        Ok(())
    }

    fn limit(&self) -> OracleLimit {
        let most_bytes = self.events.most_bytes();
        let largest = self.queries.iter().max_by_key(|query| query.account.peak_bytes());
        // A query that holds an event pays only for its handle, which is a small part of the whole.
        let culprit = match largest.filter(|query| query.account.peak_bytes() > self.agenda.len()) {
            Some(query) => format!(
                "with the most held by query `{}`; narrow its conditions or shorten its span",
                excerpt(&query.name, 80)
            ),
            None => "in events that wait for the watermark; lower `max_delay` or the batch size"
                .to_string(),
        };
        OracleLimit { most_mib: most_bytes >> 20, culprit }
    }
}

fn operator(query: &Query, account: &Account) -> Box<dyn Operator> {
    match &query.body {
        Body::Select(branches) => Box::new(Select::new(branches)),
        Body::Window(plan) => window::build(plan, &query.aggregates),
        Body::Ranking(plan) => Box::new(window::Ranker::new(plan, account)),
        Body::Join(plan) => join::build(plan),
        Body::Pattern(plan) => Box::new(pattern::Matcher::new(plan, &query.aggregates)),
        Body::RowPattern(plan) => Box::new(row_pattern::Matcher::new(plan, &query.aggregates)),
    }
}
