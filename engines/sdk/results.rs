use crate::column::Reader;
use crate::queries::ValueType;
use crate::rows::Rows;
use crate::table_writer::Buffer;
use crate::{Column, TableWriter, Value};

/// A query's rows become a table at this size, which bounds the memory that results hold.
const ROWS_BYTES: usize = 16 << 10;

/// All of a result but its query and its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub time_ns: i64,
    /// None when the clock completed the result.
    pub trigger: Option<u64>,
    pub target: u64,
}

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

/// Results of one query, as columns of equal length.
#[derive(Clone, Debug)]
pub struct ResultTable<'a> {
    pub query: u32,
    pub times_ns: &'a [i64],
    /// An event's id, or [`crate::NO_TRIGGER`].
    pub triggers: &'a [u64],
    pub targets: &'a [u64],
    pub columns: Vec<Column<'a>>,
}

impl<'a> ResultTable<'a> {
    /// The tables of one `emit`, as a sink receives them.
    ///
    /// # Panics
    /// If the bytes are not tables of results.
    pub fn read_all(emitted: &'a [u8]) -> impl Iterator<Item = ResultTable<'a>> {
        let mut reader = Reader(emitted);
        std::iter::from_fn(move || {
            let left_bytes = reader.0.len();
            let (query, rows) = (left_bytes > 0).then(|| reader.pair())?;
            let (columns, size_bytes) = reader.pair();
            let times_ns = reader.array(rows);
            let (triggers, targets) = (reader.array(rows), reader.array(rows));
            let columns = (0..columns).map(|_| reader.column(rows)).collect();
            assert_eq!(left_bytes - reader.0.len(), size_bytes, "a table states its size");
            Some(ResultTable { query, times_ns, triggers, targets, columns })
        })
    }

    /// Fills `writer` with the rows that start at `first_row`.
    pub(crate) fn write(&self, mut writer: TableWriter<'_>, first_row: usize, queries: &[u32]) {
        let (times, triggers, targets) = writer.stamps();
        let rows = first_row..first_row + times.len();
        times.copy_from_slice(&self.times_ns[rows.clone()]);
        triggers.copy_from_slice(&self.triggers[rows.clone()]);
        targets.copy_from_slice(&self.targets[rows]);
        for column in &self.columns {
            writer.copy_column(column, first_row);
        }
        writer.finish(queries);
    }
}
