//! Where emitted results wait to be read.
//!
//! `emit` only stamps and copies them. Reading them there would delay a paced engine, and push
//! its data out of the processor's caches.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::clock::Clock;
use super::frontier::{Decidability, Frontier};
use crate::engine::{Outlet, ResultTable, result_tables};
use crate::format::{Failure, Status};
use crate::query::Network;

/// Beyond this, `emit` reads what is waiting after all.
const MOST_WAITING_BYTES: usize = 256 << 20;

/// When results were emitted.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    pub at_ns: u64,
    pub frontier: Frontier,
}

/// What a pass does with the results.
pub(crate) trait Reader: Send + 'static {
    /// Called before the batch that reaches this frontier is delivered.
    fn expect(&mut self, _frontier: Frontier) {}

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<(), Failure>;
}

/// Discards the results, as the warm-up does.
impl Reader for () {
    fn read(&mut self, _: &ResultTable, _: Stamp) -> Result<(), Failure> {
        Ok(())
    }
}

pub(crate) struct Inbox<R> {
    pub reader: R,
    pub frontier: Frontier,
    /// Set once `finish` has returned.
    pub is_closed: bool,
    /// The host's own time inside `emit`.
    pub host_ns: u64,
    /// How many results have been read.
    pub results: u64,
    /// The first result that came before it was decidable.
    pub premature: Option<Failure>,
    clock: Arc<dyn Clock>,
    network: Arc<Network>,
    decidability: Decidability,
    bytes: Vec<u8>,
    waiting: VecDeque<(Stamp, Range<usize>)>,
}

impl<R: Reader> Inbox<R> {
    pub fn new(reader: R, network: &Arc<Network>, clock: &Arc<dyn Clock>) -> Inbox<R> {
        Inbox {
            reader,
            frontier: Frontier::default(),
            is_closed: false,
            host_ns: 0,
            results: 0,
            premature: None,
            clock: clock.clone(),
            network: network.clone(),
            decidability: Decidability::new(network),
            bytes: Vec::new(),
            waiting: VecDeque::new(),
        }
    }

    pub fn read_all(&mut self) -> Result<(), Failure> {
        self.read_while(|_| true)
    }

    /// Reads one `emit` after another, as long as there is time for its number of bytes.
    pub fn read_while(&mut self, has_time_for: impl Fn(usize) -> bool) -> Result<(), Failure> {
        while let Some((stamp, range)) = self.waiting.pop_front_if(|(_, r)| has_time_for(r.len())) {
            for table in result_tables(&self.network, &self.bytes[range]) {
                let table = table?;
                self.results += table.rows() as u64;
                if self.premature.is_none() {
                    self.premature = self.first_premature(&table, stamp.frontier);
                }
                self.reader.read(&table, stamp)?;
            }
        }
        if self.waiting.is_empty() {
            self.bytes.clear();
        }
        Ok(())
    }

    fn first_premature(&self, table: &ResultTable, frontier: Frontier) -> Option<Failure> {
        let (row, need) = (0..table.rows())
            .map(|row| (row, self.decidability.need(table, row)))
            .find(|(_, need)| !frontier.covers(*need))?;
        let lacking = if need.events > frontier.events {
            format!("event {} had not arrived", need.events - 1)
        } else {
            format!("the watermark had not reached {}", need.watermark_ns)
        };
        let (name, time_ns) =
            (&self.network.queries[table.query as usize].name, table.time_ns(row));
        let reason = format!(
            "emitted a result of `{name}` at time {time_ns} before it was decidable: {lacking}"
        );
        Some(Failure::new(Status::Wrong, reason))
    }
}

impl<R: Reader> Outlet for Inbox<R> {
    fn emit(&mut self, results: &[u8]) -> Result<(), Failure> {
        let at_ns = self.clock.now_ns();
        if self.is_closed {
            return Err(Failure::new(Status::Wrong, "emitted results after `finish` had returned"));
        }
        let start = self.bytes.len();
        self.bytes.extend_from_slice(results);
        self.waiting.push_back((Stamp { at_ns, frontier: self.frontier }, start..self.bytes.len()));
        let stamp_bytes = self.waiting.len() * size_of::<(Stamp, Range<usize>)>();
        if self.bytes.len() + stamp_bytes > MOST_WAITING_BYTES {
            self.read_all()?;
        }
        self.host_ns += self.clock.now_ns() - at_ns;
        Ok(())
    }
}
