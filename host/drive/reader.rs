//! Reading results, which happens only off the engine's clock.

use std::sync::Arc;

use anyhow::Result;

use super::frontier::{Decidability, Frontier};
use super::inbox::Stamp;
use crate::engine::{ResultTable, result_tables};
use crate::format::{Failure, Status};
use crate::query::Network;

/// What a pass does with the results.
pub(crate) trait ResultReader {
    /// Called before the batch that reaches this frontier is delivered.
    fn expect(&mut self, _frontier: Frontier) {}

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<()>;

    /// Called when all results of an instance have been read. A repeat may follow.
    fn end_pass(&mut self) {}
}

/// Discards the results, as the warm-up does.
impl ResultReader for () {
    fn read(&mut self, _: &ResultTable, _: Stamp) -> Result<()> {
        Ok(())
    }
}

impl<R: ResultReader + ?Sized> ResultReader for &mut R {
    fn expect(&mut self, frontier: Frontier) {
        (**self).expect(frontier);
    }

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<()> {
        (**self).read(table, stamp)
    }

    fn end_pass(&mut self) {
        (**self).end_pass();
    }
}

/// Both readers get every result.
impl<A: ResultReader, B: ResultReader> ResultReader for (A, B) {
    fn expect(&mut self, frontier: Frontier) {
        self.0.expect(frontier);
        self.1.expect(frontier);
    }

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<()> {
        self.0.read(table, stamp)?;
        self.1.read(table, stamp)
    }

    fn end_pass(&mut self) {
        self.0.end_pass();
        self.1.end_pass();
    }
}

/// Splits what was emitted into tables, and does to them what every pass needs.
pub(super) struct Intake {
    pub results: u64,
    pub results_by_query: Vec<u64>,
    /// The first result that came before it was decidable.
    pub premature: Option<Failure>,
    /// For each query, whether the engine runs own text for it that gives only values.
    pub is_values_only: Vec<bool>,
    network: Arc<Network>,
    decidability: Decidability,
}

impl Intake {
    pub fn new(network: &Arc<Network>) -> Intake {
        Intake {
            results: 0,
            results_by_query: vec![0; network.queries.len()],
            premature: None,
            is_values_only: vec![false; network.queries.len()],
            network: network.clone(),
            decidability: Decidability::new(network),
        }
    }

    pub fn take(
        &mut self,
        stamp: Stamp,
        emitted: &[u8],
        reader: &mut impl ResultReader,
    ) -> Result<()> {
        for table in result_tables(&self.network, emitted) {
            let mut table = table?;
            table.is_values_only = self.is_values_only[table.query as usize];
            self.results += table.rows() as u64;
            self.results_by_query[table.query as usize] += table.rows() as u64;
            if self.premature.is_none() && !table.is_values_only {
                self.premature = self.first_premature(&table, stamp.frontier);
            }
            reader.read(&table, stamp)?;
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
        let name = &self.network.queries[table.query as usize].name;
        let time_ns = table.time_ns(row);
        let reason = format!(
            "emitted a result of `{name}` at time {time_ns} before it was decidable: {lacking}"
        );
        Some(Failure::new(Status::Wrong, reason))
    }
}
