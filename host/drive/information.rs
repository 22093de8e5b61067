//! Counts, for information latency, how many results are out at each advance of the watermark.

use anyhow::Result;

use super::feed::Feed;
use super::frontier::{Cursor, Decidability, Frontier};
use super::inbox::Stamp;
use super::reader::ResultReader;
use crate::engine::ResultTable;
use crate::format::{Information, Promptness, QUERIES_WITH_DETAIL};

/// Bounds the points times the queries that are counted, and with them the memory.
const MOST_COUNTS: u64 = 2_000_000;

pub(super) struct History {
    decidability: Decidability,
    watermark_ns: i128,
    points: u64,
    batches_between_samples: u64,
    batches_to_skip: u64,
    sampled: Vec<Frontier>,
    overall: Counts,
    by_query: Vec<Counts>,
}

/// How many results first count at each sampled point; the place after the last is for the rest.
#[derive(Clone, Default)]
struct Counts {
    emitted: Vec<u64>,
    decidable: Vec<u64>,
}

impl History {
    pub fn new(feed: &Feed) -> History {
        let detailed = feed.network.queries.len().min(QUERIES_WITH_DETAIL);
        let batches = feed.input.events().div_ceil(feed.input.batch_size as u64);
        History {
            decidability: Decidability::new(&feed.network),
            watermark_ns: i128::MIN,
            points: 0,
            batches_between_samples: batches / (MOST_COUNTS / (detailed as u64 + 4)),
            batches_to_skip: 0,
            sampled: Vec::new(),
            overall: Counts::default(),
            by_query: vec![Counts::default(); detailed],
        }
    }

    pub fn report(&self) -> Option<Information> {
        let points = self.sampled.len();
        if points == 0 {
            return None;
        }
        let promptness = |counts: &Counts| Promptness {
            engine: mean_log_share(&counts.emitted, points),
            ideal: mean_log_share(&counts.decidable, points),
        };
        Some(Information {
            points: self.points,
            sampled_points: points as u64,
            overall: promptness(&self.overall),
            by_query: self.by_query.iter().map(promptness).collect(),
        })
    }
}

impl ResultReader for History {
    fn expect(&mut self, frontier: Frontier) {
        let advances = frontier.watermark_ns > self.watermark_ns;
        self.watermark_ns = frontier.watermark_ns;
        self.points += u64::from(advances);
        if self.batches_to_skip > 0 {
            self.batches_to_skip -= 1;
        } else if advances {
            self.sampled.push(frontier);
            self.batches_to_skip = self.batches_between_samples;
        }
    }

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<()> {
        if table.is_values_only {
            return Ok(());
        }
        let emitted = self.sampled.partition_point(|point| !point.covers(stamp.frontier));
        let mut cursor = Cursor::default();
        let mut own = self.by_query.get_mut(table.query as usize);
        for row in 0..table.rows() {
            let need = self.decidability.need(table, row);
            let decidable = cursor.first(&self.sampled, |point| point.covers(need));
            self.overall.add(emitted, decidable);
            if let Some(own) = &mut own {
                own.add(emitted, decidable);
            }
        }
        Ok(())
    }
}

impl Counts {
    #[inline]
    fn add(&mut self, emitted: usize, decidable: usize) {
        for (counts, point) in [(&mut self.emitted, emitted), (&mut self.decidable, decidable)] {
            if counts.len() <= point {
                counts.resize(point + 1, 0);
            }
            counts[point] += 1;
        }
    }
}

fn mean_log_share(new_at_point: &[u64], points: usize) -> f64 {
    let all = new_at_point.iter().sum::<u64>() as f64;
    let mut out = 0;
    let mut sum_of_logs = 0.0;
    for point in 0..points {
        out += new_at_point.get(point).unwrap_or(&0);
        sum_of_logs += ((out as f64 + 1.0) / (all + 1.0)).ln();
    }
    sum_of_logs / points as f64
}
