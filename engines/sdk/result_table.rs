use crate::column::Reader;
use crate::{Column, NO_TRIGGER, Stamp};

/// Results of one query, as columns of equal length.
#[derive(Clone, Debug)]
pub struct ResultTable<'a> {
    pub query: u32,
    pub times_ns: &'a [i64],
    /// An event's id, or [`NO_TRIGGER`].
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
            let unread_bytes = reader.0.len();
            if unread_bytes == 0 {
                return None;
            }
            let (query, rows) = reader.pair();
            let (columns, size_bytes) = reader.pair();
            let times_ns = reader.array(rows);
            let triggers = reader.array(rows);
            let targets = reader.array(rows);
            let columns = (0..columns).map(|_| reader.column(rows)).collect();
            assert_eq!(unread_bytes - reader.0.len(), size_bytes, "a table states its size");
            Some(ResultTable { query, times_ns, triggers, targets, columns })
        })
    }

    /// # Panics
    /// If there is no such row.
    pub fn stamp(&self, row: usize) -> Stamp {
        let trigger = Some(self.triggers[row]).filter(|&id| id != NO_TRIGGER);
        Stamp { time_ns: self.times_ns[row], trigger, target: self.targets[row] }
    }
}
