use crate::queries::{Expr, Query, ValueType};
use crate::rows::Rows;
use crate::table_writer::Buffer;
use crate::{Scope, Stamp, TableWriter, Value, evaluate};

/// A query's rows become a table at this size, which bounds the memory that results hold.
const ROWS_BYTES: usize = 16 << 10;

/// Collects results by row or by column, and emits them in calls of at most 16 MiB.
///
/// It may emit a result as soon as it has it, so add only those that are decidable.
#[derive(Default)]
pub struct Results {
    /// By query id.
    rows: Vec<Rows>,
    /// The queries that may have rows, so that a flush costs nothing for the others.
    waiting: Vec<u32>,
    buffer: Buffer,
}

impl Results {
    pub(crate) fn declare(&mut self, query: u32, types: impl Iterator<Item = ValueType>) {
        if self.rows.len() <= query as usize {
            self.rows.resize_with(query as usize + 1, Rows::default);
        }
        self.rows[query as usize] = Rows::new(types.collect());
    }

    /// Adds one result.
    ///
    /// # Panics
    /// If the query was never added, or a column has no value or one of another type.
    #[inline]
    pub fn push<'a>(
        &mut self,
        query: u32,
        stamp: Stamp,
        values: impl IntoIterator<Item = Value<'a>>,
    ) {
        let rows = &mut self.rows[query as usize];
        if rows.size_bytes() == 0 {
            self.waiting.push(query);
        }
        rows.push(stamp, values);
        if rows.size_bytes() >= ROWS_BYTES {
            rows.write(query, &mut self.buffer);
        }
    }

    /// Adds the result whose values are those of `items` in `scope`, unless the query only feeds
    /// others.
    #[inline]
    pub fn push_items(&mut self, query: &Query, stamp: Stamp, items: &[Expr], scope: &impl Scope) {
        if query.emit {
            let values = items.iter().map(|&item| evaluate(&query.nodes, item, scope));
            self.push(query.id, stamp, values);
        }
    }

    /// Starts a table to be written in place.
    #[inline]
    pub fn table(&mut self, rows: usize) -> TableWriter<'_> {
        TableWriter::new(&mut self.buffer, rows)
    }

    /// Emits all that waits. The SDK does this as each call ends; doing it earlier cuts latency.
    #[inline]
    pub fn flush(&mut self) {
        for query in self.waiting.drain(..) {
            self.rows[query as usize].write(query, &mut self.buffer);
        }
        self.buffer.emit();
    }
}
