//! Views of a batch, by table and by row.

use crate::column::Reader;
use crate::queries::{Attribute, Operation};
use crate::{Column, Scope, Stamp, Value};

/// The events of one `push`.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The id of the first event; the others count up from it.
    pub first_id: u64,
    /// No later event has a time below this.
    pub watermark_ns: i64,
    /// For each event in arrival order, its table's place in [`Batch::tables`].
    pub order: &'a [u32],
    table_count: usize,
    tables: Reader<'a>,
}

/// A batch's events of one stream, in arrival order.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    pub stream: u32,
    pub times_ns: &'a [i64],
    pub ids: &'a [u64],
    pub columns: Vec<Column<'a>>,
}

/// One event of a table.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub table: &'a Table<'a>,
    pub index: usize,
}

impl<'a> Batch<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Batch<'a> {
        let mut reader = Reader(bytes);
        let first_id = reader.array::<u64>(1)[0];
        let watermark_ns = reader.array::<i64>(1)[0];
        let (events, table_count) = reader.pair();
        let order = reader.array(events as usize);
        Batch { first_id, watermark_ns, order, table_count, tables: reader }
    }

    /// One table for each stream that has events here, by rising stream number.
    pub fn tables(&self) -> impl Iterator<Item = Table<'a>> + use<'a> {
        let mut reader = self.tables;
        (0..self.table_count).map(move |_| {
            let (stream, rows) = reader.pair();
            let (columns, _size) = reader.pair();
            let (times_ns, ids) = (reader.array(rows), reader.array(rows));
            let columns = (0..columns).map(|_| reader.column(rows)).collect();
            Table { stream, times_ns, ids, columns }
        })
    }

    /// Visits the events in arrival order.
    pub fn for_each_row(&self, mut visit: impl FnMut(Row<'_>)) {
        let mut cursors: Vec<(Table<'_>, usize)> = self.tables().map(|table| (table, 0)).collect();
        for &place in self.order {
            let (table, index) = &mut cursors[place as usize];
            visit(Row { table, index: *index });
            *index += 1;
        }
    }
}

impl Table<'_> {
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.ids.len()).map(|index| Row { table: self, index })
    }
}

impl<'a> Row<'a> {
    #[inline]
    pub fn stream(&self) -> u32 {
        self.table.stream
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.table.ids[self.index]
    }

    #[inline]
    pub fn time_ns(&self) -> i64 {
        self.table.times_ns[self.index]
    }

    /// The stamp of a select's result for this event, which is its trigger and its target.
    #[inline]
    pub fn stamp(&self) -> Stamp {
        Stamp { time_ns: self.time_ns(), trigger: Some(self.id()), target: self.id() }
    }

    #[inline]
    pub fn get(&self, attribute: Attribute) -> Value<'a> {
        match attribute {
            Attribute::Field(field) => self.table.columns[field as usize].get(self.index),
            Attribute::Time => Value::Int(self.time_ns()),
        }
    }

    /// The fields, in the stream's order.
    pub fn values(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let index = self.index;
        self.table.columns.iter().map(move |column| column.get(index))
    }
}

impl Scope for Row<'_> {
    #[inline]
    fn read(&self, leaf: &Operation) -> Value<'_> {
        match leaf {
            Operation::Current(attribute) => self.get(*attribute),
            _ => unreachable!("an expression on one event reads only that event"),
        }
    }
}
