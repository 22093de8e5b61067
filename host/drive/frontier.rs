//! When a result is decidable, by the rule at `host.emit` in the contract.

use crate::engine::ResultTable;
use crate::model::Batch;
use crate::query::Network;

/// How much of the input has arrived.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frontier {
    pub events: u64,
    /// Wider than a time, so that it can be below and above them all.
    pub watermark_ns: i128,
}

impl Default for Frontier {
    fn default() -> Frontier {
        Frontier { events: 0, watermark_ns: i128::MIN }
    }
}

impl Frontier {
    pub fn after(batch: &Batch) -> Frontier {
        let events = batch.events.last().map_or(0, |event| event.id + 1);
        Frontier { events, watermark_ns: batch.watermark_ns.into() }
    }

    pub fn at_end_of_input(self) -> Frontier {
        Frontier { watermark_ns: i128::MAX, ..self }
    }

    pub fn covers(self, need: Frontier) -> bool {
        self.events >= need.events && self.watermark_ns >= need.watermark_ns
    }
}

/// Knows which queries have to wait for the watermark.
#[derive(Clone)]
pub(super) struct Decidability {
    is_order_free: Vec<bool>,
}

impl Decidability {
    pub fn new(network: &Network) -> Decidability {
        Decidability { is_order_free: network.order_free_queries() }
    }

    /// The least frontier at which a result is decidable.
    #[inline]
    pub fn need(&self, table: &ResultTable, row: usize) -> Frontier {
        let trigger = table.trigger(row);
        let time_ns = i128::from(table.time_ns(row));
        Frontier {
            events: table.target(row).max(trigger.unwrap_or(0)).saturating_add(1),
            watermark_ns: match trigger {
                None => time_ns + 1,
                Some(_) if self.is_order_free[table.query as usize] => i128::MIN,
                Some(_) => time_ns,
            },
        }
    }
}

/// Finds places in a rising list, quickly when one is the same as the last, as most are.
#[derive(Default)]
pub(super) struct Cursor(usize);

impl Cursor {
    /// The place of the first item that is `enough`, or the length if none is.
    #[inline]
    pub fn first<T>(&mut self, items: &[T], enough: impl Fn(&T) -> bool) -> usize {
        let is_same =
            items.get(self.0).is_some_and(&enough) && (self.0 == 0 || !enough(&items[self.0 - 1]));
        if !is_same {
            self.0 = items.partition_point(|item| !enough(item));
        }
        self.0
    }
}
